package node_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests change servers without replacing them, which the engine does before it comes to their NodeTargets.

const notDrained = "the server changes in place, so it is not drained first"

// healthyBeforeEach notes how many targets are healthy each time that a server is about to get one of some actions.
func (f *fleet) healthyBeforeEach(action string) *[]int {
	var healthy []int
	f.Cluster.Inject(simulator.Fault{Path: "/servers/*/actions/" + action, Times: -1, Before: func() {
		healthy = append(healthy, healthyTargets(f.Cluster.LoadBalancer(APIName)))
	}})
	return &healthy
}

func TestEachServerIsPutBackAfterItsAddressHasChanged(t *testing.T) {
	t.Parallel()
	for name, attach := range map[string]func(f *fleet, all Resources, server, ip string){
		"inline": func(f *fleet, all Resources, server, ip string) {
			all[server].Properties["networks"] = []Inputs{{"networkId": f.Cluster.Network, "ip": ip, "aliasIps": []string{}}}
			delete(all[server].Options, "ignoreChanges")
		},
		"by ServerNetwork": func(f *fleet, all Resources, server, ip string) {
			delete(all[server].Properties, "networks")
			all[server+"-network"] = sandbox.Resource{Type: "hcloud:ServerNetwork", Properties: Inputs{
				"serverId": LookedUpID("hcloud:getServer", server), "networkId": f.Cluster.Network, "ip": ip,
			}, Options: Merged(all[server].Options, Inputs{"deleteBeforeReplace": true})}
			delete(all[server+"-network"].Options, "ignoreChanges")
			all[server+"-target"] = DependingOn(all[server+"-target"], server+"-network")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFleet(t, 3)
			f.node["drainTime"] = "0s"
			up := func(firstAddress int) {
				all := f.resources()
				for i := 1; i <= f.size; i++ {
					attach(f, all, fmt.Sprint("cp-", i), fmt.Sprint("10.0.1.", firstAddress+i))
				}
				f.DeclareAll(all)
				f.Up()
			}
			up(10)
			healthy := f.healthyBeforeEach("detach_from_network")

			up(20)

			assert.Len(t, *healthy, 3)
			assert.GreaterOrEqual(t, slices.Min(*healthy), 2)
			assert.Equal(t, 3, healthyTargets(f.Cluster.LoadBalancer(APIName)))
		})
	}
}

func TestEachServerIsAwaitedAfterARestartAndThePreviewWarns(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.up()
	f.only = map[string]Inputs{"cp-1": {"labels": Inputs{"node": "cp-1", "team": "a"}, "deleteProtection": false}}
	f.declare()
	assert.NotContains(t, WarningsOf(f.Preview()), notDrained, "a label is harmless")
	assert.NotContains(t, f.Up("--refresh").Output, "waiting: ")

	f.server["publicNets"] = []Inputs{{"ipv4Enabled": false, "ipv6Enabled": true}}
	f.declare()
	assert.Equal(t, 3, TimesSaid(f.Preview(), "warning", notDrained))
	f.Cluster.Inject(simulator.Fault{Path: "/servers/*/actions/poweroff", After: func() { f.silence("node=cp-1") }})
	f.node["timeout"] = "1s"
	restarts := f.healthyBeforeEach("poweron")

	f.AssertFailed(f.tryUp(), `server "cp-1"`, "The roll stops here")
	assert.Len(t, *restarts, 1)

	f.revive("node=cp-1")
	delete(f.node, "timeout")
	f.up()
	assert.Len(t, *restarts, 3)
	f.AssertSettled()
}
