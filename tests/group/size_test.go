package group_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAFirstDeployWaitsForNoBootAndADestroyDrainsAllAtOnce(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		c := NewCluster(t, WithNodes(0, 0), reading, WithSimulator(simulator.Options{BootTime: time.Hour}))
		c.ListenOn(6443)
		f := &fleet{Stack: c.NewStack(), api: Inputs{"defaultTargets": false}, nodes: Nodes("cp", 6)}
		f.declare()

		preview, up := f.Preview(), f.Up()

		assert.ElementsMatch(t, Describe(preview.Changes()), Describe(up.Changes()))
		assert.Len(t, slices.DeleteFunc(up.Changes(), func(step sandbox.Step) bool { return !strings.Contains(step.Name, "cp-1") }), 2)
		assert.ElementsMatch(t, f.serverIDs(), c.LoadBalancer(APIName).Servers())
		first := f.server("cp-1")
		assert.Equal(t, IDText(first.ID), f.Output("serverIds").(Inputs)["cp-1"])
		assert.Equal(t, first.PrivateNet[0].IP, f.Output("privateIps").(Inputs)["cp-1"])
		assert.Equal(t, strings.Replace(first.PublicNet.IPv6.IP, "/64", "1", 1), f.Output("ipv6s").(Inputs)["cp-1"])
		f.UpChangesNothing()

		var destroy sandbox.Result
		effects := c.EffectsOf(func() { destroy = f.Destroy("--parallel", "2") })

		assert.Equal(t, slices.Repeat([]string{"remove_target"}, 6), effects[:6])
		assert.NotRegexp(t, "NodePlace.*may still be answering", destroy.Output)
		assert.Regexp(t, "GroupDrain.*may still be answering", destroy.Output)
		assert.NotContains(t, WarningsOf(destroy), "is still there")
		assert.Empty(t, c.Servers())
		assert.Empty(t, c.LoadBalancers())
	})
}

func TestShrinkingBelowEtcdsMajorityTakesAllowDowntime(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := servingFleet(t, 5, reading)
		f.nodes = f.nodes[:3]
		f.losingNothing(func() {
			up := f.up()
			assert.Contains(t, notesOf(up), "no longer declared: cp-4, cp-5.")
			AssertWarnings(t, up, "remove these from etcd's members")
		})
		assert.Len(t, f.serverIDs(), 3)

		f.nodes = f.nodes[:1]
		f.declare()
		f.AssertRefused("nodes: without cp-2, cp-3, port 6443", "needs 2 for etcd's majority", "set allowDowntime to true")

		f.nodes, f.group["allowDowntime"] = []Inputs{}, true
		f.up(withPreview)
		assert.Empty(t, f.serverIDs())

		f.nodes, f.group["allowDowntime"] = Nodes("cp", 3), nil
		assert.NotContains(t, f.up().Output, "waiting:", "nothing serves, so this is like a first deploy")
		f.awaitHealthy(3)
	})
}

func TestANewNodeIsHealthyBeforeAnOldOneLeaves(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := servingFleet(t, 3, reading)
		f.nodes[2] = Merged(sick, Inputs{"name": "cp-4"})
		f.edit(Inputs{"timeout": "2s"})

		assert.Empty(t, f.drainsDuring(func() { f.AssertFailed(f.TryUp(), `server "cp-4"`, "port 6443 is unhealthy") }))

		f.nodes[2], f.group = Inputs{"name": "cp-4"}, Inputs{}
		f.losingNothing(func() {
			assert.Equal(t, []string{"cp-4 leaves 3", "cp-3 leaves 3"}, f.drainsDuring(func() { f.up() }))
		})
		assert.Equal(t, []string{"cp-1 v1", "cp-2 v1", "cp-4 v1"}, f.versions())
	})
}

func TestARestingNodeCountsAsOutUntilItIsBack(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)

	f.losingNothing(func() {
		f.nodes[0]["inService"] = false
		assert.Equal(t, oneByOne[:1], f.drainsDuring(func() { f.up() }))
		f.powerOff("cp-1")
		f.nodes[1]["generation"] = 1
		f.declare()
		f.AssertFailed(f.TryPreview(), "cp-1 (resting)", "Put a resting node back in service in the same run")

		f.nodes[0]["inService"], f.nodes[2]["inService"] = true, false
		assert.Equal(t, oneByOne[1:], f.drainsDuring(func() { f.up(withPreview) }))
	})

	assert.ElementsMatch(t, []int64{f.server("cp-1").ID, f.server("cp-2").ID}, f.Cluster.LoadBalancer(APIName).Servers())
	f.AssertSettled()
}

func TestAGroupLeavesTheProgramOnlyWhenAnotherServes(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := newFleet(t, 0, reading)
		c := f.Cluster
		declare := func(name string, in Inputs) {
			all := Resources{"api": c.Component(Inputs{"role": "ingress", "defaultTargets": false})}
			if name != "" {
				all[name] = c.NodeGroup(Inputs{"nodes": Nodes(name, 2)}, in)
			}
			f.DeclareAll(all)
		}
		declare("blue", nil)
		f.Up()
		f.awaitHealthy(2)

		declare("", nil)
		assert.Empty(t, f.drainsDuring(func() { f.AssertFailed(f.TryUp(), "removing this NodeGroup", "{minTargets: 0}") }))
		declare("green", Merged(sick, Inputs{"timeout": "2s"}))
		assert.Empty(t, f.drainsDuring(func() { f.AssertFailed(f.TryUp(), "is unhealthy") }))
		declare("green", nil)
		f.losingNothing(func() { f.Up() }, c.PublicURL(IngressName, 80))

		assert.Equal(t, []string{"green-1 v1", "green-2 v1"}, f.versions())
	})
}
