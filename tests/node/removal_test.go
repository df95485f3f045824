package node_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestControlPlanesLeaveOnlyWhileEtcdKeepsItsMajorityAndADestroyIsNotRefused(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(5, 0))
	s, cp := c.NewStack(), c.ControlPlanes
	s.DeclareAll(behindAPI(c, nil, cp...))
	s.Up()

	s.DeclareAll(behindAPI(c, nil, cp[:3]...))
	s.Up()
	assert.ElementsMatch(t, cp[:3], c.LoadBalancer(APIName).Servers(), "five to three")

	c.SetHealthOf("unhealthy", cp[0])
	s.DeclareAll(behindAPI(c, nil, cp[:2]...))
	s.AssertFailed(s.TryUp(), "2 other targets must be healthy and 1 are", "Repair an unhealthy server first")
	assert.ElementsMatch(t, cp[:3], c.LoadBalancer(APIName).Servers(), "one is off")

	c.SetHealthOf("healthy", cp[0])
	s.DeclareAll(behindAPI(c, nil, cp[0]))
	s.AssertFailed(s.TryUp(), "2 other targets must be healthy and 1 are", "Keep this NodeTarget")
	assert.Len(t, c.LoadBalancer(APIName).Servers(), 2, "three to one")

	s.Destroy()
	assert.Empty(t, c.LoadBalancers())
}

func TestWorkersGoDownToOneAndTheLastGoesOnlyWithMinTargetsZero(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 3))
	s, ingress := c.NewStack(), Inputs{"role": "ingress"}
	s.DeclareAll(behindAPI(c, ingress, c.Workers...))
	s.Up()

	// The wait has its five minutes here, so a refusal that waited would show.
	s.DeclareAll(behindAPI(c, ingress))
	refused := s.TryUp()
	s.AssertFailed(refused, "with no healthy target on port 80", "{minTargets: 0}")
	assert.NotContains(t, refused.Output, "waiting: ")
	assert.ElementsMatch(t, c.Workers, c.LoadBalancer(IngressName).Servers())

	s.DeclareAll(behindAPI(c, ingress, c.Workers[0]))
	s.Up()
	assert.Equal(t, c.Workers[:1], c.LoadBalancer(IngressName).Servers())

	s.DeclareAll(behindAPI(c, Merged(ingress, StoppingTraffic)))
	s.Up()
	assert.Empty(t, c.LoadBalancer(IngressName).Servers())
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
	c := NewCluster(t, WithSimulator(simulator.Options{Tokens: []string{simulator.Token, newToken}}))
	s, protected := c.NewStack(), Inputs{"deleteProtection": true}
	require.NoError(t, s.SetConfig(t.Context(), "hcloud:token", simulator.Token, "--secret"))
	s.DeclareAll(behindAPI(c, protected, c.ControlPlanes...))
	s.Up()

	require.NoError(t, s.SetConfig(t.Context(), "hcloud:token", newToken, "--secret"))
	s.DeclareAll(behindAPI(c, protected, c.ControlPlanes[:2]...))
	s.Up()

	assert.ElementsMatch(t, c.ControlPlanes[:2], c.LoadBalancer(APIName).Servers())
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
