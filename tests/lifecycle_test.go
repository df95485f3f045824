package tests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

func TestRenamingInPulumiWritesNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	group := sandbox.Resource{Type: "hcloud:index/placementGroup:PlacementGroup", Properties: inputs{"name": "group", "type": "spread"}}
	api := c.component(inputs{"deleteProtection": true, "hostname": "api.example.com", "waitForHealthy": inputs{"minTargets": 3}})
	s.declareAll(resources{"group": group, "api": api})
	s.up()

	s.declareAll(resources{"group": group, "kube": withOptions(api, inputs{"aliases": []inputs{{"name": "api"}}})})
	s.upChangesNothing()

	s.declareAll(resources{"group": group, "kube": withOptions(api, inputs{"parent": "${group}", "aliases": []inputs{{"noParent": true}}})})
	assert.Empty(t, c.writesDuring(func() {
		// Looking up the parent's provider starts the engine's built-in one, a step that the CLI does not show.
		assert.Subset(t, []string{"create pulumi:providers:pulumi default"}, describe(s.up().Changes()))
	}))

	s.succeeded(s.Run(t.Context(), "stack", "rename", "live"))
	s.Setenv("PULUMI_STACK", "live")
	s.upChangesNothing()
}

func TestADeletedLoadBalancerComesBackAtItsOldAddress(t *testing.T) {
	t.Parallel()
	for name, mend := range map[string]func(*stack){
		"refresh, then up": func(s *stack) {
			require.Contains(s.t, s.refresh().Output, "deleted")
			s.up()
		},
		"up --refresh": func(s *stack) { s.up("--refresh") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			top := c.addStranger("leaving", "10.0.1.254")
			s := c.stack()
			s.declare(inputs{"hostname": "api.example.com"})
			s.up()
			c.RemoveServer(top) // A new choice would now be another.
			c.deleteAtConsole(c.loadBalancer(apiName))

			mend(s)

			c.assertServesAPI("10.0.1.253")
			assert.Equal(t, "api.example.com", c.loadBalancer(apiName).PublicNet.IPv4.DNSPtr)
			s.settled()
		})
	}
}

func TestProtectionStopsADestroyBeforeAnythingIsRemoved(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"deleteProtection": true})
	s.up()
	require.True(t, c.loadBalancer(apiName).Protection.Delete)

	assert.Empty(t, c.writesDuring(func() {
		s.failed(s.tryDestroy(), "set deleteProtection to false")
		s.declareAll(nil)
		s.failed(s.tryUp(), "set deleteProtection to false")
	}))

	s.declare(inputs{"deleteProtection": false})
	s.up()
	s.destroy()
	assert.Empty(t, c.LoadBalancers())
}

func TestOneDestroyRemovesNetworkSubnetServersAndLoadBalancer(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	empty, err := c.Snapshot()
	require.NoError(t, err)
	node := func(name string) sandbox.Resource {
		server := c.bootingServer(name, "control-plane", "")
		server.Properties["networks"] = []inputs{{"networkId": "${networkId}"}}
		return withOptions(server, inputs{"dependsOn": []string{"${subnet}"}})
	}
	s := c.stack()
	s.program(sandbox.Program{
		Variables: inputs{"networkId": lookedUpID("hcloud:index/getNetwork:getNetwork", "network")},
		Resources: resources{
			"network": {Type: "hcloud:index/network:Network", Properties: inputs{"name": "own", "ipRange": "172.16.0.0/16"}},
			"subnet": {Type: "hcloud:index/networkSubnet:NetworkSubnet", Properties: inputs{
				"networkId": "${networkId}", "type": "cloud", "networkZone": "eu-central", "ipRange": "172.16.1.0/24",
			}},
			"first":  node("first"),
			"second": node("second"),
			"api":    c.component(inputs{"subnetId": "${subnet.id}", "serverIds": []string{"${first.id}", "${second.id}"}}),
		},
	})
	s.up()
	require.Equal(t, "172.16.1.254", c.loadBalancer(apiName).privateIP())
	require.Len(t, c.loadBalancer(apiName).servers(), 2)

	s.destroy()

	left, err := c.Snapshot()
	require.NoError(t, err)
	assert.JSONEq(t, string(empty), string(left))
}
