package tests_test

import (
	"net/netip"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAnAddressOfTheProjectsOwnIsRefusedAsATarget(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	floating := func(kind hcloud.FloatingIPType) netip.Addr {
		made, _, err := c.Client().FloatingIP.Create(t.Context(), hcloud.FloatingIPCreateOpts{
			Name: new(string(kind)), Type: kind, Server: &hcloud.Server{ID: c.controlPlanes[0]},
		})
		require.NoError(t, err)
		return netip.MustParseAddr(made.FloatingIP.IP.String())
	}
	spare, _, err := c.Client().PrimaryIP.GetByID(t.Context(), c.AddPrimaryIP("ipv4", "fsn1"))
	require.NoError(t, err)
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "other"})
	server, other := c.Servers()[0], c.loadBalancer("other")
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
	s := c.stack()

	s.declare(inputs{"targetIps": addresses})
	s.refused(append(refusals, "give cloud servers in serverIds")...)

	// Nothing that the component waits for can make this a dedicated server's.
	s.declareAll(resources{"upstream": upstream, "api": dependingOn(c.component(inputs{"targetIps": []string{server.PrivateNet[0].IP}}), "upstream")})
	s.failed(s.tryPreview(), "give cloud servers in serverIds")

	s.declare(inputs{"serverIds": idTexts(server.ID)})
	s.up()
	assert.Equal(t, []int64{server.ID}, c.loadBalancer(apiName).servers())
}

func TestOnlyANewPublicTargetHasTheProjectsAddressesListed(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddDedicatedServer("203.0.113.7")
	s := c.stack()
	lists := func(in inputs) bool {
		s.declare(in)
		c.ClearRequests()
		s.up()
		return slices.ContainsFunc(c.Requests(), func(r simulator.Request) bool { return r.Path == "/floating_ips" || r.Path == "/primary_ips" })
	}
	dedicated := inputs{"labelSelectors": []string{defaultSelector}, "targetIps": []string{"203.0.113.7"}}

	assert.False(t, lists(nil))
	assert.True(t, lists(dedicated))
	assert.False(t, lists(merged(dedicated, relabelled)))
}

func TestAVSwitchSubnetAndItsFirstTargetComeInOneRun(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	vSwitch := sandbox.Resource{Type: "hcloud:index/networkSubnet:NetworkSubnet", Properties: inputs{
		"networkId": c.network, "type": "vswitch", "vswitchId": 4711, "networkZone": "eu-central", "ipRange": "10.0.9.0/24",
	}}
	api := c.component(inputs{"targetIps": []string{"10.0.9.5"}})

	s.declareAll(resources{"vswitch": vSwitch, "api": api})
	preview := s.tryPreview()
	s.failed(preview, "targetIps[0]: 10.0.9.5 is in no vSwitch subnet", "give the component dependsOn it")
	assert.NotContains(t, preview.Output, "serverIds")

	s.declareAll(resources{"vswitch": vSwitch, "api": dependingOn(api, "vswitch")})
	s.up("--skip-preview=false")
	assert.Equal(t, []string{"10.0.9.5"}, c.loadBalancer(apiName).routes())
	s.settled()
}
