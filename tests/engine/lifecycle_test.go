package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestRenamingInPulumiWritesNothing(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	group := sandbox.Resource{Type: "hcloud:index/placementGroup:PlacementGroup", Properties: Inputs{"name": "group", "type": "spread"}}
	api := c.Component(Inputs{"deleteProtection": true, "hostname": "api.example.com", "waitForHealthy": Inputs{"minTargets": 3}})
	s.DeclareAll(Resources{"group": group, "api": api})
	s.Up()

	s.DeclareAll(Resources{"group": group, "kube": WithOptions(api, Inputs{"aliases": []Inputs{{"name": "api"}}})})
	s.UpChangesNothing()

	s.DeclareAll(Resources{"group": group, "kube": WithOptions(api, Inputs{"parent": "${group}", "aliases": []Inputs{{"noParent": true}}})})
	assert.Empty(t, c.WritesDuring(func() {
		// Looking up the parent's provider starts the engine's built-in one, a step that the CLI does not show.
		assert.Subset(t, []string{"create pulumi:providers:pulumi default"}, Describe(s.Up().Changes()))
	}))

	s.Succeeded(s.Run(t.Context(), "stack", "rename", "live"))
	s.Setenv("PULUMI_STACK", "live")
	s.UpChangesNothing()
}

func TestADeletedLoadBalancerComesBackAtItsOldAddress(t *testing.T) {
	t.Parallel()
	for name, mend := range map[string]func(*Stack){
		"refresh, then up": func(s *Stack) {
			require.Contains(s.T, s.Refresh().Output, "deleted")
			s.Up()
		},
		"up --refresh": func(s *Stack) { s.Up("--refresh") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			top := c.AddStranger("leaving", "10.0.1.254")
			s := c.NewStack()
			s.Declare(Inputs{"hostname": "api.example.com"})
			s.Up()
			c.RemoveServer(top) // A new choice would now be another.
			c.DeleteAtConsole(c.LoadBalancer(APIName))

			mend(s)

			c.AssertServesAPI("10.0.1.253")
			assert.Equal(t, "api.example.com", c.LoadBalancer(APIName).PublicNet.IPv4.DNSPtr)
			s.AssertSettled()
		})
	}
}

func TestProtectionStopsADestroyBeforeAnythingIsRemoved(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"deleteProtection": true})
	s.Up()
	require.True(t, c.LoadBalancer(APIName).Protection.Delete)

	assert.Empty(t, c.WritesDuring(func() {
		s.AssertFailed(s.TryDestroy(), "set deleteProtection to false")
		s.DeclareAll(nil)
		s.AssertFailed(s.TryUp(), "set deleteProtection to false")
	}))

	s.Declare(Inputs{"deleteProtection": false})
	s.Up()
	s.Destroy()
	assert.Empty(t, c.LoadBalancers())
}

func TestOneDestroyRemovesNetworkSubnetServersAndLoadBalancer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	empty, err := c.Snapshot()
	require.NoError(t, err)
	node := func(name string) sandbox.Resource {
		server := c.BootingServer(name, "control-plane", "")
		server.Properties["networks"] = []Inputs{{"networkId": "${networkId}"}}
		return WithOptions(server, Inputs{"dependsOn": []string{"${subnet}"}})
	}
	s := c.NewStack()
	s.DeclareProgram(sandbox.Program{
		Variables: Inputs{"networkId": LookedUpID("hcloud:index/getNetwork:getNetwork", "network")},
		Resources: Resources{
			"network": {Type: "hcloud:index/network:Network", Properties: Inputs{"name": "own", "ipRange": "172.16.0.0/16"}},
			"subnet": {Type: "hcloud:index/networkSubnet:NetworkSubnet", Properties: Inputs{
				"networkId": "${networkId}", "type": "cloud", "networkZone": "eu-central", "ipRange": "172.16.1.0/24",
			}},
			"first":  node("first"),
			"second": node("second"),
			"api":    c.Component(Inputs{"subnetId": "${subnet.id}", "serverIds": []string{"${first.id}", "${second.id}"}}),
		},
	})
	s.Up()
	require.Equal(t, "172.16.1.254", c.LoadBalancer(APIName).PrivateIP())
	require.Len(t, c.LoadBalancer(APIName).Servers(), 2)

	s.Destroy()

	left, err := c.Snapshot()
	require.NoError(t, err)
	assert.JSONEq(t, string(empty), string(left))
}

func TestAnAliasMendsARenameThatWasRefused(t *testing.T) {
	t.Parallel()
	for name, renameInState := range map[string]bool{"in the program": false, "in the state too": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(nil)
			s.Up()
			if renameInState {
				s.Succeeded(s.Run(t.Context(), "state", "rename", "--yes", APIComponentURN, "kube"))
			}

			assert.Empty(t, c.WritesDuring(func() {
				s.DeclareAll(Resources{"kube": c.Component(nil)})
				if up := s.TryUp(); up.Err != nil {
					s.AssertFailed(up, "alias")
					s.DeclareAll(Resources{"kube": WithOptions(c.Component(nil), Inputs{"aliases": []Inputs{{"name": "api"}}})})
					s.Up()
				}
			}))

			s.AssertSettled()
			s.Destroy()
			assert.Empty(t, c.LoadBalancers(), "the renamed component owns it")
		})
	}
}
