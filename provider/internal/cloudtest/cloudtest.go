// Package cloudtest connects the provider's packages to a simulator in memory. It opens no socket, so a test may run
// under [testing/synctest], where a wait of minutes takes no time.
package cloudtest

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// A Cloud is a simulated Hetzner project with one network, 10.0.0.0/16, and its subnet 10.0.1.0/24.
type Cloud struct {
	*simulator.Cloud
	Network int64
	// Endpoint is the API address that the provider is given. Requests go to RoundTrip, so nothing connects to it.
	Endpoint string
	t        *testing.T
}

// New returns a project with no server and no load balancer.
func New(t *testing.T, options simulator.Options) *Cloud {
	t.Helper()
	c := &Cloud{Cloud: simulator.New(options), Endpoint: "http://127.0.0.1/v1", t: t}
	t.Cleanup(c.Close)
	c.Network = c.AddNetwork(simulator.Network{
		Name: "prod", IPRange: "10.0.0.0/16", Subnets: []simulator.Subnet{{IPRange: "10.0.1.0/24"}},
	})
	return c
}

// Open returns the project with an empty cache, as at the start of a run.
func (c *Cloud) Open() *cloud.Project {
	c.t.Helper()
	projects := &cloud.Projects{Transport: c}
	project, err := projects.Open(cloud.Connection{Token: input.Of(simulator.Token), Endpoint: input.Of(c.Endpoint)})
	require.NoError(c.t, err)
	return project
}

// RoundTrip hands a request to the simulator.
func (c *Cloud) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := request.Context().Err(); err != nil {
		return nil, err
	}
	received, reply := request.Clone(request.Context()), httptest.NewRecorder()
	if received.Body == nil {
		received.Body = http.NoBody
	}
	c.ServeHTTP(reply, received)
	response := reply.Result()
	response.Request = request
	return response, nil
}

// AddNodes adds servers to the network. Each gets the label pool=<pool>.
func (c *Cloud) AddNodes(pool string, names ...string) (ids []int64) {
	for _, name := range names {
		server := simulator.Server{Name: name, Network: c.Network, Labels: map[string]string{"pool": pool}}
		ids = append(ids, c.AddServer(server))
	}
	return ids
}

// AddServices gives a load balancer TCP services with the component's default timing.
func (c *Cloud) AddServices(lb int64, ports ...int) {
	c.t.Helper()
	for _, port := range ports {
		service := hcloud.LoadBalancerAddServiceOpts{
			Protocol: "tcp", ListenPort: &port, DestinationPort: &port,
			HealthCheck: &hcloud.LoadBalancerAddServiceOptsHealthCheck{
				Protocol: "tcp", Port: &port,
				Interval: new(5 * time.Second), Timeout: new(5 * time.Second), Retries: new(3),
			},
		}
		_, _, err := c.Client().LoadBalancer.AddService(c.t.Context(), &hcloud.LoadBalancer{ID: lb}, service)
		require.NoError(c.t, err)
	}
}

// AddTargets puts servers behind a load balancer, over the network.
func (c *Cloud) AddTargets(lb int64, servers ...int64) {
	c.t.Helper()
	for _, id := range servers {
		target := hcloud.LoadBalancerAddServerTargetOpts{Server: &hcloud.Server{ID: id}, UsePrivateIP: new(true)}
		_, _, err := c.Client().LoadBalancer.AddServerTarget(c.t.Context(), &hcloud.LoadBalancer{ID: lb}, target)
		require.NoError(c.t, err)
	}
}

// LoadBalancer reads a load balancer from the simulator.
func (c *Cloud) LoadBalancer(id int64) *hcloud.LoadBalancer {
	c.t.Helper()
	lb, _, err := c.Client().LoadBalancer.GetByID(c.t.Context(), id)
	require.NoError(c.t, err)
	return lb
}
