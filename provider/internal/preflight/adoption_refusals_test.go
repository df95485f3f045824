package preflight_test

import (
	"testing"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAdoptionRefusesWhatWouldInterruptTraffic(t *testing.T) {
	c := plantest.NewCluster(t, 3, 0, "10.0.1.0/24", "10.0.2.0/24")
	c.AddHybridNetwork()
	lb := c.AddLoadBalancer(simulator.LoadBalancer{Name: "legacy", Network: c.Network, IP: "10.0.2.77"})
	c.AddServices(lb, 6443)
	c.AddTarget(lb, plantest.Selector(plantest.DefaultSelector))
	itsSubnet := c.Subnet("10.0.2.0/24")

	c.AssertRefused(inputs{"adopt": "legcy"}, `no load balancer with the name or ID "legcy"`, "legacy")
	c.AssertRefused(inputs{"adopt": "legacy"}, "is in subnet "+itsSubnet, "remove this input")
	c.AssertRefused(inputs{"adopt": "legacy", "subnetId": nil, "network": "hybrid"},
		"network: the load balancer to adopt is in subnet "+itsSubnet)
	c.AssertRefused(inputs{"adopt": "legacy", "subnetId": itsSubnet, "privateIp": "10.0.2.78", "location": "nbg1"},
		"at 10.0.2.77, not 10.0.2.78", "has fsn1, not nbg1")
}
