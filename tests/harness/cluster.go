package harness

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	ClusterName = "prod"
	APIName     = "prod-control-plane" // The default names in Hetzner.
	IngressName = "prod-ingress"
	// HealthTimeout is the variable that shortens the wait of a component without waitForHealthy.
	HealthTimeout = "HCLOUDX_HEALTH_TIMEOUT"
	// HealthPeriod is the variable that shortens the time for which health must last.
	HealthPeriod = "HCLOUDX_HEALTH_PERIOD"
	// TokenProbe is how the component tells a read-only token. No load balancer has this ID.
	TokenProbe = "PUT /load_balancers/0"
)

// Cluster is a simulated Hetzner project that holds one network, 10.0.0.0/8, and the nodes of "prod".
type Cluster struct {
	*simulator.Cloud
	T     *testing.T
	Token string

	Network       int64
	SubnetID      string  // Of the first subnet, which holds the nodes.
	ControlPlanes []int64 // cp-1, cp-2 and so on, at the subnet's lowest addresses.
	Workers       []int64 // worker-1 and so on.

	// healthPeriod is that of the cluster's stacks. It is empty for the real one.
	healthPeriod string
	hopeful      bool
}

// scene is what [NewCluster] starts with. Its options change it.
type scene struct {
	subnets                []string
	routes                 []simulator.Route
	controlPlanes, workers int
	options                simulator.Options
	hopeful, realPace      bool
}

type SceneOption func(*scene)

func WithSubnets(cidrs ...string) SceneOption { return func(s *scene) { s.subnets = cidrs } }

func WithRoutes(routes ...simulator.Route) SceneOption { return func(s *scene) { s.routes = routes } }

func WithNodes(controlPlanes, workers int) SceneOption {
	return func(s *scene) { s.controlPlanes, s.workers = controlPlanes, workers }
}

func WithSimulator(options simulator.Options) SceneOption {
	return func(s *scene) { s.options = options }
}

// WithRealPace leaves the checks their own interval, and the waits their whole period. Otherwise tests shorten both.
func WithRealPace() SceneOption { return func(s *scene) { s.realPace = true } }

// UnderBothReadings runs a test twice: with new targets unknown until they pass their check, and healthy until they fail it.
func UnderBothReadings(t *testing.T, test func(t *testing.T, reading SceneOption)) {
	t.Helper()
	for name, hopeful := range map[string]bool{"cautious health": false, "hopeful health": true} {
		if hopeful || !*allHopeful {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, func(s *scene) { s.hopeful = hopeful })
			})
		}
	}
}

// shortenChecks makes the simulator probe more often, and returns a period that outlasts the failure of such a check.
// Zero will do where nothing is probed and no health is hopeful, since a server's health then shows at once.
func (s *scene) shortenChecks() time.Duration {
	const mostRetries, slack = 3, 700 * time.Millisecond
	if s.options.ProbeInterval == 0 && !s.options.HopefulHealth {
		return 0
	}
	s.options.ProbeInterval = cmp.Or(s.options.ProbeInterval, QuickProbes)
	return mostRetries*s.options.ProbeInterval + slack
}

// NewCluster starts a project. By default its subnet is 10.0.1.0/24, with three control planes in fsn1.
func NewCluster(t *testing.T, options ...SceneOption) *Cluster {
	t.Helper()
	s := scene{subnets: []string{"10.0.1.0/24"}, controlPlanes: 3}
	for _, apply := range options {
		apply(&s)
	}

	s.options.HopefulHealth = s.hopeful || *allHopeful
	c := &Cluster{T: t, Token: simulator.Token, hopeful: s.options.HopefulHealth}
	if !s.realPace {
		c.healthPeriod = s.shortenChecks().String()
	}
	c.Cloud = simulator.Start(s.options)
	t.Cleanup(c.Close)
	if len(s.options.Tokens) > 0 {
		c.Token = s.options.Tokens[0]
	}
	network := simulator.Network{Name: ClusterName, IPRange: "10.0.0.0/8", Routes: s.routes}
	for _, cidr := range s.subnets {
		network.Subnets = append(network.Subnets, simulator.Subnet{IPRange: cidr})
	}
	c.Network = c.AddNetwork(network)
	c.SubnetID = c.Subnet(s.subnets[0])
	for i := range s.controlPlanes {
		c.ControlPlanes = append(c.ControlPlanes, c.AddNode(fmt.Sprint("cp-", i+1), "control-plane"))
	}
	for i := range s.workers {
		c.Workers = append(c.Workers, c.AddNode(fmt.Sprint("worker-", i+1), "worker"))
	}
	return c
}

