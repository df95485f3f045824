package tests_test

import (
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// inNetwork gives the network in place of the subnet.
func inNetwork(network any, more ...inputs) inputs {
	return merged(inputs{"subnetId": nil, "network": network}, merged(more...))
}

func (c *cluster) addNodesAt(role string, addresses ...string) {
	for _, address := range addresses {
		c.AddServer(simulator.Server{
			Name: "at-" + address, Network: c.network, IP: address, Labels: map[string]string{"cluster": clusterName, "role": role},
		})
	}
}

func TestTheSubnetOfANetworkIsWhereMostTargetsAreAndIsDecidedOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.0.1.0/24", "10.0.2.0/24"), withNodes(1, 0))
	c.addNodesAt("control-plane", "10.0.2.1", "10.0.2.2")
	s := c.stack()
	s.declare(inNetwork(clusterName))
	s.up()
	assert.Equal(t, "10.0.2.254", c.loadBalancer(apiName).privateIP())

	c.addNodesAt("control-plane", "10.0.1.11", "10.0.1.12")
	s.settled()
	c.deleteAtConsole(c.loadBalancer(apiName))
	s.up("--refresh")
	assert.Equal(t, "10.0.2.254", c.loadBalancer(apiName).privateIP(), "of the successor")

	for _, same := range []inputs{{"subnetId": c.subnet("10.0.2.0/24")}, inNetwork(idText(c.network)), inNetwork(" PROD")} {
		s.declare(same)
		assert.Empty(t, c.writesDuring(func() { assertWarnings(t, s.up()) }), same)
		s.settled()
	}

	s.declare(inNetwork(clusterName, inputs{"privateIp": "10.0.1.200"}))
	s.change("privateIp: the load balancer is detached")
	assert.Equal(t, "10.0.1.200", c.loadBalancer(apiName).privateIP())

	c.addHybridNetwork() // Its other subnet is a vSwitch one.
	s.declare(inNetwork("hybrid", stoppingTraffic))
	s.change("is detached", "outside network")
	assert.Equal(t, "10.1.1.254", c.loadBalancer(apiName).privateIP())
}

func TestANetworkThatLeavesTheSubnetOpenIsRefusedWithTheChoices(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.0.1.0/24", "10.0.2.0/24"), withNodes(1, 0))
	c.addNodesAt("control-plane", "10.0.2.1")
	c.AddNetwork(simulator.Network{Name: "empty", IPRange: "10.2.0.0/16"})
	s := c.stack()

	for fragment, in := range map[string]inputs{
		`network: "prod" is given beside subnetId`: {"network": clusterName},
		`network: the project has no network with the name or ID "prd". Create it, or use one that it has (prod, empty)`: inNetwork("prd"),
		`network: network "empty" has no subnet`:                 inNetwork("empty"),
		"one of: " + c.subnetID + ", " + c.subnet("10.0.2.0/24"): inNetwork(clusterName),
	} {
		s.declare(in)
		s.refused(fragment)
	}

	s.declare(inNetwork(clusterName))
	c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/networks", Code: "unauthorized", Times: -1})
	unread := s.tryPreview()
	s.failed(unread, "rejects the token")
	assert.NotContains(t, unread.Output, "has no network")
}

func TestANetworkMayComeFromTheSameStack(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	s := c.stack()
	network := sandbox.Resource{Type: "hcloud:index/network:Network", Properties: inputs{"name": "own", "ipRange": "172.16.0.0/16"}}
	all := resources{"network": network, "api": c.component(inNetwork("${network.name}"))}
	s.declareAll(all)
	assert.Len(t, s.preview().StepsOf(attachmentType), 1)
	s.failed(s.tryUp(), `network "own" has no subnet`, "subnetId")
	assert.Empty(t, c.LoadBalancers())

	declare := func() {
		s.program(sandbox.Program{Variables: inputs{"networkId": lookedUpID("hcloud:getNetwork", "network")}, Resources: all})
	}
	all["subnet"], all["api"] = ownSubnet("${networkId}", "172.16.1.0/24"), dependingOn(all["api"], "subnet")
	declare()
	s.up("--skip-preview=false")
	assert.Equal(t, "172.16.1.254", c.loadBalancer(apiName).privateIP())
	s.settled()

	all["second"] = dependingOn(ownSubnet("${networkId}", "172.16.2.0/24"), "subnet")
	declare()
	assertNothingTakenOff(t, c.effectsOf(func() { s.up() }))
	all["web"] = c.component(inNetwork("${network.name}", inputs{"role": "ingress"}))
	declare()
	assert.Contains(t, warningsOf(s.preview()), "has several subnets", "which up will refuse")

	s.destroy()
	assert.Empty(t, c.LoadBalancers())
}

func TestANetworkServesAnAdoptionTheControllerAndAPool(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.0.1.0/24", "10.0.2.0/24"), withNodes(1, 0))
	c.addNodesAt("worker", "10.0.2.1", "10.0.2.2")
	c.addHybridNetwork()
	lb := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.network, IP: "10.0.2.77"}, // Not where its targets are.
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
		selectors:    []string{defaultSelector},
	})
	s := c.stack()
	pool := func(locations ...string) sandbox.Resource {
		return c.pool(inNetwork(clusterName, inputs{"name": "web", "locations": locations, "dnsZone": nil, "dnsTtl": nil}))
	}
	s.declareAll(resources{"api": c.component(inNetwork("hybrid", inputs{"adopt": "legacy"}))})
	s.refused("network: the load balancer to adopt is in subnet " + c.subnet("10.0.2.0/24"))
	s.declareAll(resources{"web": pool("fsn1", "ash")})
	s.refused("locations[1]: ash is in network zone us-east")

	s.declareAll(resources{
		"old": c.component(inNetwork(clusterName, inputs{"adopt": "legacy"})),
		"api": c.component(inNetwork(clusterName, handedOver(nil))),
		"web": dependingOn(pool("fsn1", "nbg1"), "api"),
	})
	assertNothingTakenOff(t, s.change())

	assert.Equal(t, lb.PrivateNet, c.loadBalancer("legacy").PrivateNet)
	assert.Subset(t, s.output("serviceAnnotations"), inputs{annotationPrefix + "private-ipv4": "10.0.2.253", annotationPrefix + "use-private-ip": "true"})
	assert.Equal(t, "10.0.2.252", c.loadBalancer("web-fsn1").privateIP())
	assert.Equal(t, "10.0.2.251", c.loadBalancer("web-nbg1").privateIP())
}
