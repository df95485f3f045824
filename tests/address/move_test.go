package address_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestEveryMoveEndsAttachedAsDeclaredWithAllTargets(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.0.1.0/24", "10.0.2.0/24"))
	server := fmt.Sprint(c.AddStranger("extra", "10.0.1.50"))
	s := c.NewStack()
	declare := func(subnetID, pin any) {
		s.Declare(Inputs{"subnetId": subnetID, "privateIp": pin, "labelSelectors": []string{DefaultSelector}, "serverIds": []string{server}})
	}
	declare(c.SubnetID, nil)
	s.Up()
	original := c.LoadBalancer(APIName)

	for _, move := range []struct {
		name           string
		subnetID, pin  any
		address, route string
	}{
		{"a new pin", c.SubnetID, "10.0.1.100", "10.0.1.100", "private "},
		{"a new subnet", c.Subnet("10.0.2.0/24"), nil, "10.0.2.254", "private "},
		{"the subnet taken away", nil, nil, "", ""},
		{"a subnet added", c.SubnetID, nil, "10.0.1.254", "private "},
	} {
		declare(move.subnetID, move.pin)
		s.Change("interrupts traffic")

		lb := c.LoadBalancer(APIName)
		require.Equal(t, move.address, lb.PrivateIP(), move.name)
		assert.Equal(t, move.address, s.Output("privateIp"), move.name)
		assert.ElementsMatch(t, []string{move.route + DefaultSelector, move.route + server}, lb.Routes(), move.name)
		assert.Equal(t, original.Servers(), lb.Servers(), move.name)
		assert.Equal(t, original.PublicNet, lb.PublicNet, move.name)
	}
	s.AssertSettled("--refresh")
}

func TestAFailedMoveGoesBackToTheOldAddress(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()

	// The pin is free when it is checked, and taken once the load balancer has been detached.
	var stranger int64
	c.Inject(simulator.Fault{Path: AnyAttach, Before: func() { stranger = c.AddStranger("intruder", "10.0.1.100") }})
	s.Declare(Inputs{"privateIp": "10.0.1.100"})
	s.AssertFailed(s.TryUp(), `"intruder"`, "back at 10.0.1.254")
	c.AssertServesAPI("10.0.1.254")

	c.RemoveServer(stranger)
	s.Up()
	c.AssertServesAPI("10.0.1.100")
	s.AssertSettled()
}

func TestAFailedMoveGoesBackWithTheTargetsThatTheLastRunAdded(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	for _, server := range c.ControlPlanes[:2] {
		s.Declare(Inputs{"serverIds": IDTexts(server)})
		s.Up()
	}
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes[1]), "privateIp": "10.0.1.100"})
	c.Inject(simulator.Fault{Path: AnyAttach, Code: "invalid_input"})

	s.AssertFailed(s.TryUp(), "back at 10.0.1.254")
	assert.Equal(t, c.ControlPlanes[1:2], c.LoadBalancer(APIName).Servers())

	c.Inject(simulator.Fault{Path: AnyAttach, Code: "invalid_input", Times: 2})
	s.AssertFailed(s.TryUp(), "could not be undone")

	s.Up()
	assert.Equal(t, "10.0.1.100", c.LoadBalancer(APIName).PrivateIP())
	assert.Equal(t, c.ControlPlanes[1:2], c.LoadBalancer(APIName).Servers())
}

func TestAFailedMoveDoesNotBringBackATargetThatIsGoneFromTheCloudAndTheProgram(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes[:2]...)})
	s.Up()
	_, _, err := c.Client().LoadBalancer.RemoveServerTarget(t.Context(),
		&hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID}, &hcloud.Server{ID: c.ControlPlanes[0]})
	require.NoError(t, err)
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes[1]), "privateIp": "10.0.1.100"})
	c.Inject(simulator.Fault{Path: AnyAttach, Code: "invalid_input"})

	s.AssertFailed(s.TryUp(), "back at 10.0.1.254")
	assert.Equal(t, c.ControlPlanes[1:2], c.LoadBalancer(APIName).Servers())
}

func TestThePublicInterfaceGoesOnAndOff(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()

	s.Declare(Inputs{"publicInterface": false})
	effects := c.EffectsOf(func() { s.Up() })
	require.Contains(t, effects, "disable_public_interface")
	assert.Greater(t, slices.Index(effects, "add_service"), slices.Index(effects, "disable_public_interface"),
		"a private load balancer never listens in public")

	s.Declare(nil)
	assert.Equal(t, []string{"enable_public_interface"}, slices.Compact(s.Change()))
	public := c.LoadBalancer(APIName).PublicNet
	assert.True(t, public.Enabled)
	assert.Equal(t, "https://"+public.IPv4.IP+":6443", s.Output("endpoint"))

	s.Declare(Inputs{"publicInterface": false})
	assert.Equal(t, []string{"disable_public_interface"}, slices.Compact(s.Change("interrupts all traffic to the public addresses")))
	assert.False(t, c.LoadBalancer(APIName).PublicNet.Enabled)
	assert.Equal(t, "https://10.0.1.254:6443", s.Output("endpoint"))
	c.AssertServesAPI("10.0.1.254")
}

// Hetzner keeps the public interface on while any target is public, even one that is about to go.
func TestGoingPrivateFromNoNetworkWhileTheSelectorChanges(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddPool("a", 2)
	s := c.NewStack()
	s.Declare(Inputs{"subnetId": nil, "labelSelectors": []string{"pool=a"}})
	s.Up()

	s.Declare(Inputs{"publicInterface": false})
	s.Change("interrupts all traffic to the public addresses")

	c.AssertServesAPI("10.0.1.254")
	assert.False(t, c.LoadBalancer(APIName).PublicNet.Enabled)
}

func TestAReplacedLoadBalancerKeepsItsPrivateAddress(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	top := c.AddStranger("leaving", "10.0.1.254")
	s := c.NewStack()
	declare := func(location string) {
		s.DeclareAll(Resources{
			"api":  c.Component(Inputs{"location": location}),
			"node": c.BootingServer("node", "worker", "${api.privateIp} ${api.privateEndpoint}"),
		})
	}
	declare("fsn1")
	s.Up()
	c.RemoveServer(top) // A new choice would now be another.
	first, servers := c.LoadBalancer(APIName), c.Servers()
	node := servers[len(servers)-1].ID
	assertNodeStays := func() {
		t.Helper()
		now := c.Servers()
		assert.Equal(t, node, now[len(now)-1].ID, "a server that uses the private address is not replaced")
	}

	declare("nbg1")
	s.Change(first.PublicNet.IPv4.IP, "will be lost", "interrupts traffic")
	second := c.LoadBalancer(APIName)
	assert.Equal(t, "nbg1", second.Location.Name)
	assert.Equal(t, second.PublicNet.IPv4.IP, s.Output("ipv4"))
	c.AssertServesAPI("10.0.1.253")
	assertNodeStays()

	s.Up("--replace", "**$"+LoadBalancerType+"::api")
	assert.NotEqual(t, second.ID, c.LoadBalancer(APIName).ID)
	c.AssertServesAPI("10.0.1.253")
	assertNodeStays()
	s.AssertSettled()
}
