package tests_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestTheAddressIsTheTopOfTheRealRange(t *testing.T) {
	t.Parallel()
	for subnet, want := range map[string]string{
		"10.0.1.0/25":  "10.0.1.126",
		"10.0.1.32/28": "10.0.1.46",
		"10.0.1.4/30":  "10.0.1.6",
		"10.0.0.0/8":   "10.255.255.254",
	} {
		t.Run(subnet, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withSubnets(subnet), withNodes(1, 0))
			s := c.stack()
			s.declare(nil)

			s.up()

			assert.Equal(t, want, c.loadBalancer(apiName).privateIP())
		})
	}
}

func TestTheAddressAvoidsEveryKindOfHolder(t *testing.T) {
	t.Parallel()
	c := newCrowdedCluster(t)
	s := c.stack()
	s.declare(nil)

	s.up()

	assert.Equal(t, "10.0.1.250", c.loadBalancer(apiName).privateIP())
	for _, write := range c.Writes() {
		assert.NotRegexp(t, `10\.0\.1\.25[1-4]`, write.Body, "a held address was tried")
	}
}

// newCrowdedCluster has a different kind of holder at each of 10.0.1.251 to 10.0.1.254.
func newCrowdedCluster(t *testing.T) *cluster {
	t.Helper()
	c := newCluster(t, withRoutes(simulator.Route{Destination: "10.9.0.0/24", Gateway: "10.0.1.251"}))
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: c.network, IP: "10.0.1.252"})
	c.AddServer(simulator.Server{Name: "bastion", Network: c.network, IP: "10.0.1.254", AliasIPs: []string{"10.0.1.253"}})
	return c
}

func TestTheAddressAvoidsExclusions(t *testing.T) {
	t.Parallel()
	for want, excluded := range map[string][]string{
		"10.0.1.100": {"10.0.1.101-10.0.1.254"},
		"10.0.1.127": {"10.0.1.128/25"},
		"10.0.1.238": {"10.0.1.239", "10.0.1.240/29", "10.0.1.245-10.0.2.9", "10.0.1.237"},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(inputs{"excludeIps": excluded})

			s.up()

			assert.Equal(t, want, c.loadBalancer(apiName).privateIP())
		})
	}
}

func TestAFullSubnetIsRefusedWithWhatFillsIt(t *testing.T) {
	t.Parallel()
	t.Run("members", func(t *testing.T) {
		t.Parallel()
		c := newCluster(t, withSubnets("10.0.1.4/30"), withNodes(1, 0))
		c.AddLoadBalancer(simulator.LoadBalancer{Name: "traefik", Network: c.network})
		s := c.stack()
		s.declare(nil)

		s.refused("subnetId", "10.0.1.4/30 is full", `server "cp-1"`, `load balancer "traefik"`)
	})
	t.Run("exclusions", func(t *testing.T) {
		t.Parallel()
		s := newCluster(t).stack()
		s.declare(inputs{"excludeIps": []string{"10.0.1.4-10.0.1.254"}})

		s.refused("10.0.1.0/24 is full", "excludeIps", "10.0.1.4-10.0.1.254")
	})
}

func TestAHeldPinIsRefusedWithItsHolderAndAFreeAddress(t *testing.T) {
	t.Parallel()
	for pin, holder := range map[string]string{
		"10.0.1.254": `server "bastion"`,
		"10.0.1.253": `an alias IP of server "bastion"`,
		"10.0.1.252": `load balancer "traefik"`,
		"10.0.1.251": "the gateway of the route to 10.9.0.0/24",
	} {
		t.Run(pin, func(t *testing.T) {
			t.Parallel()
			s := newCrowdedCluster(t).stack()
			s.declare(inputs{"privateIp": pin})

			s.refused("privateIp", pin+" is held by "+holder, "10.0.1.250")
		})
	}
}

func TestAPinIsHonouredAndRemovingItLeavesTheAddress(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"privateIp": "10.0.1.77"})
	s.up()
	assert.Equal(t, "10.0.1.77", c.loadBalancer(apiName).privateIP())

	s.declare(nil)

	assert.Empty(t, c.writesDuring(func() { s.up() }))
	assert.Equal(t, "10.0.1.77", s.output("privateIp"))
	s.settled()
}

func TestTheAddressStaysWhileServersComeAndGo(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	top := c.addStranger("autoscaled-1", "10.0.1.254")
	s := c.stack()
	s.declare(nil)
	s.up()

	c.RemoveServer(top)
	c.addStranger("autoscaled-2", "10.0.1.252")

	s.upChangesNothing()
	s.upChangesNothing("--refresh")
	assert.Equal(t, "10.0.1.253", s.output("privateIp"))
}

func TestRemovingOneLoadBalancerLeavesItsNeighbour(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	first, second := c.component(inputs{"name": "first"}), c.component(inputs{"name": "second"})
	s.declareAll(resources{"first": first})
	s.up()
	s.declareAll(resources{"first": first, "second": second})
	s.up()
	before := c.loadBalancer("second")
	assert.Equal(t, "10.0.1.253", before.privateIP())

	s.declareAll(resources{"second": second})
	up := s.up()

	for _, step := range up.Changes() {
		assert.Regexp(t, `^delete \S+ first`, step.String())
	}
	assert.Len(t, c.LoadBalancers(), 1)
	assert.Equal(t, before, c.loadBalancer("second"))
	s.settled()
}

func TestIngressLeavesTheTopAddressToTheAPI(t *testing.T) {
	t.Parallel()
	for _, order := range [][]string{{"ingress", "control-plane"}, {"control-plane", "ingress"}} {
		t.Run(fmt.Sprint(order[0], " first"), func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withNodes(1, 1))
			for _, role := range order {
				s := c.stack()
				s.declare(inputs{"role": role})
				s.up()
			}

			assert.Equal(t, "10.0.1.254", c.loadBalancer(apiName).privateIP())
			assert.Equal(t, "10.0.1.253", c.loadBalancer(ingressName).privateIP())
		})
	}
}

func TestIngressTakesTheTopAddressWhenNoOtherIsLeft(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.0.1.4/30"), withNodes(0, 1))
	s := c.stack()
	s.declare(inputs{"role": "ingress"})

	s.up()

	assert.Equal(t, "10.0.1.6", c.loadBalancer(ingressName).privateIP())
}
