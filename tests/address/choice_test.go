package address_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestTheAddressIsTheTopOfTheRealRange(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.0.1.32/28"), WithNodes(1, 0))
	s := c.NewStack()
	s.Declare(nil)

	s.Up()

	assert.Equal(t, "10.0.1.46", c.LoadBalancer(APIName).PrivateIP())
}

func TestTheAddressAvoidsEveryKindOfHolder(t *testing.T) {
	t.Parallel()
	c := newCrowdedCluster(t)
	s := c.NewStack()
	s.Declare(nil)

	s.Up()

	assert.Equal(t, "10.0.1.250", c.LoadBalancer(APIName).PrivateIP())
	for _, write := range c.Writes() {
		assert.NotRegexp(t, `10\.0\.1\.25[1-4]`, write.Body, "a held address was tried")
	}
}

// newCrowdedCluster has a different kind of holder at each of 10.0.1.251 to 10.0.1.254.
func newCrowdedCluster(t *testing.T) *Cluster {
	t.Helper()
	c := NewCluster(t, WithRoutes(simulator.Route{Destination: "10.9.0.0/24", Gateway: "10.0.1.251"}))
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: c.Network, IP: "10.0.1.252"})
	c.AddServer(simulator.Server{Name: "bastion", Network: c.Network, IP: "10.0.1.254", AliasIPs: []string{"10.0.1.253"}})
	return c
}

func TestTheAddressAvoidsExclusions(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"excludeIps": []string{"10.0.1.239", "10.0.1.240/29", "10.0.1.245-10.0.2.9", "10.0.1.237"}})

	s.Up()

	assert.Equal(t, "10.0.1.238", c.LoadBalancer(APIName).PrivateIP())
}

func TestAFullSubnetIsRefusedWithWhatFillsIt(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.0.1.4/30"), WithNodes(1, 0))
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: c.Network})
	s := c.NewStack()
	s.Declare(nil)

	s.AssertRefused("subnetId", "10.0.1.4/30 is full", `server "cp-1"`, `load balancer "traefik"`)
}

func TestAHeldPinIsRefusedWithItsHolderAndAFreeAddress(t *testing.T) {
	t.Parallel()
	s := newCrowdedCluster(t).NewStack()
	s.Declare(Inputs{"privateIp": "10.0.1.254"})

	s.AssertRefused("privateIp", `10.0.1.254 is held by server "bastion"`, "10.0.1.250")
}

func TestAPinIsHonouredAndRemovingItLeavesTheAddress(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"privateIp": "10.0.1.77"})
	s.Up()
	assert.Equal(t, "10.0.1.77", c.LoadBalancer(APIName).PrivateIP())

	s.Declare(nil)

	assert.Empty(t, c.WritesDuring(func() { s.Up() }))
	assert.Equal(t, "10.0.1.77", s.Output("privateIp"))
	s.AssertSettled()
}

func TestTheAddressStaysWhileServersComeAndGo(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	top := c.AddStranger("autoscaled-1", "10.0.1.254")
	s := c.NewStack()
	s.Declare(nil)
	s.Up()

	c.RemoveServer(top)
	c.AddStranger("autoscaled-2", "10.0.1.252")

	s.UpChangesNothing()
	s.UpChangesNothing("--refresh")
	assert.Equal(t, "10.0.1.253", s.Output("privateIp"))
}

func TestRemovingOneLoadBalancerLeavesItsNeighbour(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	first, second := c.Component(Inputs{"name": "first"}), c.Component(Inputs{"name": "second"})
	s.DeclareAll(Resources{"first": first})
	s.Up()
	s.DeclareAll(Resources{"first": first, "second": second})
	s.Up()
	before := c.LoadBalancer("second")
	assert.Equal(t, "10.0.1.253", before.PrivateIP())

	s.DeclareAll(Resources{"second": second})
	up := s.Up()

	for _, step := range up.Changes() {
		assert.Regexp(t, `^delete \S+ first`, step.String())
	}
	assert.Len(t, c.LoadBalancers(), 1)
	assert.Equal(t, before, c.LoadBalancer("second"))
	s.AssertSettled()
}

func TestIngressLeavesTheTopAddressToTheAPI(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{{"ingress", "control-plane"}, {"control-plane", "ingress"}} {
		t.Run(fmt.Sprint(order[0], " first"), func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(1, 1))
			for _, role := range order {
				s := c.NewStack()
				s.Declare(Inputs{"role": role})
				s.Up()
			}

			assert.Equal(t, "10.0.1.254", c.LoadBalancer(APIName).PrivateIP())
			assert.Equal(t, "10.0.1.253", c.LoadBalancer(IngressName).PrivateIP())
		})
	}
}
