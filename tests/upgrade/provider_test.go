package upgrade_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/mirror"
)

const providerType = "pulumi:providers:hcloudx"

// An SDK sends its version and its pluginDownloadURL with each resource, and the engine names the default provider
// after both. So a stack gets another default provider with each release, and every internal resource moves to it.
func TestEachFormatTakesTheProviderOfARelease(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"v0.1.0", "v0.1.0-format2-full", "v0.2.0-nodes"} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			s, program := restoreStack(t, filepath.Join(releasesDir, folder), WithProbesEvery(QuickProbes))
			pkg := mirror.ReadPackage(t)

			// The first change of provider comes in the same run as the upgrade from the old format.
			declareWithOptions(s, program, Inputs{"version": pkg.Version})
			upUpgrading(s, correctedProbes[folder])

			declareWithOptions(s, program, Inputs{"version": pkg.Version, "pluginDownloadURL": pkg.PluginDownloadURL})
			assert.Empty(t, s.Cluster.WritesDuring(func() {
				up := s.Up("--skip-preview=false")
				assert.Empty(t, slices.DeleteFunc(up.Changes(), isAChangeOfProvider), up.Output)
			}))

			state, err := s.State()
			require.NoError(t, err)
			for _, r := range state.Resources {
				if r.Custom && strings.HasPrefix(string(r.Type), "hcloudx:") {
					assert.Contains(t, r.Provider, strings.TrimPrefix(pkg.PluginDownloadURL, "github://"), r.URN)
				}
			}
		})
	}
}

// declareWithOptions adds resource options to each of the program's hcloudx components.
func declareWithOptions(s *Stack, program sandbox.Program, options Inputs) {
	s.T.Helper()
	for name, r := range program.Resources {
		if strings.HasPrefix(r.Type, "hcloudx:") {
			program.Resources[name] = WithOptions(r, Merged(r.Options, options))
		}
	}
	s.DeclareProgram(program)
}

// isAChangeOfProvider is true of the steps that create one default provider of hcloudx and delete another.
func isAChangeOfProvider(step sandbox.Step) bool {
	return step.Type == providerType && (step.Op == "create" || step.Op == "delete")
}
