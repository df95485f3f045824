package address_test

import (
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func addNodesAt(c *Cluster, role string, addresses ...string) {
	for _, address := range addresses {
		c.AddServer(simulator.Server{
			Name: "at-" + address, Network: c.Network, IP: address, Labels: map[string]string{"cluster": ClusterName, "role": role},
		})
	}
}

func TestTheSubnetOfANetworkIsWhereMostTargetsAreAndIsDecidedOnce(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.0.1.0/24", "10.0.2.0/24"), WithNodes(1, 0))
	addNodesAt(c, "control-plane", "10.0.2.1", "10.0.2.2")
	s := c.NewStack()
	s.Declare(InNetwork(ClusterName))
	s.Up()
	assert.Equal(t, "10.0.2.254", c.LoadBalancer(APIName).PrivateIP())

	addNodesAt(c, "control-plane", "10.0.1.11", "10.0.1.12")
	s.AssertSettled()
	c.DeleteAtConsole(c.LoadBalancer(APIName))
	s.Up("--refresh")
	assert.Equal(t, "10.0.2.254", c.LoadBalancer(APIName).PrivateIP(), "of the successor")

	for _, same := range []Inputs{{"subnetId": c.Subnet("10.0.2.0/24")}, InNetwork(IDText(c.Network)), InNetwork(" PROD")} {
		s.Declare(same)
		assert.Empty(t, c.WritesDuring(func() { AssertWarnings(t, s.Up()) }), same)
		s.AssertSettled()
	}

	s.Declare(InNetwork(ClusterName, Inputs{"privateIp": "10.0.1.200"}))
	s.Change("privateIp: the load balancer is detached")
	assert.Equal(t, "10.0.1.200", c.LoadBalancer(APIName).PrivateIP())

	c.AddHybridNetwork() // Its other subnet is a vSwitch one.
	s.Declare(InNetwork("hybrid", StoppingTraffic))
	s.Change("is detached", "outside network")
	assert.Equal(t, "10.1.1.254", c.LoadBalancer(APIName).PrivateIP())
}

func TestANetworkThatLeavesTheSubnetOpenIsRefusedWithTheChoices(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.0.1.0/24", "10.0.2.0/24"), WithNodes(1, 0))
	addNodesAt(c, "control-plane", "10.0.2.1")
	s := c.NewStack()
	s.Declare(InNetwork(ClusterName))
	s.AssertRefused("one of: " + c.SubnetID + ", " + c.Subnet("10.0.2.0/24"))

	c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/networks", Code: "unauthorized", Times: -1})
	unread := s.TryPreview()
	s.AssertFailed(unread, "rejects the token")
	assert.NotContains(t, unread.Output, "has no network")
}

func TestANetworkMayComeFromTheSameStack(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	s := c.NewStack()
	network := sandbox.Resource{Type: "hcloud:index/network:Network", Properties: Inputs{"name": "own", "ipRange": "172.16.0.0/16"}}
	all := Resources{"network": network, "api": c.Component(InNetwork("${network.name}"))}
	s.DeclareAll(all)
	assert.Len(t, s.Preview().StepsOf(AttachmentType), 1)
	s.AssertFailed(s.TryUp(), `network "own" has no subnet`, "subnetId")
	assert.Empty(t, c.LoadBalancers())

	declare := func() {
		s.DeclareProgram(sandbox.Program{Variables: Inputs{"networkId": LookedUpID("hcloud:getNetwork", "network")}, Resources: all})
	}
	all["subnet"], all["api"] = OwnSubnet("${networkId}", "172.16.1.0/24"), DependingOn(all["api"], "subnet")
	declare()
	s.Up("--skip-preview=false")
	assert.Equal(t, "172.16.1.254", c.LoadBalancer(APIName).PrivateIP())
	s.AssertSettled()

	all["second"] = DependingOn(OwnSubnet("${networkId}", "172.16.2.0/24"), "subnet")
	declare()
	AssertNothingTakenOff(t, c.EffectsOf(func() { s.Up() }))
	all["web"] = c.Component(InNetwork("${network.name}", Inputs{"role": "ingress"}))
	declare()
	assert.Contains(t, WarningsOf(s.Preview()), "has several subnets", "which up will refuse")

	s.Destroy()
	assert.Empty(t, c.LoadBalancers())
}

func TestANetworkServesAnAdoptionTheControllerAndAPool(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.0.1.0/24", "10.0.2.0/24"), WithNodes(1, 0))
	addNodesAt(c, "worker", "10.0.2.1", "10.0.2.2")
	lb := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.Network, IP: "10.0.2.77"}, // Not where its targets are.
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
		Selectors:    []string{DefaultSelector},
	})
	s := c.NewStack()
	pool := func(locations ...string) sandbox.Resource {
		return c.Pool(InNetwork(ClusterName, Inputs{"name": "web", "locations": locations, "dnsZone": nil, "dnsTtl": nil}))
	}

	s.DeclareAll(Resources{
		"old": c.Component(InNetwork(ClusterName, Inputs{"adopt": "legacy"})),
		"api": c.Component(InNetwork(ClusterName, HandedOver(nil))),
		"web": DependingOn(pool("fsn1", "nbg1"), "api"),
	})
	AssertNothingTakenOff(t, s.Change())

	assert.Equal(t, lb.PrivateNet, c.LoadBalancer("legacy").PrivateNet)
	assert.Subset(t, s.Output("serviceAnnotations"), Inputs{AnnotationPrefix + "private-ipv4": "10.0.2.253", AnnotationPrefix + "use-private-ip": "true"})
	assert.Equal(t, "10.0.2.252", c.LoadBalancer("web-fsn1").PrivateIP())
	assert.Equal(t, "10.0.2.251", c.LoadBalancer("web-nbg1").PrivateIP())
}
