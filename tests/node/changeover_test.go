package node_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAHandWrittenTargetAndGateBecomeANodeTargetWithNoWrite(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 0)
	f.up()
	f.size, f.node["minOthers"] = 2, 1
	all := f.resources()
	for _, name := range []string{"cp-1", "cp-2"} {
		all[name+"-target"] = sandbox.Resource{Type: TargetType, Properties: Inputs{
			"type": "server", "usePrivateIp": true, "serverId": LookedUpID("hcloud:getServer", name), "loadBalancerId": f.Cluster.LoadBalancer(APIName).ID,
		}}
		all[name+"-up"] = DependingOn(Gate(Inputs{"serverIds": []string{"${" + name + ".id}"}}), name+"-target")
	}
	f.DeclareAll(all)
	f.Up()
	f.Setenv(HealthTimeout, "1s")

	f.losingNothing(func() {
		f.declare()
		assert.Empty(t, f.Change())

		// A revert would have both kinds of resource remove the one target.
		f.DeclareAll(all)
		f.UpRefusedAt(simulator.Fault{Path: "/load_balancers/*/actions/add_target", Skip: 1})
		f.declare()
		f.AssertFailed(f.TryPreview(), "Forget that resource")
		f.DeclareAll(all)
		f.AssertFailed(f.TryUp(), "with no healthy target", "forget each NodeTarget")
		for _, urn := range f.URNs() {
			if strings.Contains(urn, "::hcloudx:index:NodeTarget::") {
				f.Forget(urn)
			}
		}
		f.DeclareAll(all)
		f.Up()

		f.up()
		f.server["userData"] = "v2"
		f.up()
	})

	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2"}, f.versions())
}

func TestNodeTargetsGiveWayOnlyToASelectorThatServes(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.up()
	f.Setenv(HealthTimeout, "1s")
	selecting := func(selector string) {
		f.api["labelSelectors"] = []string{selector}
		all := f.resources()
		all["cp-1-target"], all["cp-2-target"] = Gate(nil), Gate(nil)
		f.DeclareAll(all)
	}

	f.losingNothing(func() {
		selecting("ndoe")
		for range 2 {
			f.AssertFailed(f.TryUp(), "port 6443 served before this run")
		}
		selecting("node")
		f.Up()
	})

	assert.Equal(t, []string{"private node"}, f.Cluster.LoadBalancer(APIName).Routes())
}

func TestASelectorGivesWayToNodeTargetsWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	all := f.resources()
	all["api"] = f.Cluster.Component(Merged(f.api, Inputs{"labelSelectors": []string{"node"}}))
	all["cp-1-target"], all["cp-2-target"] = Gate(nil), Gate(nil)
	f.DeclareAll(all)
	f.Up()

	f.losingNothing(func() { assert.Contains(t, f.up("--skip-preview=false").Output, `this run removes selector "node"`) })

	assert.ElementsMatch(t, []string{"private " + IDText(f.serverID("cp-1")), "private " + IDText(f.serverID("cp-2"))}, f.Cluster.LoadBalancer(APIName).Routes())
	f.AssertSettled()
}

func TestNodeTargetsAndServerIDsTakeEachOthersPlace(t *testing.T) {
	t.Parallel()
	c, _ := NewNamedCluster(t, WithNodes(2, 0))
	s := c.NewStack()
	s.DeclareAll(behindAPI(c, nil, c.ControlPlanes...))
	s.Up()

	report := c.VisitDuring(func() {
		s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...)})
		AssertNothingTakenOff(t, s.Change())

		s.DeclareAll(behindAPI(c, nil, c.ControlPlanes...))
		AssertNothingTakenOff(t, s.Change())
		s.AssertSettled()
	}, apiURL)[0]

	assert.Empty(t, report.Failures, report)
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
}

func TestALoadBalancerWithATargetForEachServerIsAdoptedWithNodeTargetsInOneRun(t *testing.T) {
	t.Parallel()
	c, _ := NewNamedCluster(t)
	first := c.NewStack()
	first.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...)})
	first.Up()
	c.AwaitAnswers(apiURL, "cp-1", "cp-2", "cp-3")
	s := c.NewStack()
	s.DeclareAll(behindAPI(c, c.TakingOver(APIName, nil), c.ControlPlanes...))

	report := c.VisitDuring(func() { AssertNothingTakenOff(t, s.Change()) }, apiURL)[0]

	assert.Empty(t, report.Failures)
	s.AssertSettled()
	s.DeclareAll(behindAPI(c, c.TakingOver(APIName, nil), c.ControlPlanes[:2]...))
	assert.Equal(t, []string{"remove_target"}, s.Change(), "the targets are the NodeTargets' now")
}

func TestNodeTargetsThatSwapOrPassOnTheirServersLoseNone(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(4, 0))
	s, cp := c.NewStack(), c.ControlPlanes
	s.DeclareAll(behindAPI(c, nil, cp...))
	s.Up()

	s.DeclareAll(withNodes(behindAPI(c, nil), "renamed-", "${api.loadBalancerId}", cp...))
	AssertNothingTakenOff(t, s.Change())

	// The first server has left a list from which the NodeTargets are numbered.
	shifted := withNodes(behindAPI(c, nil), "renamed-", "${api.loadBalancerId}", cp[1:]...)
	shifted["renamed-1"] = DependingOn(shifted["renamed-1"], "renamed-0")
	shifted["renamed-2"] = DependingOn(shifted["renamed-2"], "renamed-1")
	s.DeclareAll(shifted)
	s.Up()
	assert.ElementsMatch(t, cp[1:], c.LoadBalancer(APIName).Servers())
	s.AssertSettled()
}
