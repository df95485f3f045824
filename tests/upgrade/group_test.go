package upgrade_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/mirror"
)

// The engine deletes what has left the program through its old provider, which shares nothing with the new one.
func TestAChainBecomesAGroupInTheRunThatUpgrades(t *testing.T) {
	t.Parallel()
	s, program := restoreStack(t, filepath.Join(releasesDir, "v0.2.0-nodes"), WithProbesEvery(QuickProbes))
	c, nodes := s.Cluster, Nodes("node", 3)
	nodes[1]["inService"] = false
	before := c.LoadBalancer(APIName).Servers()
	declareWithOptions(s, sandbox.Program{Resources: Resources{
		"api":   program.Resources["api"],
		"nodes": c.NodeGroup(Inputs{"nodes": nodes, "subnetId": program.Resources["api"].Properties["subnetId"]}),
	}}, Inputs{"version": mirror.ReadPackage(t).Version})

	effects := c.EffectsOf(func() { s.Up("--skip-preview=false") })

	AssertNothingTakenOff(t, effects)
	assert.NotContains(t, effects, "DELETE servers")
	assert.Equal(t, before, c.LoadBalancer(APIName).Servers())
	s.AssertSettled()
}
