// Package plantest makes and checks a component's plan in process, against a simulator in memory. It starts no engine,
// so it suits the variants of a refusal, a warning or a plan. What the engine does with a plan is tested under tests/.
package plantest

import (
	"fmt"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloudtest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// The names and selectors that a component gets by default.
const (
	APIName         = "prod-control-plane"
	DefaultSelector = "cluster=prod,role=control-plane"
	WorkerSelector  = "cluster=prod,role=worker"
)

// A Cluster is a project with the nodes of the cluster "prod", and a stack with one component.
type Cluster struct {
	*cloudtest.Cloud
	T *testing.T
	// SubnetID is that of the first subnet, which holds the nodes.
	SubnetID string
	// ControlPlanes are called cp-1, cp-2 and so on, and Workers worker-1 and so on.
	ControlPlanes, Workers []int64
	// Stack is what each request starts from. A test sets its options, and [Cluster.Deploy] its record and state.
	Stack plan.Request
}

// NewCluster returns a project with nodes in fsn1. Given subnets, its network is 10.0.0.0/8 and has only those.
func NewCluster(t *testing.T, controlPlanes, workers int, subnets ...string) *Cluster {
	t.Helper()
	c := &Cluster{Cloud: cloudtest.New(t, simulator.Options{}), T: t, Stack: plan.Request{URNs: URNs("api")}}
	c.SubnetID = c.Subnet("10.0.1.0/24")
	if len(subnets) > 0 {
		_, err := c.Client().Network.Delete(t.Context(), &hcloud.Network{ID: c.Network})
		require.NoError(t, err)
		network := simulator.Network{Name: "prod", IPRange: "10.0.0.0/8"}
		for _, cidr := range subnets {
			network.Subnets = append(network.Subnets, simulator.Subnet{IPRange: cidr})
		}
		c.Network = c.AddNetwork(network)
		c.SubnetID = c.Subnet(subnets[0])
	}
	for i := range controlPlanes {
		c.ControlPlanes = append(c.ControlPlanes, c.AddNode(fmt.Sprint("cp-", i+1), "control-plane", ""))
	}
	c.AddWorkers(workers)
	return c
}

// Subnet returns the ID of one of the network's subnets.
func (c *Cluster) Subnet(cidr string) string { return fmt.Sprintf("%d-%s", c.Network, cidr) }

// AddNode adds a server of the cluster. An empty ip stands for the network's lowest free address.
func (c *Cluster) AddNode(name, role, ip string) int64 {
	labels := map[string]string{"cluster": "prod", "role": role}
	return c.AddServer(simulator.Server{Name: name, Network: c.Network, IP: ip, Labels: labels})
}

// AddWorkers adds to Workers.
func (c *Cluster) AddWorkers(count int) {
	for range count {
		c.Workers = append(c.Workers, c.AddNode(fmt.Sprint("worker-", len(c.Workers)+1), "worker", ""))
	}
}

// AddHybridNetwork adds the network "hybrid", with the cloud subnet 10.1.1.0/24 and the vSwitch subnet 10.1.9.0/24.
func (c *Cluster) AddHybridNetwork() int64 {
	return c.AddNetwork(simulator.Network{Name: "hybrid", IPRange: "10.1.0.0/16", Subnets: []simulator.Subnet{
		{IPRange: "10.1.1.0/24"}, {IPRange: "10.1.9.0/24", Type: "vswitch"},
	}})
}

// AddRecord adds a record set that is no component's.
func (c *Cluster) AddRecord(zone int64, name string, kind hcloud.ZoneRRSetType, value string) {
	c.T.Helper()
	set := hcloud.ZoneRRSetCreateOpts{Name: name, Type: kind, Records: []hcloud.ZoneRRSetRecord{{Value: value}}}
	_, _, err := c.Client().Zone.CreateRRSet(c.T.Context(), &hcloud.Zone{ID: zone}, set)
	require.NoError(c.T, err)
}

// Must fails the test if an action of the simulator's client was refused.
func (c *Cluster) Must(_ *hcloud.Action, _ *hcloud.Response, err error) {
	c.T.Helper()
	require.NoError(c.T, err)
}
