package address_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestTargetsChangeTheirRouteInBothDirectionsWithAWarning(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	s := c.NewStack()
	worker := IDText(c.Workers[0])
	declare := func(private any, options Inputs) {
		in := Inputs{"privateTargets": private, "labelSelectors": []string{DefaultSelector}, "serverIds": []string{worker}}
		s.DeclareAll(Resources{"api": WithOptions(c.Component(in), options)})
	}
	assertRoute := func(route string) {
		t.Helper()
		lb := c.LoadBalancer(APIName)
		assert.ElementsMatch(t, []string{route + DefaultSelector, route + worker}, lb.Routes())
		assert.Equal(t, "10.0.1.254", lb.PrivateIP())
	}
	eachOnce := []string{"remove_target", "add_target", "remove_target", "add_target"}

	declare(false, nil)
	s.Change()
	assertRoute("")

	declare(nil, Inputs{"protect": true})
	s.AssertRefused("privateTargets: ", "the protect option forbids", "Set privateTargets to false")

	declare(nil, nil)
	assert.ElementsMatch(t, eachOnce, s.Change("privateTargets: ", "over the network, which interrupts traffic", "server "+worker))
	assertRoute("private ")
	s.UpChangesNothing("--refresh")

	declare(false, nil)
	assert.ElementsMatch(t, eachOnce, s.Change("privateTargets: ", "over their public addresses, which interrupts traffic"))
	assertRoute("")
	s.UpChangesNothing("--refresh")
}

func TestAnAdoptedSelectorThatCannotReachItsServersHasTwoWaysToTheNetwork(t *testing.T) {
	t.Parallel()
	for name, steps := range map[string][]Inputs{
		"privateTargets":             {{"privateTargets": true}},
		"removed and declared again": {{"labelSelectors": []string{"cluster=prod"}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(0, 0))
			c.AddServer(simulator.Server{
				Name: "cp-1", Network: c.Network, NoPublicIP: true, Labels: map[string]string{"cluster": ClusterName, "role": "control-plane"},
			})
			lb := c.AddForeign(Foreign{
				LoadBalancer:  simulator.LoadBalancer{Name: "legacy", Network: c.Network},
				Services:      []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
				Selectors:     []string{DefaultSelector},
				PublicTargets: true,
			})
			s := c.NewStack()
			s.Declare(Inputs{"adopt": "legacy"})
			assert.Contains(t, s.Adopts(lb), "get no traffic: cp-1. Set privateTargets to true")

			for _, step := range steps {
				s.Declare(Merged(Inputs{"adopt": "legacy"}, step))
				s.Up()
				s.AssertSettled()
			}

			assert.Equal(t, []string{"private " + DefaultSelector}, c.LoadBalancer("legacy").Routes())
			assert.Empty(t, c.WritesDuring(func() { AssertWarnings(t, s.Up("--refresh")) }))
		})
	}
}

func TestTheAnnotationsFollowTheRouteInEffect(t *testing.T) {
	t.Parallel()
	const usePrivateIP = AnnotationPrefix + "use-private-ip"
	c := NewCluster(t, WithNodes(0, 2))
	lb := c.AddForeign(Foreign{
		LoadBalancer:  simulator.LoadBalancer{Name: "a1b2c3", Network: c.Network, Labels: map[string]string{ServiceUIDLabel: "a1b2c3"}},
		Services:      []hcloud.LoadBalancerAddServiceOpts{Forwarding(80, 30080)},
		Servers:       c.Workers,
		PublicTargets: true,
	})
	s := c.NewStack()

	s.Declare(HandedOver(Inputs{"adopt": "a1b2c3", "deleteProtection": false}))
	s.Adopts(lb)
	assert.Subset(t, s.Output("serviceAnnotations"), Inputs{usePrivateIP: "false"})
	assert.Equal(t, "http://"+lb.PublicNet.IPv4.IP, s.Output("endpoint"))

	s.Declare(HandedOver(Inputs{"adopt": "a1b2c3", "deleteProtection": false, "privateTargets": true}))
	assert.Empty(t, s.Change("privateTargets: ", "the cloud controller", "interrupts traffic"), "the targets are the controller's")
	assert.Subset(t, s.Output("serviceAnnotations"), Inputs{usePrivateIP: "true"})
}

func TestEveryMemberOfACombinedPoolChangesItsRoute(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	s := c.NewStack()
	for _, step := range []struct {
		private  bool
		route    string
		warnings []string
	}{{false, "", nil}, {true, "private ", []string{"over the network, which interrupts traffic"}}} {
		s.DeclarePool(Inputs{"role": "combined", "privateTargets": step.private, "dnsZone": nil, "dnsTtl": nil})
		s.Change(step.warnings...)
		for _, member := range []string{CombinedName + "-fsn1", CombinedName + "-nbg1"} {
			assert.ElementsMatch(t, []string{step.route + DefaultSelector, step.route + WorkerSelector}, c.LoadBalancer(member).Routes())
			assert.Equal(t, []int{80, 443, 6443}, c.LoadBalancer(member).Ports())
		}
	}
	s.AssertOutputs(map[string]any{"endpoint": "https://example.com:6443", "privateIps": Inputs{"fsn1": "10.0.1.254", "nbg1": "10.0.1.253"}})
}
