// Package group_test proves each behaviour of NodeGroup through the engine. Its rules are tested in process.
package group_test

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

const (
	apiURL      = "https://10.0.1.254:6443"
	serverType  = "hcloud:index/server:Server"
	withPreview = "--skip-preview=false"
	anyServer   = "/servers/*"
	anyRemoval  = "/load_balancers/*/actions/remove_target"
	anyTarget   = "/load_balancers/*/actions/add_target"
)

// sick are the inputs of a version that never answers.
var sick = Inputs{"userData": "sick", "labels": Inputs{"cluster": ClusterName, "sick": "true"}}

// A fleet is a stack with a load balancer, "api", and a group behind it, "nodes".
type fleet struct {
	*Stack
	// These are added to the inputs of the load balancer and of the group.
	api, group Inputs
	nodes      []Inputs
	// options are the group's, and more are the program's other resources.
	options Inputs
	more    Resources
}

// newFleet has control planes called cp-1 and so on, and has not been deployed.
func newFleet(t *testing.T, size int, options ...SceneOption) *fleet {
	t.Helper()
	c, _ := NewNamedCluster(t, append(options, WithNodes(0, 0))...)
	for _, port := range []int{80, 443, 6443} {
		c.AddBackend(simulator.Backend{Selector: "sick", Port: port, Address: "127.0.0.1:1"})
	}
	return &fleet{Stack: c.NewStack(), api: Inputs{"defaultTargets": false}, group: Inputs{}, nodes: Nodes("cp", size)}
}

// servingFleet has been deployed, and all of its nodes are healthy.
func servingFleet(t *testing.T, size int, options ...SceneOption) *fleet {
	t.Helper()
	f := newFleet(t, size, options...)
	f.up()
	f.awaitHealthy(size)
	return f
}

func (f *fleet) declare() {
	f.T.Helper()
	all := Resources{
		"api":   f.Cluster.Component(f.api),
		"nodes": WithOptions(f.Cluster.NodeGroup(Inputs{"nodes": f.nodes}, f.group), f.options),
	}
	for name, resource := range f.more {
		all[name] = resource
	}
	outputs := Inputs{}
	for _, name := range []string{"serverIds", "ipv4s", "ipv6s", "privateIps"} {
		outputs[name] = "${nodes." + name + "}"
	}
	f.DeclareProgram(sandbox.Program{Resources: all, Outputs: outputs})
}

func (f *fleet) edit(changes Inputs) {
	f.T.Helper()
	f.group = Merged(f.group, changes)
	f.declare()
}

func (f *fleet) up(flags ...string) sandbox.Result {
	f.T.Helper()
	f.declare()
	return f.Up(flags...)
}

func (f *fleet) server(name string) schema.Server {
	f.T.Helper()
	servers := f.Cluster.Servers()
	i := slices.IndexFunc(servers, func(s schema.Server) bool { return s.Name == name })
	require.GreaterOrEqual(f.T, i, 0, "there is no server called %s", name)
	return servers[i]
}

func (f *fleet) serverIDs() (ids []int64) {
	for _, server := range f.Cluster.Servers() {
		ids = append(ids, server.ID)
	}
	return ids
}

// versions lists each server's name and user data.
func (f *fleet) versions() (versions []string) {
	for _, server := range f.Cluster.Servers() {
		versions = append(versions, server.Name+" "+f.Cluster.UserData(server.ID))
	}
	return slices.Sorted(slices.Values(versions))
}

// healthy counts the targets on the first port of the first load balancer.
func (f *fleet) healthy() int {
	lb := LoadBalancer{LoadBalancer: f.Cluster.LoadBalancers()[0]}
	return lb.HealthyOn(lb.Ports()[0])
}

func (f *fleet) awaitHealthy(count int) {
	f.T.Helper()
	require.Eventually(f.T, func() bool { return f.healthy() == count }, time.Minute, 20*time.Millisecond)
}

func (f *fleet) powerOff(name string) {
	f.T.Helper()
	server, _, err := f.Cluster.Client().Server.GetByName(f.T.Context(), name)
	require.NoError(f.T, err)
	_, _, err = f.Cluster.Client().Server.Poweroff(f.T.Context(), server)
	require.NoError(f.T, err)
}

// drainsDuring returns the nodes that were taken off a load balancer, in order, each with how many targets were healthy
// just afterwards.
func (f *fleet) drainsDuring(run func()) (drains []string) {
	f.T.Helper()
	names := map[string]string{}
	for _, server := range f.Cluster.Servers() {
		names[IDText(server.ID)] = server.Name
	}
	healthy := make(chan int, 100)
	f.Cluster.Inject(simulator.Fault{Method: http.MethodPost, Path: anyRemoval, Times: -1, After: func() { healthy <- f.healthy() }})
	before := len(f.Cluster.Writes())
	run()
	f.Cluster.ClearFaults()
	for _, write := range f.Cluster.Writes()[before:] {
		if id := removedServer.FindStringSubmatch(write.Path + write.Body); id != nil {
			drains = append(drains, fmt.Sprint(names[id[1]], " leaves ", <-healthy))
		}
	}
	return drains
}

var removedServer = regexp.MustCompile(`remove_target.*"id":(\d+)`)

// losingNothing asserts that no request fails while run runs.
func (f *fleet) losingNothing(run func(), urls ...string) {
	f.T.Helper()
	if len(urls) == 0 {
		urls = []string{apiURL}
	}
	for _, report := range f.Cluster.VisitDuring(run, urls...) {
		assert.Empty(f.T, report.Failures, report)
	}
}

func notesOf(result sandbox.Result) string { return strings.Join(result.Messages("info"), "\n") }
