//go:build kubernetes

package kubernetes

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	checkout    = "../.."
	clusterName = "prod"
	subnet      = "10.0.1.0/24"
	apiPort     = 6443

	patience = 2 * time.Minute
	pause    = 100 * time.Millisecond

	// Each probe is a TLS handshake, so quicker ones would starve the API servers.
	probeInterval = 500 * time.Millisecond
)

var hopeful = flag.Bool("hopeful", false, "report new targets as healthy until their check fails; only for -run Majority")

type inputs = map[string]any

func TestMain(m *testing.M) {
	if err := sandbox.BuildPlugin(context.Background(), checkout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

// cluster is a simulated Hetzner project with a network, the proxy into it, and a stack.
type cluster struct {
	*simulator.Cloud
	t        *testing.T
	stack    *sandbox.Stack
	network  int64
	proxyURL string
}

func newCluster(t *testing.T) *cluster {
	t.Helper()
	c := &cluster{t: t, Cloud: simulator.Start(simulator.Options{ProbeInterval: probeInterval, HopefulHealth: *hopeful})}
	t.Cleanup(c.Close)
	c.network = c.AddNetwork(simulator.Network{Name: clusterName, IPRange: "10.0.0.0/16", Subnets: []simulator.Subnet{{IPRange: subnet}}})

	proxy := httptest.NewServer(c.Proxy())
	t.Cleanup(proxy.Close)
	c.proxyURL = proxy.URL

	var err error
	c.stack, err = sandbox.New(t.TempDir(), sandbox.Options{Bin: checkout + "/bin", Env: sandbox.Project(c.Endpoint(), simulator.Token)})
	require.NoError(t, err)
	t.Cleanup(c.stack.Close)
	return c
}

func (c *cluster) subnetID() string { return fmt.Sprint(c.network, "-", subnet) }

// outputs are those of a deployed component.
type outputs struct {
	endpoint, privateEndpoint, ipv4 string
	certSans                        []string
}

// deploy makes a control plane load balancer of each name, and returns the outputs of the one called "api".
func (c *cluster) deploy(components map[string]inputs) outputs {
	c.t.Helper()
	return c.up(c.loadBalancers(components))
}

// loadBalancers is the program of deploy.
func (c *cluster) loadBalancers(components map[string]inputs) sandbox.Program {
	program := sandbox.Program{Resources: map[string]sandbox.Resource{}, Outputs: inputs{}}
	for name, in := range components {
		properties := inputs{"name": name, "clusterName": clusterName, "subnetId": c.subnetID(), "location": "fsn1"}
		maps.Copy(properties, in)
		program.Resources[name] = sandbox.Resource{Type: sandbox.ComponentType, Properties: properties}
	}
	for _, name := range []string{"endpoint", "privateEndpoint", "ipv4", "certSans"} {
		program.Outputs[name] = "${api." + name + "}"
	}
	return program
}

// up runs a program that came from loadBalancers.
func (c *cluster) up(program sandbox.Program) outputs {
	c.t.Helper()
	require.NoError(c.t, c.stack.SetProgram(program))
	ctx := c.t.Context()
	if limit, isSet := c.t.Deadline(); isSet { // At its limit, go test skips the clean-up and would leave etcd running.
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, limit.Add(-time.Minute))
		defer cancel()
	}
	require.NoError(c.t, c.stack.Up(ctx).Err)

	values, err := c.stack.Outputs()
	require.NoError(c.t, err)
	out := outputs{endpoint: values["endpoint"].(string), privateEndpoint: values["privateEndpoint"].(string), ipv4: values["ipv4"].(string)}
	for _, name := range values["certSans"].([]any) {
		out.certSans = append(out.certSans, name.(string))
	}
	return out
}

// addNode adds a control plane node on which api answers.
func (c *cluster) addNode(name string, api *apiServer) int64 {
	c.AddBackend(simulator.Backend{Selector: "node=" + name, Port: apiPort, Address: api.address})
	return c.AddServer(simulator.Server{
		Name: name, Network: c.network, Labels: map[string]string{"cluster": clusterName, "role": "control-plane", "node": name},
	})
}

// health is what a load balancer says of a node's API port, such as "healthy" or "unhealthy 401".
func (c *cluster) health(balancer string, node int64) string {
	for _, lb := range c.LoadBalancers() {
		if lb.Name != balancer {
			continue
		}
		for _, target := range lb.Targets[0].Targets {
			for _, health := range target.HealthStatus {
				switch {
				case target.Server.ID != node || health.ListenPort != apiPort:
				case health.HTTPStatusCode != nil:
					return fmt.Sprint(health.Status, " ", *health.HTTPStatusCode)
				default:
					return health.Status
				}
			}
		}
	}
	return "not a target"
}

// firstVerdict waits until the probes of a new node agree.
func (c *cluster) firstVerdict(balancer string, node int64) string {
	c.t.Helper()
	require.Eventually(c.t, func() bool { return c.health(balancer, node) != "unknown" }, patience, pause)
	return c.health(balancer, node)
}

// documented returns the first code block in that language under a heading of a page in docs/.
func documented(t *testing.T, page, heading, language string) string {
	t.Helper()
	text, err := os.ReadFile(checkout + "/docs/" + page)
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(text), "\n"+heading+"\n")
	block := regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(section)
	require.NotNil(t, block, "%s has no %s block under %q", page, language, heading)
	return block[1]
}
