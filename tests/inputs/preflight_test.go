package inputs_test

import (
	"fmt"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// Each case sets its scene, and returns the inputs and what their refusal must say.
var liveRefusals = map[string]func(c *Cluster) (Inputs, []string){
	"things that do not exist": func(c *Cluster) (Inputs, []string) {
		c.AddZone("example.com")
		return Inputs{
				"subnetId": "7-10.0.1.0/24", "location": "fsn2", "type": "lb12", "serverIds": []string{"8"}, "primaryIpv4Id": "9",
				"hostname": "api.example.org", "dnsZone": "example.org",
				"services": []Inputs{
					{"listenPort": 443, "protocol": "https", "certificateIds": []string{"6"}},
					{"listenPort": 444, "protocol": "https", "managedCertificateDomains": []string{"example.net"}},
				},
			}, []string{
				"subnetId: the project has no network with ID 7",
				`location: "fsn2" is not a Hetzner location. Use one of: fsn1, nbg1, hel1, ash, hil, sin.`,
				`type: "lb12" is not a load balancer type. Use one of: lb11, lb21, lb31.`,
				"serverIds[0]: the project has no server with ID 8",
				"primaryIpv4Id: the project has no Primary IP with ID 9",
				`dnsZone: the project has no DNS zone "example.org". Create it, or use one that it has (example.com).`,
				"services[0].certificateIds[0]: the project has no certificate with ID 6",
				"services[1].managedCertificateDomains[0]: example.net is in none of the project's primary DNS zones (example.com)",
			}
	},
	"things in the wrong place": func(c *Cluster) (Inputs, []string) {
		c.AddZone("example.com")
		outsider := c.AddServer(simulator.Server{Name: "outsider"})
		return Inputs{
				"location": "nbg1", "serverIds": IDTexts(c.ControlPlanes[0], outsider), "targetIps": []string{"10.0.1.2"},
				"primaryIpv4Id": IDText(c.AddPrimaryIP("ipv4", "hel1")), "primaryIpv6Id": IDText(c.AddPrimaryIP("ipv4", "nbg1")),
				"hostname": "api.example.org", "dnsZone": "example.com",
			}, []string{
				fmt.Sprintf(`serverIds[1]: server "outsider" (ID %d) is outside network %d`, outsider, c.Network),
				`targetIps[0]: 10.0.1.2 is in no vSwitch subnet of network "prod"`,
				"primaryIpv4Id: Primary IP", "is in hel1, and the load balancer in nbg1",
				"primaryIpv6Id: Primary IP", "is of type ipv4. Use one of type ipv6.",
				"hostname: api.example.org lies outside zone example.com",
			}
	},
	"names that are taken": func(c *Cluster) (Inputs, []string) {
		// Labels like the component's own prove nothing.
		holder := c.AddLoadBalancer(simulator.LoadBalancer{Name: APIName, Labels: map[string]string{"cluster": ClusterName, "role": "control-plane"}})
		_, _, err := c.Client().Zone.CreateRRSet(c.T.Context(), &hcloud.Zone{ID: c.AddZone("example.com")}, hcloud.ZoneRRSetCreateOpts{
			Name: "api", Type: hcloud.ZoneRRSetTypeA, Records: []hcloud.ZoneRRSetRecord{{Value: "203.0.113.7"}},
		})
		require.NoError(c.T, err)
		return Inputs{"hostname": "api.example.com", "dnsZone": "example.com"}, []string{
			fmt.Sprintf(`name: "prod-control-plane" belongs to load balancer %d`, holder),
			fmt.Sprintf(`Set adopt to "%d" to take it over, or set name to something else.`, holder),
			"hostname: api.example.com already has a record of type A",
		}
	},
	"too much for the type": func(c *Cluster) (Inputs, []string) {
		c.AddWorkers(40)
		return Inputs{"role": "ingress", "services": tcpServices(4)}, []string{
			`type: lb11 allows 25 targets, and this load balancer would have 40. Set type to "lb21"`,
			`type: lb11 allows 5 services, and this load balancer would have 6. Set type to "lb21"`,
		}
	},
	"too much for any type, in a full network": func(c *Cluster) (Inputs, []string) {
		c.AddWorkers(97)
		return Inputs{"type": "lb31", "services": tcpServices(30)}, []string{
			"type: lb31 allows 30 services, and this load balancer would have 31. No type is large enough",
			`subnetId: network "prod" is full: it has 100 members`,
		}
	},
	"things that cannot be used": func(c *Cluster) (Inputs, []string) {
		_, _, err := c.Client().Zone.Create(c.T.Context(), hcloud.ZoneCreateOpts{
			Name: "example.com", Mode: hcloud.ZoneModeSecondary, PrimaryNameservers: []hcloud.ZoneCreateOptsPrimaryNameserver{{Address: "192.0.2.1"}},
		})
		require.NoError(c.T, err)
		var certificates []int64
		for i := range 11 {
			certificates = append(certificates, c.AddCertificate(fmt.Sprint("site-", i)))
		}
		return Inputs{
				"hostname": "api.example.com", "dnsZone": "example.com", "primaryIpv4Id": IDText(c.Servers()[0].PublicNet.IPv4.ID),
				"services": []Inputs{{"listenPort": 443, "protocol": "https", "certificateIds": IDTexts(certificates...)}},
			}, []string{
				"dnsZone: example.com is a secondary zone",
				"primaryIpv4Id: Primary IP", fmt.Sprintf("is assigned to server %d", c.ControlPlanes[0]),
				`type: lb11 allows 10 certificates, and this load balancer would have 11. Set type to "lb21"`,
			}
	},
	"a network's ID": func(c *Cluster) (Inputs, []string) {
		return Inputs{"subnetId": IDText(c.Network)}, []string{
			fmt.Sprintf(`subnetId: %d is the ID of network "prod", not of a subnet`, c.Network),
			c.SubnetID + ", " + c.Subnet("10.0.2.0/24"),
		}
	},
	"a missing subnet, beside a mistake that needs no look at the cloud": func(c *Cluster) (Inputs, []string) {
		return Inputs{"subnetId": c.Subnet("10.0.3.0/24"), "includeControlPlanes": true}, []string{
			`subnetId: network "prod" has no subnet 10.0.3.0/24. Use one of its subnets: ` + c.SubnetID,
			"includeControlPlanes: true is for ingress only",
		}
	},
	"a vSwitch subnet": func(c *Cluster) (Inputs, []string) {
		network := IDText(c.AddHybridNetwork())
		return Inputs{"subnetId": network + "-10.1.9.0/24"}, []string{
			"subnetId: 10.1.9.0/24 is a vSwitch subnet", "Use a cloud subnet: " + network + "-10.1.1.0/24.",
		}
	},
	"a server that only a network could reach": func(c *Cluster) (Inputs, []string) {
		hidden := c.AddServer(simulator.Server{Name: "hidden", Network: c.Network, NoPublicIP: true})
		return Inputs{"subnetId": nil, "serverIds": IDTexts(hidden)}, []string{
			fmt.Sprintf(`serverIds[0]: server "hidden" (ID %d) is without a public IPv4 address. Set subnetId`, hidden),
		}
	},
}

func TestWhatTheCloudWouldRefuseIsRefusedFirst(t *testing.T) {
	t.Parallel()
	for name, arrange := range liveRefusals {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithSubnets("10.0.1.0/24", "10.0.2.0/24"))
			in, want := arrange(c)
			s := c.NewStack()
			s.Declare(in)
			s.AssertRefused(want...)
		})
	}
}

