//go:build dist

package install_test

import (
	"fmt"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider"
)

func archive(t *testing.T, system, architecture string) string {
	t.Helper()
	name := fmt.Sprintf("pulumi-resource-hcloudx-v%s-%s-%s.tar.gz", provider.Version, system, architecture)
	path, err := filepath.Abs(filepath.Join(checkout, "dist", name))
	require.NoError(t, err)
	return path
}

func TestEveryPlatformHasAnArchiveWithThePluginAtItsTop(t *testing.T) {
	for system, suffix := range map[string]string{"linux": "", "darwin": "", "windows": ".exe"} {
		for _, architecture := range []string{"amd64", "arm64"} {
			listing := run(t, checkout, nil, "tar", "-tzf", archive(t, system, architecture))
			assert.Equal(t, "LICENSE\npulumi-resource-hcloudx"+suffix+"\n", listing)
		}
	}
}

func TestThisMachinesArchiveInstallsAndDeploys(t *testing.T) {
	n := arrive(t)
	n.pulumi("plugin", "install", "resource", "hcloudx", provider.Version, "--file", archive(t, runtime.GOOS, runtime.GOARCH))
	n.deploysWithTheInstalledPlugin()
}

func TestPulumiFindsThisMachinesArchiveInARelease(t *testing.T) {
	n := arrive(t)
	n.installFromRelease(filepath.Join(checkout, "dist"))
	n.deploysWithTheInstalledPlugin()
}
