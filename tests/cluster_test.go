package tests_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	clusterName = "prod"
	apiName     = "prod-control-plane" // The default names in Hetzner.
	ingressName = "prod-ingress"

	// healthTimeout is the variable that shortens the wait of a component without waitForHealthy.
	healthTimeout = "HCLOUDX_HEALTH_TIMEOUT"

	// tokenProbe is how the component tells a read-only token. No load balancer has this ID.
	tokenProbe = "PUT /load_balancers/0"
)

// cluster is a simulated Hetzner project that holds one network, 10.0.0.0/8, and the nodes of "prod".
type cluster struct {
	*simulator.Cloud
	t     *testing.T
	token string

	network       int64
	subnetID      string  // Of the first subnet, which holds the nodes.
	controlPlanes []int64 // cp-1, cp-2 and so on, at the subnet's lowest addresses.
	workers       []int64 // worker-1 and so on.
}

// scene is what [newCluster] starts with. Its options change it.
type scene struct {
	subnets                []string
	routes                 []simulator.Route
	controlPlanes, workers int
	options                simulator.Options
}

type sceneOption func(*scene)

func withSubnets(cidrs ...string) sceneOption { return func(s *scene) { s.subnets = cidrs } }

func withRoutes(routes ...simulator.Route) sceneOption { return func(s *scene) { s.routes = routes } }

func withNodes(controlPlanes, workers int) sceneOption {
	return func(s *scene) { s.controlPlanes, s.workers = controlPlanes, workers }
}

func withSimulator(options simulator.Options) sceneOption {
	return func(s *scene) { s.options = options }
}

// newCluster starts a project. By default its subnet is 10.0.1.0/24, with three control planes in fsn1.
func newCluster(t *testing.T, options ...sceneOption) *cluster {
	t.Helper()
	s := scene{subnets: []string{"10.0.1.0/24"}, controlPlanes: 3}
	for _, apply := range options {
		apply(&s)
	}

	c := &cluster{Cloud: simulator.Start(s.options), t: t, token: simulator.Token}
	t.Cleanup(c.Close)
	if len(s.options.Tokens) > 0 {
		c.token = s.options.Tokens[0]
	}
	network := simulator.Network{Name: clusterName, IPRange: "10.0.0.0/8", Routes: s.routes}
	for _, cidr := range s.subnets {
		network.Subnets = append(network.Subnets, simulator.Subnet{IPRange: cidr})
	}
	c.network = c.AddNetwork(network)
	c.subnetID = c.subnet(s.subnets[0])
	for i := range s.controlPlanes {
		c.controlPlanes = append(c.controlPlanes, c.addNode(fmt.Sprint("cp-", i+1), "control-plane"))
	}
	for i := range s.workers {
		c.workers = append(c.workers, c.addNode(fmt.Sprint("worker-", i+1), "worker"))
	}
	return c
}

// subnet returns the ID of one of the network's subnets.
func (c *cluster) subnet(cidr string) string { return fmt.Sprintf("%d-%s", c.network, cidr) }

// addNode adds a server of the cluster at the network's lowest free address.
func (c *cluster) addNode(name, role string) int64 {
	return c.AddServer(simulator.Server{
		Name: name, Network: c.network, Labels: map[string]string{"cluster": clusterName, "role": role},
	})
}

// addStranger adds a server without labels that holds an address.
func (c *cluster) addStranger(name, ip string) int64 {
	return c.AddServer(simulator.Server{Name: name, Network: c.network, IP: ip})
}

// stack returns a new, empty stack whose environment selects this project.
func (c *cluster) stack() *stack {
	c.t.Helper()
	s := c.fixtureStack()
	require.NoError(c.t, s.UseKeyService())
	return s
}

// fixtureStack keeps its secrets under a passphrase, as the recorded states do.
func (c *cluster) fixtureStack() *stack {
	c.t.Helper()
	require.NoError(c.t, buildPlugin())
	s, err := sandbox.New(c.t.TempDir(), sandbox.Options{Bin: binDir, CLI: *chosenCLI, Env: sandbox.Project(c.Endpoint(), c.token)})
	require.NoError(c.t, err)
	c.t.Cleanup(s.Close)
	s.Setenv(healthTimeout, "1m")
	return &stack{Stack: s, t: c.t, cluster: c}
}

// component returns a ClusterLoadBalancer. Its clusterName and subnetId are this cluster's unless
// in gives others; nil leaves an input out.
func (c *cluster) component(in inputs) sandbox.Resource {
	properties := inputs{"clusterName": clusterName, "subnetId": c.subnetID}
	maps.Copy(properties, in)
	maps.DeleteFunc(properties, func(_ string, value any) bool { return value == nil })
	return sandbox.Resource{Type: sandbox.ComponentType, Properties: properties}
}

// loadBalancer returns the load balancer of that name in Hetzner, which must exist.
func (c *cluster) loadBalancer(name string) loadBalancer {
	c.t.Helper()
	all := c.LoadBalancers()
	i := slices.IndexFunc(all, func(lb schema.LoadBalancer) bool { return lb.Name == name })
	require.GreaterOrEqual(c.t, i, 0, "none of the %d load balancers is called %q", len(all), name)
	return loadBalancer{all[i]}
}

// writesDuring returns the writes attempted while f ran, each as "METHOD /path", without [tokenProbe].
func (c *cluster) writesDuring(f func()) []string {
	c.t.Helper()
	before := len(c.Writes())
	f()
	var writes []string
	for _, r := range c.Writes()[before:] {
		if write := r.Method + " " + r.Path; write != tokenProbe {
			writes = append(writes, write)
		}
	}
	return writes
}

// loadBalancer is what the API says about one.
type loadBalancer struct{ schema.LoadBalancer }

// privateIP is empty if the load balancer is in no network.
func (lb loadBalancer) privateIP() string {
	if len(lb.PrivateNet) == 0 {
		return ""
	}
	return lb.PrivateNet[0].IP
}

// ports returns the listen ports, sorted.
func (lb loadBalancer) ports() []int {
	var ports []int
	for _, service := range lb.Services {
		ports = append(ports, service.ListenPort)
	}
	slices.Sort(ports)
	return ports
}

// servers returns the IDs of the servers that are targets, directly or through a selector, sorted.
func (lb loadBalancer) servers() []int64 {
	var ids []int64
	for _, target := range lb.Targets {
		if target.Server != nil {
			ids = append(ids, target.Server.ID)
		}
		for _, match := range target.Targets {
			ids = append(ids, match.Server.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
