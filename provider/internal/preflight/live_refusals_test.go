package preflight_test

import (
	"fmt"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// Each case sets its scene, and returns the inputs and what their refusal must say.
var liveRefusals = map[string]func(c *plantest.Cluster) (inputs, []string){
	"things in the wrong place": func(c *plantest.Cluster) (inputs, []string) {
		c.AddZone("example.com")
		outsider := c.AddServer(simulator.Server{Name: "outsider"})
		in := inputs{
			"location": "nbg1", "serverIds": plantest.IDs(c.ControlPlanes[0], outsider),
			"targetIps": []string{"10.0.1.2"}, "hostname": "api.example.org", "dnsZone": "example.com",
			"primaryIpv4Id": spec.FormatID(c.AddPrimaryIP("ipv4", "hel1")),
			"primaryIpv6Id": spec.FormatID(c.AddPrimaryIP("ipv4", "nbg1")),
		}
		return in, []string{
			fmt.Sprintf(`serverIds[1]: server "outsider" (ID %d) is outside network %d`, outsider, c.Network),
			`targetIps[0]: 10.0.1.2 is in no vSwitch subnet of network "prod"`,
			"primaryIpv4Id: Primary IP", "is in hel1, and the load balancer in nbg1",
			"primaryIpv6Id: Primary IP", "is of type ipv4. Use one of type ipv6.",
			"hostname: api.example.org lies outside zone example.com",
		}
	},
	"names that are taken": func(c *plantest.Cluster) (inputs, []string) {
		// Labels like the component's own prove nothing.
		labels := map[string]string{"cluster": "prod", "role": "control-plane"}
		holder := c.AddLoadBalancer(simulator.LoadBalancer{Name: plantest.APIName, Labels: labels})
		c.AddRecord(c.AddZone("example.com"), "api", "A", "203.0.113.7")
		return inputs{"hostname": "api.example.com", "dnsZone": "example.com"}, []string{
			fmt.Sprintf(`name: "prod-control-plane" belongs to load balancer %d`, holder),
			fmt.Sprintf(`Set adopt to "%d" to take it over, or set name to something else.`, holder),
			"hostname: api.example.com already has a record of type A",
		}
	},
	"too much for the type": func(c *plantest.Cluster) (inputs, []string) {
		c.AddWorkers(40)
		return inputs{"role": "ingress", "services": plantest.ManyServices(4)}, []string{
			`type: lb11 allows 25 targets, and this load balancer would have 40. Set type to "lb21"`,
			`type: lb11 allows 5 services, and this load balancer would have 6. Set type to "lb21"`,
		}
	},
	"too much for any type, in a full network": func(c *plantest.Cluster) (inputs, []string) {
		c.AddWorkers(97)
		return inputs{"type": "lb31", "services": plantest.ManyServices(30)}, []string{
			"type: lb31 allows 30 services, and this load balancer would have 31. No type is large enough",
			`subnetId: network "prod" is full: it has 100 members`,
		}
	},
	"things that cannot be used": func(c *plantest.Cluster) (inputs, []string) {
		_, _, err := c.Client().Zone.Create(c.T.Context(), hcloud.ZoneCreateOpts{
			Name: "example.com", Mode: hcloud.ZoneModeSecondary,
			PrimaryNameservers: []hcloud.ZoneCreateOptsPrimaryNameserver{{Address: "192.0.2.1"}},
		})
		require.NoError(c.T, err)
		var certificates []string
		for i := range 11 {
			certificates = append(certificates, spec.FormatID(c.AddCertificate(fmt.Sprint("site-", i))))
		}
		in := inputs{
			"hostname": "api.example.com", "dnsZone": "example.com",
			"primaryIpv4Id": spec.FormatID(c.Servers()[0].PublicNet.IPv4.ID),
			"services":      []inputs{{"listenPort": 443, "protocol": "https", "certificateIds": certificates}},
		}
		return in, []string{
			"dnsZone: example.com is a secondary zone",
			"primaryIpv4Id: Primary IP", fmt.Sprintf("is assigned to server %d", c.ControlPlanes[0]),
			`type: lb11 allows 10 certificates, and this load balancer would have 11. Set type to "lb21"`,
		}
	},
	"a network's ID": func(c *plantest.Cluster) (inputs, []string) {
		return inputs{"subnetId": spec.FormatID(c.Network)}, []string{
			fmt.Sprintf(`subnetId: %d is the ID of network "prod", not of a subnet`, c.Network),
			c.SubnetID + ", " + c.Subnet("10.0.2.0/24"),
		}
	},
	"a missing subnet, beside a mistake that needs no look at the cloud": func(c *plantest.Cluster) (inputs, []string) {
		return inputs{"subnetId": c.Subnet("10.0.3.0/24"), "includeControlPlanes": true}, []string{
			`subnetId: network "prod" has no subnet 10.0.3.0/24. Use one of its subnets: ` + c.SubnetID,
			"includeControlPlanes: true is for ingress only",
		}
	},
	"a vSwitch subnet": func(c *plantest.Cluster) (inputs, []string) {
		network := spec.FormatID(c.AddHybridNetwork())
		return inputs{"subnetId": network + "-10.1.9.0/24"}, []string{
			"subnetId: 10.1.9.0/24 is a vSwitch subnet", "Use a cloud subnet: " + network + "-10.1.1.0/24.",
		}
	},
	"a server that only a network could reach": func(c *plantest.Cluster) (inputs, []string) {
		hidden := c.AddServer(simulator.Server{Name: "hidden", Network: c.Network, NoPublicIP: true})
		return inputs{"subnetId": nil, "serverIds": plantest.IDs(hidden)}, []string{
			fmt.Sprintf(`serverIds[0]: server "hidden" (ID %d) is without a public IPv4 address. Set subnetId`, hidden),
		}
	},
}

func TestWhatTheCloudWouldRefuseIsRefusedFirst(t *testing.T) {
	for name, arrange := range liveRefusals {
		t.Run(name, func(t *testing.T) {
			c := plantest.NewCluster(t, 3, 0, "10.0.1.0/24", "10.0.2.0/24")
			in, want := arrange(c)
			c.AssertRefused(in, want...)
		})
	}
}

func TestComponentsOfOneStackCannotShareAName(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0)
	shared, first, second := run.New(nil), c.Request(inputs{"privateIp": "10.0.1.200"}), c.Request(nil)
	second.URNs, second.Project = plantest.URNs("second"), first.Project

	_, report := c.Check(shared, first)
	require.NoError(t, report.Err())
	_, report = c.Check(shared, second)

	assert.ErrorContains(t, report.Err(),
		`name: another ClusterLoadBalancer in this stack is called "prod-control-plane" too`)
}