// Subnet returns the ID of one of the network's subnets.
func (c *Cluster) Subnet(cidr string) string { return fmt.Sprintf("%d-%s", c.Network, cidr) }

// AddNode adds a server of the cluster at the network's lowest free address.
func (c *Cluster) AddNode(name, role string) int64 {
	return c.AddServer(simulator.Server{
		Name: name, Network: c.Network, Labels: map[string]string{"cluster": ClusterName, "role": role},
	})
}

// AddStranger adds a server without labels that holds an address.
func (c *Cluster) AddStranger(name, ip string) int64 {
	return c.AddServer(simulator.Server{Name: name, Network: c.Network, IP: ip})
}

// NewStack returns a new, empty stack whose environment selects this project.
func (c *Cluster) NewStack() *Stack {
	c.T.Helper()
	s := c.FixtureStack()
	require.NoError(c.T, s.UseKeyService())
	return s
}

// FixtureStack keeps its secrets under a passphrase, as the recorded states do.
func (c *Cluster) FixtureStack() *Stack {
	c.T.Helper()
	require.NoError(c.T, buildPlugin())
	options := sandbox.Options{Bin: binDir, CLI: *ChosenCLI, Plugin: *chosenPlugin, Env: sandbox.Project(c.Endpoint(), c.Token)}
	sandboxed, err := sandbox.New(c.T.TempDir(), options)
	require.NoError(c.T, err)
	c.T.Cleanup(sandboxed.Close)
	s := &Stack{Stack: sandboxed, T: c.T, Cluster: c}
	s.Setenv(HealthTimeout, "1m")
	s.Setenv(HealthPeriod, c.healthPeriod)
	s.failOnRaces()
	return s
}

// Component returns a ClusterLoadBalancer. Its clusterName and subnetId are this cluster's unless
// in gives others; nil leaves an input out.
func (c *Cluster) Component(in Inputs) sandbox.Resource {
	properties := Inputs{"clusterName": ClusterName, "subnetId": c.SubnetID}
	maps.Copy(properties, in)
	maps.DeleteFunc(properties, func(_ string, value any) bool { return value == nil })
	return sandbox.Resource{Type: sandbox.ComponentType, Properties: properties}
}

// LoadBalancer returns the load balancer of that name in Hetzner, which must exist.
func (c *Cluster) LoadBalancer(name string) LoadBalancer {
	c.T.Helper()
	all := c.LoadBalancers()
	i := slices.IndexFunc(all, func(lb schema.LoadBalancer) bool { return lb.Name == name })
	require.GreaterOrEqual(c.T, i, 0, "none of the %d load balancers is called %q", len(all), name)
	return LoadBalancer{all[i]}
}

// WritesDuring returns the writes attempted while f ran, each as "METHOD /path", without [TokenProbe].
func (c *Cluster) WritesDuring(f func()) []string {
	c.T.Helper()
	before := len(c.Writes())
	f()
	var writes []string
	for _, r := range c.Writes()[before:] {
		if write := r.Method + " " + r.Path; write != TokenProbe {
			writes = append(writes, write)
		}
	}
	return writes
}

// LoadBalancer is what the API says about one.
type LoadBalancer struct{ schema.LoadBalancer }

// AddPool adds servers to the network with the label pool=<name>, and returns their IDs.
func (c *Cluster) AddPool(name string, size int) []int64 {
	ids := make([]int64, size)
	for i := range ids {
		ids[i] = c.AddServer(simulator.Server{Name: fmt.Sprint(name, "-", i+1), Network: c.Network, Labels: map[string]string{"pool": name}})
	}
	return ids
}

const (
	CombinedName   = "prod-combined"
	WorkerSelector = "cluster=prod,role=worker"
)

const DefaultSelector = "cluster=prod,role=control-plane"

func (c *Cluster) SetHealthOf(status string, servers ...int64) {
	for _, server := range servers {
		c.SetHealth(server, 0, status, "")
	}
}

// AddHybridNetwork adds a network with the cloud subnet 10.1.1.0/24 and the vSwitch subnet 10.1.9.0/24.
func (c *Cluster) AddHybridNetwork() int64 {
	return c.AddNetwork(simulator.Network{Name: "hybrid", IPRange: "10.1.0.0/16", Subnets: []simulator.Subnet{
		{IPRange: "10.1.1.0/24"}, {IPRange: "10.1.9.0/24", Type: "vswitch"},
	}})
}

func (c *Cluster) AddWorkers(count int) {
	for range count {
		c.Workers = append(c.Workers, c.AddNode(fmt.Sprint("worker-", len(c.Workers)+1), "worker"))
	}
}
