package node_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

const apiURL = "https://10.0.1.254:6443"

// A fleet is a stack with an API load balancer and a chain of control planes, each with a NodeTarget.
type fleet struct {
	*Stack
	size int
	// These are added to the inputs of the load balancer, of every server and of every NodeTarget. only has more for one resource, by its name.
	api, server, node Inputs
	only              map[string]Inputs
	unchained         bool
}

func newFleet(t *testing.T, size int) *fleet {
	t.Helper()
	c, _ := NewNamedCluster(t, WithNodes(0, 0))
	return fleetIn(c, size)
}

func fleetIn(c *Cluster, size int) *fleet {
	// A short check makes fresh health come sooner.
	check := []Inputs{{"listenPort": 6443, "healthCheck": Inputs{"interval": 3, "retries": 2, "timeout": 3}}}
	return &fleet{
		Stack: c.NewStack(), size: size,
		api: Inputs{"defaultTargets": false, "services": check}, server: Inputs{"userData": "v1"}, node: Inputs{"drainTime": "3s"},
	}
}

func nodeTarget(in ...Inputs) sandbox.Resource {
	return sandbox.Resource{Type: "hcloudx:index:NodeTarget", Properties: Merged(Inputs{"loadBalancerId": "${api.loadBalancerId}"}, Merged(in...))}
}

func (f *fleet) resources() Resources {
	all := Resources{"api": f.Cluster.Component(f.api)}
	for i := 1; i <= f.size; i++ {
		name := fmt.Sprint("cp-", i)
		server := f.Cluster.BootingServer(name, "control-plane", "")
		server.Properties["labels"] = Inputs{"cluster": ClusterName, "node": name}
		maps.Copy(server.Properties, Merged(f.server, f.only[name]))
		maps.DeleteFunc(server.Properties, func(_ string, value any) bool { return value == nil })
		if i > 1 && !f.unchained {
			server = DependingOn(server, fmt.Sprint("cp-", i-1, "-target"))
		}
		all[name], all[name+"-target"] = server, nodeTarget(Inputs{"serverId": "${" + name + ".id}"}, f.node, f.only[name+"-target"])
	}
	return all
}

func (f *fleet) declare() { f.DeclareAll(f.resources()) }

func (f *fleet) up(flags ...string) sandbox.Result {
	f.T.Helper()
	f.declare()
	return f.Up(flags...)
}

func (f *fleet) tryUp(flags ...string) sandbox.Result {
	f.declare()
	return f.TryUp(flags...)
}

func (f *fleet) versions() (versions []string) {
	for _, server := range f.Cluster.Servers() {
		versions = append(versions, server.Labels["node"]+" "+f.Cluster.UserData(server.ID))
	}
	return slices.Sorted(slices.Values(versions))
}

func (f *fleet) serverID(name string) int64 {
	servers := f.Cluster.Servers()
	return servers[slices.IndexFunc(servers, func(s schema.Server) bool { return s.Labels["node"] == name })].ID
}

func (f *fleet) targets() []int64 { return f.Cluster.LoadBalancer(APIName).Servers() }

func healthyTargets(lb LoadBalancer) (healthy int) {
	for _, target := range lb.Targets {
		if len(target.HealthStatus) > 0 && target.HealthStatus[0].Status == "healthy" {
			healthy++
		}
	}
	return healthy
}

func (f *fleet) awaitHealthy(count int) {
	f.T.Helper()
	require.Eventually(f.T, func() bool { return healthyTargets(f.Cluster.LoadBalancer(APIName)) == count }, time.Minute, 20*time.Millisecond)
}

// silence makes the servers that match, now or later, refuse connections.
func (f *fleet) silence(selector string) {
	f.Cluster.AddBackend(simulator.Backend{Selector: selector, Port: 6443, Address: "127.0.0.1:1"})
}

func (f *fleet) revive(selector string) {
	f.Cluster.AddBackend(simulator.Backend{Selector: selector, Port: 6443})
}

// losingNothing asserts that no request fails while run runs.
func (f *fleet) losingNothing(run func()) {
	f.T.Helper()
	report := f.Cluster.VisitDuring(run, apiURL)[0]
	assert.Empty(f.T, report.Failures, report)
}

// losingNothingButOnCP1 is [fleet.losingNothing] for a run in which cp-1 gets a sick successor.
func (f *fleet) losingNothingButOnCP1(run func()) {
	f.T.Helper()
	assert.Empty(f.T, f.Cluster.FailuresButOn(`server "cp-1`, f.Cluster.VisitDuring(run, apiURL)[0]))
}

// withNodes adds a NodeTarget for each of some servers that exist already. Their names are prefix and a number.
func withNodes(all Resources, prefix, loadBalancerID string, servers ...int64) Resources {
	for i, id := range servers {
		all[fmt.Sprint(prefix, i)] = nodeTarget(Inputs{"loadBalancerId": loadBalancerID, "serverId": IDText(id), "drainTime": "0s"})
	}
	return all
}

// behindAPI is a program with a NodeTarget for each server, and no other target.
func behindAPI(c *Cluster, in Inputs, servers ...int64) Resources {
	return withNodes(Resources{"api": c.Component(Merged(in, Inputs{"defaultTargets": false}))}, "node-", "${api.loadBalancerId}", servers...)
}
