// Package install_test gets the plugin in each way that users do, and deploys with it.
package install_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/mirror"
)

const checkout = "../.."

// newcomer is an empty Pulumi home on a machine that has everything but the hcloudx plugin.
type newcomer struct {
	*sandbox.Stack
	t     *testing.T
	cloud *simulator.Cloud
	bin   string
}

func arrive(t *testing.T) newcomer {
	t.Helper()
	n := newcomer{t: t, cloud: simulator.Start(simulator.Options{}), bin: mirror.BinWithoutPlugin(t)}
	t.Cleanup(n.cloud.Close)

	var err error
	n.Stack, err = sandbox.New(t.TempDir(), sandbox.Options{Bin: n.bin, Env: sandbox.Project(n.cloud.Endpoint(), simulator.Token)})
	require.NoError(t, err)
	t.Cleanup(n.Close)
	component := sandbox.Resource{Type: sandbox.ComponentType, Properties: map[string]any{"clusterName": "prod"}}
	require.NoError(t, n.SetProgram(sandbox.Program{Resources: map[string]sandbox.Resource{"api": component}}))
	return n
}

func (n newcomer) pulumi(args ...string) string {
	n.t.Helper()
	result := n.Run(n.t.Context(), args...)
	require.NoError(n.t, result.Err)
	return result.Output
}

func (n newcomer) getenv(name string) string {
	for _, entry := range n.Environ() {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// deploysWithTheInstalledPlugin rules out that a plugin on PATH did the work.
func (n newcomer) deploysWithTheInstalledPlugin() {
	n.t.Helper()
	assert.Regexp(n.t, `hcloudx +resource +`+provider.Version, n.pulumi("plugin", "ls"))
	up := n.Up(n.t.Context())
	require.NoError(n.t, up.Err)
	assert.NotContains(n.t, up.Output, "pulumi-resource-hcloudx from $PATH")
	assert.Len(n.t, n.cloud.LoadBalancers(), 1)
}

func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), name, args...)
	command.Dir, command.Env = dir, append(os.Environ(), env...)
	output, err := command.CombinedOutput()
	require.NoError(t, err, string(output))
	return string(output)
}

func clone(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	run(t, checkout, nil, "git", "clone", "--quiet", ".", dir)
	return dir
}

func TestAFreshCloneInstallsAndReportsItsVersion(t *testing.T) {
	t.Parallel()
	n, source := arrive(t), clone(t)
	run(t, source, []string{"PULUMI_HOME=" + n.getenv("PULUMI_HOME"), "PATH=" + n.getenv("PATH"), "PULUMI_SKIP_UPDATE_CHECK=true"}, "make", "install")

	assert.Equal(t, provider.Version+"\n", run(t, source, nil, "bin/pulumi-resource-hcloudx", "--version"))
	n.deploysWithTheInstalledPlugin()
}

// installFromRelease runs the command that the manual gives for a project with no published SDK.
func (n newcomer) installFromRelease(archives string) {
	n.t.Helper()
	mirror.Serve(n.t, n.Stack, archives)
	n.pulumi("plugin", "install", "resource", "hcloudx", provider.Version, "--server", mirror.ReadPackage(n.t).PluginDownloadURL)
}

func TestAYAMLProjectAddsThePackageFromARelease(t *testing.T) {
	t.Parallel()
	require.NoError(t, sandbox.BuildPlugin(t.Context(), checkout))
	n := arrive(t)
	n.installFromRelease(mirror.Pack(t))
	n.pulumi("package", "add", "hcloudx@"+provider.Version)

	n.deploysWithTheInstalledPlugin()
}

func TestPackageAddBuildsAClone(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("pulumi-language-go"); err != nil {
		t.Skip("Pulumi's Go language host, which builds the plugin, is not on PATH")
	}
	n := arrive(t)
	// The sandbox is offline, so the build must find its modules where this test found them.
	for _, name := range []string{"GOMODCACHE", "GOCACHE"} {
		n.Setenv(name, strings.TrimSpace(run(t, checkout, nil, "go", "env", name)))
	}
	n.pulumi("plugin", "install", "resource", "hcloud", "1.43.4", "--file", filepath.Join(n.bin, "pulumi-resource-hcloud"))
	n.pulumi("package", "add", clone(t))

	require.NoError(t, n.Up(t.Context()).Err)
	assert.Len(t, n.cloud.LoadBalancers(), 1)
}
