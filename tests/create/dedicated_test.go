package create_test

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAnAddressOfTheProjectsOwnIsRefusedAsATarget(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	floating := func(kind hcloud.FloatingIPType) netip.Addr {
		made, _, err := c.Client().FloatingIP.Create(t.Context(), hcloud.FloatingIPCreateOpts{
			Name: new(string(kind)), Type: kind, Server: &hcloud.Server{ID: c.ControlPlanes[0]},
		})
		require.NoError(t, err)
		return netip.MustParseAddr(made.FloatingIP.IP.String())
	}
	spare, _, err := c.Client().PrimaryIP.GetByID(t.Context(), c.AddPrimaryIP("ipv4", "fsn1"))
	require.NoError(t, err)
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "other"})
	server, other := c.Servers()[0], c.LoadBalancer("other")
	var addresses, refusals []string
	for address, holder := range map[string]string{
		floating("ipv4").String():        `Floating IP "ipv4"`,
		floating("ipv6").Next().String(): `Floating IP "ipv6"`,
		spare.IP.String():                "Primary IP",
		server.PublicNet.IPv4.IP:         `server "cp-1"`,
		netip.MustParsePrefix(server.PublicNet.IPv6.IP).Addr().Next().String(): `server "cp-1"`,
		other.PublicNet.IPv4.IP: `load balancer "other"`,
		other.PublicNet.IPv6.IP: `load balancer "other"`,
	} {
		addresses, refusals = append(addresses, address), append(refusals, address+" belongs to "+holder)
	}
	s := c.NewStack()

	s.Declare(Inputs{"targetIps": addresses})
	s.AssertRefused(append(refusals, "give cloud servers in serverIds")...)

	s.Declare(Inputs{"serverIds": IDTexts(server.ID)})
	s.Up()
	assert.Equal(t, []int64{server.ID}, c.LoadBalancer(APIName).Servers())
}

func TestOnlyANewPublicTargetHasTheProjectsAddressesListed(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddDedicatedServer("203.0.113.7")
	s := c.NewStack()
	lists := func(in Inputs) bool {
		s.Declare(in)
		c.ClearRequests()
		s.Up()
		return slices.ContainsFunc(c.Requests(), func(r simulator.Request) bool { return r.Path == "/floating_ips" || r.Path == "/primary_ips" })
	}
	dedicated := Inputs{"labelSelectors": []string{DefaultSelector}, "targetIps": []string{"203.0.113.7"}}

	assert.False(t, lists(nil))
	assert.True(t, lists(dedicated))
	assert.False(t, lists(Merged(dedicated, Relabelled)))
}

func TestAVSwitchSubnetAndItsFirstTargetComeInOneRun(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	vSwitch := sandbox.Resource{Type: "hcloud:index/networkSubnet:NetworkSubnet", Properties: Inputs{
		"networkId": c.Network, "type": "vswitch", "vswitchId": 4711, "networkZone": "eu-central", "ipRange": "10.0.9.0/24",
	}}
	api := c.Component(Inputs{"targetIps": []string{"10.0.9.5"}})

	s.DeclareAll(Resources{"vswitch": vSwitch, "api": api})
	preview := s.TryPreview()
	s.AssertFailed(preview, "targetIps[0]: 10.0.9.5 is in no vSwitch subnet", "give the component dependsOn it")
	assert.NotContains(t, preview.Output, "serverIds")

	s.DeclareAll(Resources{"vswitch": vSwitch, "api": DependingOn(api, "vswitch")})
	s.Up("--skip-preview=false")
	assert.Equal(t, []string{"10.0.9.5"}, c.LoadBalancer(APIName).Routes())
	s.AssertSettled()
}