func TestComponentsOfOneStackCannotShareANameOrAPin(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	for want, second := range map[string]Inputs{
		`name: another ClusterLoadBalancer in this stack is called "prod-control-plane" too`: nil,
		"privateIp: another ClusterLoadBalancer in this stack pins 10.0.1.200 too":           {"role": "ingress", "privateIp": "10.0.1.200"},
	} {
		s.DeclareAll(Resources{"first": c.Component(Inputs{"privateIp": "10.0.1.200"}), "second": c.Component(second)})
		assert.Empty(t, c.WritesDuring(func() { s.AssertFailed(s.TryPreview(), want) }))
	}
}

func TestLikelyMistakesAreWarnedOfAndNotRefused(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.DeprecateLoadBalancerType("lb21")
	c.AddServer(simulator.Server{Name: "outsider", Labels: map[string]string{"role": "control-plane"}})
	s := c.NewStack()
	s.DeclareAll(Resources{
		"api": c.Component(Inputs{
			"type": "lb21", "labelSelectors": []string{"node-role.kubernetes.io/control-plane", "role=control-plane"},
			"excludeIps": []string{"10.0.2.9"},
		}),
		"ingress": c.Component(HandedOver(Inputs{"deleteProtection": false})),
	})

	AssertWarnings(t, s.Preview(),
		`labelSelectors[0]: "node-role.kubernetes.io/control-plane" matches no server`,
		fmt.Sprintf(`labelSelectors[1]: "role=control-plane" matches servers outside network %d, which get no traffic: outsider.`, c.Network),
		"type: lb21 is deprecated",
		"excludeIps[0]: 10.0.2.9 lies outside subnet 10.0.1.0/24",
		"deleteProtection: is false, so the cloud controller deletes this load balancer",
	)
	s.Up()
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
}
