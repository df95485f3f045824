package tests_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestTargetsChangeTheirRouteInBothDirectionsWithAWarning(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	s := c.stack()
	worker := idText(c.workers[0])
	declare := func(private any, options inputs) {
		in := inputs{"privateTargets": private, "labelSelectors": []string{defaultSelector}, "serverIds": []string{worker}}
		s.declareAll(resources{"api": withOptions(c.component(in), options)})
	}
	assertRoute := func(route string) {
		t.Helper()
		lb := c.loadBalancer(apiName)
		assert.ElementsMatch(t, []string{route + defaultSelector, route + worker}, lb.targetRoutes())
		assert.Equal(t, "10.0.1.254", lb.privateIP())
	}
	eachOnce := []string{"remove_target", "add_target", "remove_target", "add_target"}

	declare(false, nil)
	s.change()
	assertRoute("public ")

	for _, private := range []any{true, nil} {
		declare(private, inputs{"protect": true})
		s.refused("privateTargets: ", "the protect option forbids", "Set privateTargets to false")
	}

	declare(nil, nil)
	assert.ElementsMatch(t, eachOnce, s.change("privateTargets: ", "over the network, which interrupts traffic", "server "+worker))
	assertRoute("private ")
	s.upChangesNothing("--refresh")

	declare(false, nil)
	assert.ElementsMatch(t, eachOnce, s.change("privateTargets: ", "over their public addresses, which interrupts traffic"))
	assertRoute("public ")
	s.upChangesNothing("--refresh")
}

func TestAnAdoptedSelectorThatCannotReachItsServersHasTwoWaysToTheNetwork(t *testing.T) {
	t.Parallel()
	for name, steps := range map[string][]inputs{
		"privateTargets":             {{"privateTargets": true}},
		"removed and declared again": {{"labelSelectors": []string{"cluster=prod"}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withNodes(0, 0))
			c.AddServer(simulator.Server{
				Name: "cp-1", Network: c.network, NoPublicIP: true, Labels: map[string]string{"cluster": clusterName, "role": "control-plane"},
			})
			lb := c.addForeign(foreign{
				LoadBalancer:  simulator.LoadBalancer{Name: "legacy", Network: c.network},
				services:      []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
				selectors:     []string{defaultSelector},
				publicTargets: true,
			})
			s := c.stack()
			s.declare(inputs{"adopt": "legacy"})
			assert.Contains(t, s.adopts(lb), "get no traffic: cp-1. Set privateTargets to true")

			for _, step := range steps {
				s.declare(merged(inputs{"adopt": "legacy"}, step))
				s.up()
				s.settled()
			}

			assert.Equal(t, []string{"private " + defaultSelector}, c.loadBalancer("legacy").targetRoutes())
			assert.Empty(t, c.writesDuring(func() { assertWarnings(t, s.up("--refresh")) }))
		})
	}
}

func TestAdoptingIntoANetworkKeepsOrChangesTheRouteAsPrivateTargetsSays(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	for _, name := range []string{"kept", "moved"} {
		c.addForeign(foreign{
			LoadBalancer:  simulator.LoadBalancer{Name: name},
			services:      []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
			selectors:     []string{defaultSelector},
			publicTargets: true,
		})
	}
	s := c.stack()
	all := resources{"kept": c.component(inputs{"adopt": "kept", "privateTargets": false})}

	s.declareAll(all)
	assertNothingTakenOff(t, s.change("adopting attaches the load balancer to subnet "+c.subnetID))
	assert.Equal(t, []string{"public " + defaultSelector}, c.loadBalancer("kept").targetRoutes())
	assert.Equal(t, "10.0.1.254", c.loadBalancer("kept").privateIP())

	all["moved"] = c.component(inputs{"adopt": "moved", "privateTargets": true})
	s.declareAll(all)
	s.change("over the network, which interrupts traffic", defaultSelector)
	assert.Equal(t, []string{"private " + defaultSelector}, c.loadBalancer("moved").targetRoutes())
}

func TestTheAnnotationsFollowTheRouteInEffect(t *testing.T) {
	t.Parallel()
	const usePrivateIP = annotationPrefix + "use-private-ip"
	c := newCluster(t, withNodes(0, 2))
	lb := c.addForeign(foreign{
		LoadBalancer:  simulator.LoadBalancer{Name: "a1b2c3", Network: c.network, Labels: map[string]string{serviceUIDLabel: "a1b2c3"}},
		services:      []hcloud.LoadBalancerAddServiceOpts{forwarding(80, 30080)},
		servers:       c.workers,
		publicTargets: true,
	})
	s := c.stack()

	s.declare(handedOver(inputs{"adopt": "a1b2c3", "deleteProtection": false}))
	s.adopts(lb)
	assert.Subset(t, s.output("serviceAnnotations"), inputs{usePrivateIP: "false"})
	assert.Equal(t, "http://"+lb.PublicNet.IPv4.IP, s.output("endpoint"))

	s.declare(handedOver(inputs{"adopt": "a1b2c3", "deleteProtection": false, "privateTargets": true}))
	assert.Empty(t, s.change("privateTargets: ", "the cloud controller", "interrupts traffic"), "the targets are the controller's")
	assert.Subset(t, s.output("serviceAnnotations"), inputs{usePrivateIP: "true"})
}

func TestEveryMemberOfACombinedPoolChangesItsRoute(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	s := c.stack()
	for _, step := range []struct {
		private  bool
		route    string
		warnings []string
	}{{false, "public ", nil}, {true, "private ", []string{"over the network, which interrupts traffic"}}} {
		s.declarePool(inputs{"role": "combined", "privateTargets": step.private, "dnsZone": nil, "dnsTtl": nil})
		s.change(step.warnings...)
		for _, member := range []string{combinedName + "-fsn1", combinedName + "-nbg1"} {
			assert.ElementsMatch(t, []string{step.route + defaultSelector, step.route + workerSelector}, c.loadBalancer(member).targetRoutes())
			assert.Equal(t, []int{80, 443, 6443}, c.loadBalancer(member).ports())
		}
	}
	s.assertOutputs(map[string]any{"endpoint": "https://example.com:6443", "privateIps": inputs{"fsn1": "10.0.1.254", "nbg1": "10.0.1.253"}})
}
