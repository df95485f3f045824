package inputs_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestWhatTheCloudWouldRefuseIsRefusedFirst(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Inputs{
		"subnetId": "7-10.0.1.0/24", "location": "fsn2", "type": "lb12", "serverIds": []string{"8"},
		"primaryIpv4Id": "9", "hostname": "api.example.org", "dnsZone": "example.org",
		"services": []Inputs{
			{"listenPort": 443, "protocol": "https", "certificateIds": []string{"6"}},
			{"listenPort": 444, "protocol": "https", "managedCertificateDomains": []string{"example.net"}},
		},
	})

	s.AssertRefused(
		"subnetId: the project has no network with ID 7",
		`location: "fsn2" is not a Hetzner location. Use one of: fsn1, nbg1, hel1, ash, hil, sin.`,
		`type: "lb12" is not a load balancer type. Use one of: lb11, lb21, lb31.`,
		"serverIds[0]: the project has no server with ID 8",
		"primaryIpv4Id: the project has no Primary IP with ID 9",
		`dnsZone: the project has no DNS zone "example.org". Create it, or use one that it has (example.com).`,
		"services[0].certificateIds[0]: the project has no certificate with ID 6",
		"services[1].managedCertificateDomains[0]: example.net is in none of the project's "+
			"primary DNS zones (example.com)",
	)
}

func TestComponentsOfOneStackCannotShareAPin(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.DeclareAll(Resources{
		"first":  c.Component(Inputs{"privateIp": "10.0.1.200"}),
		"second": c.Component(Inputs{"role": "ingress", "privateIp": "10.0.1.200"}),
	})

	assert.Empty(t, c.WritesDuring(func() {
		s.AssertFailed(s.TryPreview(), "privateIp: another ClusterLoadBalancer in this stack pins 10.0.1.200 too")
	}))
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
