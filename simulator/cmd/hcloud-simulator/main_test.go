package main

import (
	"context"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func sceneFile(t *testing.T, scene string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "scene.json")
	require.NoError(t, os.WriteFile(file, []byte(scene), 0o600))
	return file
}

// start runs the command until the test ends, and returns what it printed.
func start(t *testing.T, cfg config) string {
	t.Helper()
	output, stdout := io.Pipe()
	done := make(chan error, 1)
	go func() {
		err := run(t.Context(), cfg, stdout)
		_ = stdout.CloseWithError(err)
		done <- err
	}()
	t.Cleanup(func() { assert.NoError(t, <-done) })

	printed := make([]byte, 1024)
	n, err := output.Read(printed)
	require.NoError(t, err)
	return string(printed[:n])
}

func TestItServesTheSceneUntilStopped(t *testing.T) {
	printed := start(t, config{listen: "localhost:0", scene: sceneFile(t, `{"servers": [{"name": "cp-1"}]}`)})
	match := regexp.MustCompile(`^export HCLOUD_ENDPOINT=(\S+)\nexport HCLOUD_TOKEN=(\S+)\n$`).FindStringSubmatch(printed)
	require.NotNil(t, match, printed)
	servers, err := hcloud.NewClient(hcloud.WithEndpoint(match[1]), hcloud.WithToken(match[2])).Server.All(t.Context())
	require.NoError(t, err)
	require.Len(t, servers, 1)
	assert.Equal(t, "cp-1", servers[0].Name)
}

func TestTheCurlLinesOfTheDocsWork(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip("curl is not on PATH")
	}
	page, err := os.ReadFile("../../../docs/simulator.md")
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(page), "\n## Traffic\n")
	blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(section, 4)
	require.Len(t, blocks, 4)
	scene, create := blocks[0][2], blocks[2][2]
	visit, answers, _ := strings.Cut(strings.TrimPrefix(blocks[3][2], "$ "), "\n")

	exports := start(t, config{
		listen: "127.0.0.1:0", proxy: "127.0.0.1:0", scene: sceneFile(t, scene),
		options: simulator.Options{ProbeInterval: 100 * time.Millisecond},
	})
	require.Regexp(t, `^.+\n.+\nexport HCLOUD_SIMULATOR_PROXY=http://127\.0\.0\.1:\d+\n$`, exports)
	shell := func(t require.TestingT, script string) string {
		cmd := exec.Command("sh", "-ec", exports+script)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH")} // Without the caller's proxy settings.
		output, err := cmd.CombinedOutput()
		require.NoError(t, err, "%s", output)
		return string(output)
	}
	shell(t, create)
	require.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.ElementsMatch(t, strings.Fields(answers), strings.Fields(shell(t, visit)))
	}, time.Minute, 100*time.Millisecond)
}

func TestABadStartPrintsNoExports(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer func() { _ = taken.Close() }()
	const free = "127.0.0.1:0"
	for want, cfg := range map[string]config{
		`-listen "127.0.0.1" is not a loopback address with a port`: {listen: "127.0.0.1"},
		`-proxy "localhost" is not a loopback address with a port`:  {listen: free, proxy: "localhost"},
		"-proxy " + taken.Addr().String() + ": ":                    {listen: free, proxy: taken.Addr().String()},
		"-probe-interval -1s is negative":                           {listen: free, options: simulator.Options{ProbeInterval: -time.Second}},
		"scene.json: backends[0].port: 0 is not a port":             {listen: free, scene: sceneFile(t, `{"backends": [{"selector": "a"}]}`)},
	} {
		var stdout strings.Builder
		ctx, stop := context.WithCancel(t.Context())
		stop() // So that a start that is wrongly accepted ends at once.
		assert.ErrorContains(t, run(ctx, cfg, &stdout), want)
		assert.Empty(t, stdout.String())
	}
}
