//go:build examples

package examples

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/mirror"
)

// stackWithoutPlugin is a stack on a machine that has never had the hcloudx plugin, and can download it from a release.
func stackWithoutPlugin(t *testing.T, p program) (*stack, *mirror.Release) {
	t.Helper()
	require.NoError(t, prepare())
	cloud := simulator.Start(simulator.Options{ProbeInterval: 100 * time.Millisecond})
	t.Cleanup(cloud.Close)
	env := sandbox.Project(cloud.Endpoint(), simulator.Token)
	env["HCLOUDX_HEALTH_PERIOD"] = "1s"
	box, err := sandbox.New(t.TempDir(), sandbox.Options{Bin: mirror.BinWithoutPlugin(t), Env: env})
	require.NoError(t, err)
	t.Cleanup(box.Close)

	project := projectName.ReplaceAllString(read(t, copied("examples", p.project, "Pulumi.yaml")), "name: "+sandbox.ProjectName)
	require.NoError(t, os.WriteFile(filepath.Join(box.Dir(), "Pulumi.yaml"), []byte(project), 0o600))
	return &stack{Stack: box, t: t, program: p, cloud: cloud}, mirror.Serve(t, box, mirror.Pack(t))
}

// assertOneProvider asserts that the SDK has named the release, and that the internal resources use the same provider
// as the components. A second provider would be a second process, which does not know what the components have planned.
func (s *stack) assertOneProvider() {
	s.t.Helper()
	state, err := s.State()
	require.NoError(s.t, err)
	var providers []string
	for _, r := range state.Resources {
		if r.Type == "pulumi:providers:hcloudx" {
			providers = append(providers, fmt.Sprintf("%s::%s", r.URN, r.ID))
			assert.Contains(s.t, fmt.Sprint(r.Inputs), mirror.ReadPackage(s.t).PluginDownloadURL)
		}
	}
	require.Len(s.t, providers, 1)
	for _, r := range state.Resources {
		if r.Custom && strings.HasPrefix(string(r.Type), "hcloudx:") {
			assert.Equal(s.t, providers[0], r.Provider, r.URN)
		}
	}
}

func TestThePackedSDKDownloadsThePlugin(t *testing.T) {
	t.Parallel()
	s, release := stackWithoutPlugin(t, typescriptProgram(t, "typescript", "examples/typescript/index.ts"))

	s.apply("up")

	assert.Equal(t, 1, release.Downloads())
	assert.Equal(t, []string{"10.0.1.254"}, privateIPs(s.loadBalancer()))
	s.assertOneProvider()

	// The state names the release too, so another machine can destroy the stack without the program.
	s.Setenv("PULUMI_HOME", t.TempDir())
	require.NoError(t, s.Destroy(t.Context()).Err)
	assert.Equal(t, 2, release.Downloads())
	assert.Empty(t, s.cloud.LoadBalancers())
}

func TestThePackedSDKUsesAPluginThatWasInstalledFromAClone(t *testing.T) {
	t.Parallel()
	s, release := stackWithoutPlugin(t, typescriptProgram(t, "typescript", "examples/typescript/index.ts"))
	built, err := filepath.Abs(binDir + "/pulumi-resource-hcloudx")
	require.NoError(t, err)
	// This is the command of `make install`.
	install := s.Run(t.Context(), "plugin", "install", "resource", "hcloudx", mirror.ReadPackage(t).Version, "--file", built, "--reinstall")
	require.NoError(t, install.Err)

	s.apply("up")

	assert.Zero(t, release.Downloads())
	assert.Len(t, s.cloud.LoadBalancers(), 1)
	s.assertOneProvider()
}
