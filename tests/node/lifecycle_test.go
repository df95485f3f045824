package node_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestANodeRestsAndComesBack(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.up()
	resting := Inputs{"inService": false}

	f.losingNothing(func() {
		f.only = map[string]Inputs{"cp-2-target": resting}
		f.up()
		assert.Equal(t, []int64{f.serverID("cp-1"), f.serverID("cp-3")}, f.targets())
		f.UpChangesNothing("--refresh")

		f.server["userData"] = "v2"
		f.declare()
		f.AssertRefused("a control plane is resting")
		f.server["userData"] = "v1"

		f.only = map[string]Inputs{"cp-1-target": resting, "cp-2-target": resting, "cp-3-target": resting}
		f.declare()
		f.AssertFailed(f.TryPreview(), "minOthers: ")

		f.only = nil
		f.up()
	})

	assert.Equal(t, 3, healthyTargets(f.Cluster.LoadBalancer(APIName)))
	f.AssertSettled()
}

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

func TestNodesAreBackAfterTheirLoadBalancerHasMovedOrBeenReplaced(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.up()
	want := f.Cluster.LoadBalancer(APIName).Routes()
	require.Len(t, want, 2)

	for _, change := range []Inputs{{"privateIp": "10.0.1.200"}, {"location": "nbg1"}} {
		f.api = Merged(f.api, change)
		f.up("--skip-preview=false")
		assert.ElementsMatch(t, want, f.Cluster.LoadBalancer(APIName).Routes(), change)
		f.AssertSettled()
	}

	lb := &hcloud.LoadBalancer{ID: f.Cluster.LoadBalancer(APIName).ID}
	_, _, err := f.Cluster.Client().LoadBalancer.RemoveServerTarget(t.Context(), lb, &hcloud.Server{ID: f.serverID("cp-2")})
	require.NoError(t, err)
	f.Up()
	assert.ElementsMatch(t, want, f.Cluster.LoadBalancer(APIName).Routes(), "a target that was removed by hand")
}

func TestNodesChangeTheirRouteOneAtATime(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.up()
	f.node["usePrivateIp"] = false

	f.losingNothing(func() {
		effects := f.Cluster.EffectsOf(func() { f.up("--skip-preview=false") })
		assert.Equal(t, []string{"remove_target", "add_target", "remove_target", "add_target"}, effects)
	})

	assert.ElementsMatch(t, []string{IDText(f.serverID("cp-1")), IDText(f.serverID("cp-2"))}, f.Cluster.LoadBalancer(APIName).Routes())
	f.AssertSettled("--refresh")
}

func TestCloudAndDedicatedServersJoinALoadBalancerThatIsNotOurs(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddDedicatedServer("203.0.113.7")
	c.AddDedicatedServer("203.0.113.8")
	lb := c.AddForeign(Foreign{LoadBalancer: simulator.LoadBalancer{Name: "theirs"}, Services: []hcloud.LoadBalancerAddServiceOpts{Forwarding(80, 80)}})
	s, on := c.NewStack(), Inputs{"loadBalancerId": IDText(lb.ID), "drainTime": "0s"}
	declare := func(ip string) {
		s.DeclareAll(Resources{"cloud": nodeTarget(on, Inputs{"serverId": IDText(c.ControlPlanes[0])}), "metal": nodeTarget(on, Inputs{"ip": ip})})
	}

	declare(" 203.0.113.7 ")
	s.Up("--skip-preview=false")
	assert.ElementsMatch(t, []string{IDText(c.ControlPlanes[0]), "203.0.113.7"}, c.LoadBalancer("theirs").Routes())
	declare("203.0.113.8")
	assert.Equal(t, []string{"add_target", "remove_target"}, s.Change())

	second := c.NewStack()
	second.DeclareAll(Resources{"metal": nodeTarget(on, Inputs{"ip": "203.0.113.8"})})
	second.AssertFailed(second.TryUp(), "something outside this stack")
	second.DeclareAll(Resources{"metal": nodeTarget(on, Inputs{"ip": "203.0.113.7"})})
	second.Up()
	second.DeclareAll(Resources{"metal": nodeTarget(on, Inputs{"ip": "203.0.113.8"})})
	second.AssertRefused("something outside this stack")
	second.Destroy()
	assert.Contains(t, c.LoadBalancer("theirs").Routes(), "203.0.113.8")

	s.Destroy()
	assert.Equal(t, lb, c.LoadBalancer("theirs"))
}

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

func TestAPoolOfNodeTargetsMovesByWayOfStandby(t *testing.T) {
	t.Parallel()
	c, _ := NewNamedCluster(t, WithNodes(0, 2))
	s := c.NewStack()
	declare := func(locations, standby, withNodes string) {
		all := Resources{"web": c.Pool(Inputs{
			"dnsZone": nil, "defaultTargets": false, "locations": strings.Fields(locations), "standbyLocations": strings.Fields(standby),
		})}
		for location := range strings.FieldsSeq(withNodes) {
			for i, id := range c.Workers {
				all[fmt.Sprint(location, "-", i)] = nodeTarget(Inputs{
					"loadBalancerId": `${web.loadBalancerIds["` + location + `"]}`, "serverId": IDText(id), "drainTime": "0s",
				})
			}
		}
		s.DeclareAll(all)
	}
	declare("fsn1", "", "fsn1")
	s.Up()

	declare("nbg1", "", "nbg1")
	s.AssertRefused("whose NodeTargets Pulumi would remove", "adds nbg1 with no target")

	for _, run := range [][3]string{{"fsn1 nbg1", "nbg1", "fsn1 nbg1"}, {"fsn1 nbg1", "fsn1", "fsn1 nbg1"}, {"fsn1 nbg1", "fsn1", "nbg1"}, {"nbg1", "", "nbg1"}} {
		declare(run[0], run[1], run[2])
		s.Up()
	}
	assert.Len(t, c.LoadBalancers(), 1)
	assert.Equal(t, c.Workers, c.LoadBalancer("prod-ingress-nbg1").Servers())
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

func TestANodeTargetFollowsAnUpdatePlan(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	for _, version := range []string{"v1", "v2"} {
		f.server["userData"] = version
		f.declare()
		plan := filepath.Join(t.TempDir(), "plan.json")
		f.Preview("--save-plan", plan)
		f.Up("--plan", plan)
	}
	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2"}, f.versions())
}
