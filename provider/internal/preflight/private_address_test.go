package preflight_test

import (
	"net"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAHeldPinIsRefusedWithItsHolderAndAFreeAddress(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0)
	_, destination, err := net.ParseCIDR("10.9.0.0/24")
	require.NoError(t, err)
	c.Must(c.Client().Network.AddRoute(t.Context(), &hcloud.Network{ID: c.Network}, hcloud.NetworkAddRouteOpts{
		Route: hcloud.NetworkRoute{Destination: destination, Gateway: net.ParseIP("10.0.1.251")},
	}))
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: c.Network, IP: "10.0.1.252"})
	c.AddServer(simulator.Server{
		Name: "bastion", Network: c.Network, IP: "10.0.1.254", AliasIPs: []string{"10.0.1.253"},
	})

	for pin, holder := range map[string]string{
		"10.0.1.254": `server "bastion"`,
		"10.0.1.253": `an alias IP of server "bastion"`,
		"10.0.1.252": `load balancer "traefik"`,
		"10.0.1.251": "the gateway of the route to 10.9.0.0/24",
	} {
		c.AssertRefused(inputs{"privateIp": pin}, "privateIp: "+pin+" is held by "+holder, "10.0.1.250")
	}
}

func TestAFullSubnetIsRefusedWithWhatFillsIt(t *testing.T) {
	t.Run("members", func(t *testing.T) {
		c := plantest.NewCluster(t, 1, 0, "10.0.1.4/30")
		c.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: c.Network})
		c.AssertRefused(nil, "subnetId", "10.0.1.4/30 is full", `server "cp-1"`, `load balancer "traefik"`)
	})
	t.Run("exclusions", func(t *testing.T) {
		in := inputs{"excludeIps": []string{"10.0.1.4-10.0.1.254"}}
		plantest.NewCluster(t, 3, 0).AssertRefused(in, "10.0.1.0/24 is full", "excludeIps", "10.0.1.4-10.0.1.254")
	})
}

func TestTheAddressIsTheHighestFreeOneOfTheRealRange(t *testing.T) {
	excluding := func(ranges ...string) inputs { return inputs{"excludeIps": ranges} }
	for name, tc := range map[string]struct {
		subnet string
		in     inputs
		want   string
	}{
		"a /25":             {"10.0.1.0/25", nil, "10.0.1.126"},
		"a /28":             {"10.0.1.32/28", nil, "10.0.1.46"},
		"a /30":             {"10.0.1.4/30", nil, "10.0.1.6"},
		"a /8":              {"10.0.0.0/8", nil, "10.255.255.254"},
		"an excluded range": {"10.0.1.0/24", excluding("10.0.1.101-10.0.1.254"), "10.0.1.100"},
		"an excluded block": {"10.0.1.0/24", excluding("10.0.1.128/25"), "10.0.1.127"},
		"ingress, with only the top address left": {"10.0.1.4/30", inputs{"role": "ingress"}, "10.0.1.6"},
	} {
		t.Run(name, func(t *testing.T) {
			c := plantest.NewCluster(t, 1, 0, tc.subnet)
			s, project := c.Plan(tc.in).Spec, c.Open()
			subnet, _ := s.Subnet()
			network, err := project.Network(t.Context(), subnet.NetworkID)
			require.NoError(t, err)
			excluded := spec.Exclusions(input.Flatten(s.ExcludeIPs).Value)
			occupancy, err := project.Occupancy(t.Context(), network, subnet.Range, excluded)
			require.NoError(t, err)

			chosen, _ := occupancy.Pool.Choose(s.Role.Value == spec.Ingress)

			assert.Equal(t, tc.want, chosen.String())
		})
	}
}

func TestANetworkThatLeavesTheSubnetOpenIsRefused(t *testing.T) {
	c := plantest.NewCluster(t, 1, 0, "10.0.1.0/24", "10.0.2.0/24")
	c.AddNode("cp-2", "control-plane", "10.0.2.1")
	c.AddNetwork(simulator.Network{Name: "empty", IPRange: "10.2.0.0/16"})

	c.AssertRefused(inputs{"network": "prod"}, `network: "prod" is given beside subnetId`)
	for network, want := range map[string]string{
		"prd": `network: the project has no network with the name or ID "prd". ` +
			"Create it, or use one that it has (prod, empty)",
		"empty": `network: network "empty" has no subnet`,
		"prod":  "one of: " + c.SubnetID + ", " + c.Subnet("10.0.2.0/24"),
	} {
		c.AssertRefused(inputs{"subnetId": nil, "network": network}, want)
	}
}
