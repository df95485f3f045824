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
	f.size = 2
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
		misnamed := f.resources()
		misnamed["second"] = misnamed["cp-2-target"]
		delete(misnamed, "cp-2-target")
		f.DeclareAll(misnamed)
		f.AssertFailed(f.TryPreview(), "give it that resource's name")

		f.declare()
		assert.Empty(t, f.Change())

		// A revert would have both kinds of resource remove the one target.
		f.DeclareAll(all)
		f.UpRefusedAt(simulator.Fault{Path: "/load_balancers/*/actions/add_target", Skip: 1})
		f.declare()
		f.AssertFailed(f.TryPreview(), "Forget one of the two")
		f.DeclareAll(all)
		f.AssertFailed(f.TryUp(), "served before this run", "forget each NodeTarget")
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
		s.AssertFailed(s.TryPreview(), "go one server at a time")
		for _, program := range []Resources{
			behindAPI(c, Inputs{"serverIds": IDTexts(c.ControlPlanes[1])}),
			behindAPI(c, Inputs{"serverIds": IDTexts(c.ControlPlanes[1])}, c.ControlPlanes[0]),
			behindAPI(c, nil, c.ControlPlanes[0]),
			behindAPI(c, nil, c.ControlPlanes...),
		} {
			s.DeclareAll(program)
			s.Up()
		}
	}, apiURL)[0]

	assert.Empty(t, report.Failures, report)
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
}

func TestANodeTargetDoesNotTakeAnothersServer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(2, 0))
	s, both := c.NewStack(), behindAPI(c, nil, c.ControlPlanes...)
	s.DeclareAll(both)
	s.Up()

	s.DeclareAll(behindAPI(c, nil, c.ControlPlanes[1]))
	s.AssertFailed(s.TryPreview(), `through NodeTarget "node-1". Keep that name for it`)

	delete(both, "node-0")
	s.DeclareAll(both)
	s.Up()
	assert.Equal(t, c.ControlPlanes[1:], c.LoadBalancer(APIName).Servers())
}
