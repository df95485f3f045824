package group_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// handMade declares the servers of the manual's chain. each may add resources for one of them.
func handMade(f *fleet, each func(all Resources, name, previous string)) {
	all, previous := Resources{"api": f.Cluster.Component(f.api)}, ""
	for _, node := range f.nodes {
		name := node["name"].(string)
		server := f.Cluster.BootingServer(name, "", "v1\n")
		server.Properties["labels"] = Inputs{"cluster": ClusterName}
		server.Properties["networks"] = []Inputs{{"networkId": f.Cluster.Network, "aliasIps": []string{}}}
		all[name] = WithOptions(server, Inputs{"deleteBeforeReplace": true})
		each(all, name, previous)
		previous = name
	}
	f.DeclareAll(all)
	f.Up()
	f.awaitHealthy(len(f.nodes))
	f.group["userData"] = "v1\n"
}

func nodeTarget(loadBalancerID, server string) sandbox.Resource {
	return sandbox.Resource{Type: "hcloudx:index:NodeTarget", Properties: Inputs{"loadBalancerId": loadBalancerID, "serverId": "${" + server + ".id}"}}
}

func TestAChainOfNodeTargetsBecomesAGroupInOneRun(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := newFleet(t, 3, reading)
		handMade(f, func(all Resources, name, previous string) {
			if previous != "" {
				all[name] = DependingOn(all[name], previous+"-target")
			}
			all[name+"-target"] = nodeTarget("${api.loadBalancerId}", name)
		})
		before := f.serverIDs()

		f.edit(Inputs{"userData": "v2"})
		f.AssertRefused(`takes over hcloud.Server "cp-1", and would have to replace it, since these inputs differ: userData`)

		f.losingNothing(func() {
			f.edit(Inputs{"userData": "v1\n"})
			assert.Equal(t, slices.Repeat([]string{"PUT servers"}, 3), f.Change())
			assert.Equal(t, before, f.serverIDs())
			f.edit(Inputs{"userData": "v2"})
			assert.Equal(t, oneByOne, f.drainsDuring(func() { f.Up() }))
		})
		f.AssertSettled()
	})
}

func TestAServerWithTwoNodeTargetsJoinsAGroupBehindBothLoadBalancers(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	ids := []string{"${api.loadBalancerId}", "${web.loadBalancerId}"}
	f.more = Resources{"web": f.Cluster.Component(Inputs{"role": "ingress", "defaultTargets": false})}
	handMade(f, func(all Resources, name, _ string) {
		all["web"] = f.more["web"]
		for i, id := range ids {
			all[fmt.Sprint("target-", i)] = nodeTarget(id, name)
		}
	})
	f.edit(Inputs{"loadBalancerIds": ids})

	assert.Equal(t, []string{"PUT servers"}, f.Cluster.EffectsOf(func() { f.Up(); f.Up() }))
	f.AssertSettled()
}

func TestServersBehindServerIDsBecomeAGroupAndKeepTheirTargets(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.api["serverIds"] = []string{"${cp-1.id}", "${cp-2.id}", "${cp-3.id}"}
	handMade(f, func(Resources, string, string) {})
	delete(f.api, "serverIds")

	f.losingNothing(func() {
		f.declare()
		assert.Equal(t, slices.Repeat([]string{"PUT servers"}, 3), f.Change())
		f.nodes[0]["generation"] = 1
		assert.Equal(t, oneByOne[:1], f.drainsDuring(func() { f.up() }))
	})

	assert.ElementsMatch(t, f.serverIDs(), f.Cluster.LoadBalancer(APIName).Servers())
	f.AssertSettled()
}

func TestTheSameProgramInASecondStackTouchesNoServerOfTheFirst(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	second := f.Cluster.NewStack()
	second.DeclareAll(Resources{"nodes": f.Cluster.NodeGroup(Inputs{
		"nodes": f.nodes, "loadBalancerIds": IDTexts(f.Cluster.LoadBalancer(APIName).ID),
	})})

	second.AssertRefused("3 problems", `nodes[1].name: server "cp-2"`, "is not in this stack")
	assert.Empty(t, f.Cluster.WritesDuring(func() { second.Destroy() }))
}
