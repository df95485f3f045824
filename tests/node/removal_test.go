package node_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestRemovingANodeAndDestroyingDrainAndAreNeverRefused(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.up()
	f.silence("node=cp-1")
	f.awaitHealthy(2)

	f.size = 2
	assert.Equal(t, []string{"remove_target", "DELETE servers"}, f.Cluster.EffectsOf(func() { f.up() }))

	f.Destroy()
	assert.Empty(t, f.Cluster.Servers())
	assert.Empty(t, f.Cluster.LoadBalancers())
}

func TestRemovingTheLastHealthyNodeWarnsAndRemovingAllFails(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.DeclareAll(behindAPI(c, nil, c.ControlPlanes...))
	s.Up()
	s.Setenv(HealthTimeout, "1s")
	c.SetHealthOf("unhealthy", c.ControlPlanes[0])

	s.DeclareAll(behindAPI(c, nil, c.ControlPlanes[0]))
	s.AssertFailed(s.TryUp(), "port 6443 served before this run")
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())

	s.DeclareAll(behindAPI(c, nil, c.ControlPlanes[:2]...))
	assert.NotContains(t, WarningsOf(s.Up()), "last healthy target")
	s.DeclareAll(behindAPI(c, nil, c.ControlPlanes[0]))
	assert.Contains(t, WarningsOf(s.Up()), "this was the last healthy target")
}

func TestARefusedDestroyLeavesEveryNode(t *testing.T) {
	t.Parallel()
	for refusal, forbid := range map[string]func(*Cluster){
		"is protected against deletion": func(c *Cluster) { c.Protect(APIName) },
		"has been adopted by another": func(c *Cluster) {
			taker := c.NewStack()
			taker.Declare(c.TakingOver(APIName, Inputs{"serverIds": IDTexts(c.ControlPlanes...)}))
			taker.Up()
		},
	} {
		t.Run(refusal, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(2, 0))
			s := c.NewStack()
			s.DeclareAll(behindAPI(c, nil, c.ControlPlanes...))
			s.Up()
			forbid(c)

			s.AssertFailed(s.TryDestroy(), refusal)
			s.AssertFailed(s.TryDestroy("--run-program"))

			assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
		})
	}
}

func TestANodeLeavesAProtectedLoadBalancerInTheRunThatChangesTheToken(t *testing.T) {
	t.Parallel()
	newToken := strings.Repeat("n", 64)
	c := NewCluster(t, WithNodes(2, 0), WithSimulator(simulator.Options{Tokens: []string{simulator.Token, newToken}}))
	s, protected := c.NewStack(), Inputs{"deleteProtection": true}
	require.NoError(t, s.SetConfig(t.Context(), "hcloud:token", simulator.Token, "--secret"))
	s.DeclareAll(behindAPI(c, protected, c.ControlPlanes...))
	s.Up()

	require.NoError(t, s.SetConfig(t.Context(), "hcloud:token", newToken, "--secret"))
	s.DeclareAll(behindAPI(c, protected, c.ControlPlanes[0]))
	s.Up()

	assert.Equal(t, c.ControlPlanes[:1], c.LoadBalancer(APIName).Servers())
}

func TestARetainedLoadBalancerKeepsItsNodesOnlyIfItIsAnothers(t *testing.T) {
	t.Parallel()
	for name, adopted := range map[string]bool{"protected": false, "adopted by another stack": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(1, 0))
			s, all := c.NewStack(), behindAPI(c, Inputs{"deleteProtection": true}, c.ControlPlanes...)
			all["api"] = WithOptions(all["api"], Inputs{"retainOnDelete": true})
			s.DeclareAll(all)
			s.Up()
			if adopted {
				taker := c.NewStack()
				taker.Declare(c.TakingOver(APIName, Inputs{"serverIds": IDTexts(c.ControlPlanes...)}))
				taker.Up()
			}

			destroy := s.TryDestroy()

			assert.Equal(t, adopted, destroy.Err != nil, destroy.Output)
			assert.Equal(t, adopted, len(c.LoadBalancer(APIName).Servers()) == 1)
		})
	}
}
