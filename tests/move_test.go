package tests_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const anyAttach = "/load_balancers/*/actions/attach_to_network"

func TestEveryMoveEndsAttachedAsDeclaredWithAllTargets(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.0.1.0/24", "10.0.2.0/24"))
	server := fmt.Sprint(c.addStranger("extra", "10.0.1.50"))
	s := c.stack()
	declare := func(subnetID, pin any) {
		s.declare(inputs{"subnetId": subnetID, "privateIp": pin, "labelSelectors": []string{defaultSelector}, "serverIds": []string{server}})
	}
	declare(c.subnetID, nil)
	s.up()
	original := c.loadBalancer(apiName)

	for _, move := range []struct {
		name           string
		subnetID, pin  any
		address, route string
	}{
		{"a new pin", c.subnetID, "10.0.1.100", "10.0.1.100", "private "},
		{"a new subnet", c.subnet("10.0.2.0/24"), nil, "10.0.2.254", "private "},
		{"the subnet taken away", nil, nil, "", "public "},
		{"a subnet added", c.subnetID, nil, "10.0.1.254", "private "},
	} {
		declare(move.subnetID, move.pin)
		s.change("interrupts traffic")

		lb := c.loadBalancer(apiName)
		require.Equal(t, move.address, lb.privateIP(), move.name)
		assert.Equal(t, move.address, s.output("privateIp"), move.name)
		assert.ElementsMatch(t, []string{move.route + defaultSelector, move.route + server}, lb.targetRoutes(), move.name)
		assert.Equal(t, original.servers(), lb.servers(), move.name)
		assert.Equal(t, original.PublicNet, lb.PublicNet, move.name)
	}
	s.settled("--refresh")
}

func TestAFailedMoveGoesBackToTheOldAddress(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()

	// The pin is free when it is checked, and taken once the load balancer has been detached.
	var stranger int64
	c.Inject(simulator.Fault{Path: anyAttach, Before: func() { stranger = c.addStranger("intruder", "10.0.1.100") }})
	s.declare(inputs{"privateIp": "10.0.1.100"})
	s.failed(s.tryUp(), `"intruder"`, "back at 10.0.1.254")
	c.assertServesAPI("10.0.1.254")

	c.RemoveServer(stranger)
	s.up()
	c.assertServesAPI("10.0.1.100")
	s.settled()
}

func TestAFailedMoveGoesBackWithTheTargetsThatTheLastRunAdded(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	for _, server := range c.controlPlanes[:2] {
		s.declare(inputs{"serverIds": idTexts(server)})
		s.up()
	}
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes[1]), "privateIp": "10.0.1.100"})
	c.Inject(simulator.Fault{Path: anyAttach, Code: "invalid_input"})

	s.failed(s.tryUp(), "back at 10.0.1.254")
	assert.Equal(t, c.controlPlanes[1:2], c.loadBalancer(apiName).servers())

	c.Inject(simulator.Fault{Path: anyAttach, Code: "invalid_input", Times: 2})
	s.failed(s.tryUp(), "could not be undone")

	s.up()
	assert.Equal(t, "10.0.1.100", c.loadBalancer(apiName).privateIP())
	assert.Equal(t, c.controlPlanes[1:2], c.loadBalancer(apiName).servers())
}

func TestAFailedMoveDoesNotBringBackATargetThatIsGoneFromTheCloudAndTheProgram(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes[:2]...)})
	s.up()
	_, _, err := c.Client().LoadBalancer.RemoveServerTarget(t.Context(),
		&hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID}, &hcloud.Server{ID: c.controlPlanes[0]})
	require.NoError(t, err)
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes[1]), "privateIp": "10.0.1.100"})
	c.Inject(simulator.Fault{Path: anyAttach, Code: "invalid_input"})

	s.failed(s.tryUp(), "back at 10.0.1.254")
	assert.Equal(t, c.controlPlanes[1:2], c.loadBalancer(apiName).servers())
}

func TestThePublicInterfaceGoesOnAndOff(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()

	s.declare(inputs{"publicInterface": false})
	effects := c.effectsOf(func() { s.up() })
	require.Contains(t, effects, "disable_public_interface")
	assert.Greater(t, slices.Index(effects, "add_service"), slices.Index(effects, "disable_public_interface"),
		"a private load balancer never listens in public")

	s.declare(nil)
	assert.Equal(t, []string{"enable_public_interface"}, slices.Compact(s.change()))
	public := c.loadBalancer(apiName).PublicNet
	assert.True(t, public.Enabled)
	assert.Equal(t, "https://"+public.IPv4.IP+":6443", s.output("endpoint"))

	s.declare(inputs{"publicInterface": false})
	assert.Equal(t, []string{"disable_public_interface"}, slices.Compact(s.change("interrupts all traffic to the public addresses")))
	assert.False(t, c.loadBalancer(apiName).PublicNet.Enabled)
	assert.Equal(t, "https://10.0.1.254:6443", s.output("endpoint"))
	c.assertServesAPI("10.0.1.254")
}

// Hetzner keeps the public interface on while any target is public, even one that is about to go.
func TestGoingPrivateFromNoNetworkWhileTheSelectorChanges(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.addPool("a", 2)
	s := c.stack()
	s.declare(inputs{"subnetId": nil, "labelSelectors": []string{"pool=a"}})
	s.up()

	s.declare(inputs{"publicInterface": false})
	s.change("interrupts all traffic to the public addresses")

	c.assertServesAPI("10.0.1.254")
	assert.False(t, c.loadBalancer(apiName).PublicNet.Enabled)
}

func TestAReplacedLoadBalancerKeepsItsPrivateAddress(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	top := c.addStranger("leaving", "10.0.1.254")
	s := c.stack()
	declare := func(location string) {
		s.declareAll(resources{
			"api":  c.component(inputs{"location": location}),
			"node": c.bootingServer("node", "worker", "${api.privateIp} ${api.privateEndpoint}"),
		})
	}
	declare("fsn1")
	s.up()
	c.RemoveServer(top) // A new choice would now be another.
	first, servers := c.loadBalancer(apiName), c.Servers()
	node := servers[len(servers)-1].ID
	assertNodeStays := func() {
		t.Helper()
		now := c.Servers()
		assert.Equal(t, node, now[len(now)-1].ID, "a server that uses the private address is not replaced")
	}

	declare("nbg1")
	s.change(first.PublicNet.IPv4.IP, "will be lost", "interrupts traffic")
	second := c.loadBalancer(apiName)
	assert.Equal(t, "nbg1", second.Location.Name)
	assert.Equal(t, second.PublicNet.IPv4.IP, s.output("ipv4"))
	c.assertServesAPI("10.0.1.253")
	assertNodeStays()

	s.up("--replace", "**$"+loadBalancerType+"::api")
	assert.NotEqual(t, second.ID, c.loadBalancer(apiName).ID)
	c.assertServesAPI("10.0.1.253")
	assertNodeStays()
	s.settled()
}

// bootingServer declares a node of the cluster in the network.
func (c *cluster) bootingServer(name, role, userData string) sandbox.Resource {
	return sandbox.Resource{Type: "hcloud:index/server:Server", Properties: inputs{
		"name": name, "serverType": "cx23", "image": "debian-13", "location": "fsn1", "userData": userData,
		"labels":   inputs{"cluster": clusterName, "role": role},
		"networks": []inputs{{"networkId": c.network}},
	}, Options: inputs{
		"ignoreChanges": []string{"networks"}, // The hcloud provider shows a change there in every preview.
	}}
}
