package node_test

import (
	"path/filepath"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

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
		f.AssertRefused("2 other targets must be healthy and 1 are", "put a resting one back in service")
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

func TestARestingServerIsReplacedAndStaysOut(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.node["minOthers"] = 1
	f.up()
	f.only = map[string]Inputs{"cp-1-target": {"inService": false}}
	f.up()
	f.Setenv(HealthTimeout, "1s")

	f.only["cp-1"] = Inputs{"userData": "v2"}
	f.up("--skip-preview=false")

	assert.Equal(t, []string{"cp-1 v2", "cp-2 v1"}, f.versions())
	assert.Equal(t, []int64{f.serverID("cp-2")}, f.targets())
}

func TestNodesChangeTheirRouteOneAtATime(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.node["minOthers"] = 1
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

	s.Destroy()
	assert.Equal(t, lb, c.LoadBalancer("theirs"))
}

func TestANodeTargetFollowsAnUpdatePlan(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.node["drainTime"] = "0s"
	for _, version := range []string{"v1", "v2"} {
		f.server["userData"] = version
		f.declare()
		plan := filepath.Join(t.TempDir(), "plan.json")
		f.Preview("--save-plan", plan)
		f.Up("--plan", plan)
	}
	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, f.versions())
}
