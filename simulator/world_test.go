package simulator_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// world is a listening simulator with one network and one unattached load balancer.
type world struct {
	*simulator.Cloud
	t       *testing.T
	api     *hcloud.Client // Over HTTP, and without retries.
	network *hcloud.Network
	lb      *hcloud.LoadBalancer
}

func newWorld(t *testing.T, opts simulator.Options) *world {
	t.Helper()
	w := worldIn(t, simulator.Start(opts))
	w.api = w.clientWith(simulator.Token)
	return w
}

// newQuietWorld does not listen, and so has no api. It can run on the fake clock of package synctest.
func newQuietWorld(t *testing.T, opts simulator.Options) *world {
	t.Helper()
	return worldIn(t, simulator.New(opts))
}

func worldIn(t *testing.T, cloud *simulator.Cloud) *world {
	t.Helper()
	w := &world{Cloud: cloud, t: t}
	t.Cleanup(w.Close)
	w.network = &hcloud.Network{ID: w.AddNetwork(simulator.Network{
		Name: "cluster", IPRange: "10.0.0.0/16",
		Subnets: []simulator.Subnet{
			{IPRange: "10.0.1.0/24"}, {IPRange: "10.0.0.0/24"}, {IPRange: "10.0.9.0/24", Type: "vswitch"},
		},
	})}
	w.lb = &hcloud.LoadBalancer{ID: w.AddLoadBalancer(simulator.LoadBalancer{Name: "api"})}
	return w
}

func (w *world) clientWith(token string) *hcloud.Client {
	return hcloud.NewClient(hcloud.WithEndpoint(w.Endpoint()), hcloud.WithToken(token),
		hcloud.WithRetryOpts(hcloud.RetryOpts{MaxRetries: 0}))
}

// addNode adds a server to the network, labelled role=node.
func (w *world) addNode(name string) int64 {
	return w.AddServer(simulator.Server{Name: name, Network: w.network.ID, Labels: map[string]string{"role": "node"}})
}

// balancer is the present state of the world's load balancer.
func (w *world) balancer() schema.LoadBalancer { return w.LoadBalancers()[0] }

func (w *world) snapshot() string {
	w.t.Helper()
	data, err := w.Snapshot()
	require.NoError(w.t, err)
	return string(data)
}

// send makes a request that the client library would not, or whose exact reply matters.
func (w *world) send(token, method, path, body string) *httptest.ResponseRecorder {
	r := httptest.NewRequest(method, "/v1"+path, strings.NewReader(body))
	r.Header.Set("Authorization", "Bearer "+token)
	reply := httptest.NewRecorder()
	w.ServeHTTP(reply, r)
	return reply
}

// try returns a request's error code, or "" if it was accepted. It also checks that a refusal changes nothing.
func (w *world) try(method, path, body string) string {
	w.t.Helper()
	before := w.snapshot()
	reply := w.send(simulator.Token, method, path, body)
	if reply.Code < http.StatusBadRequest {
		return ""
	}
	require.Equal(w.t, before, w.snapshot(), "a refusal changed the project")
	var refusal schema.ErrorResponse
	require.NoError(w.t, json.Unmarshal(reply.Body.Bytes(), &refusal))
	return refusal.Error.Code
}

// post is try for a POST.
func (w *world) post(path, body string, args ...any) string {
	w.t.Helper()
	return w.try(http.MethodPost, path, fmt.Sprintf(body, args...))
}

// create makes a resource, and returns its path and ID.
func (w *world) create(kind, body string, args ...any) (path string, id int64) {
	w.t.Helper()
	reply := w.send(simulator.Token, http.MethodPost, "/"+kind+"s", fmt.Sprintf(body, args...))
	require.Equal(w.t, http.StatusCreated, reply.Code, reply.Body.String())
	var parts map[string]json.RawMessage
	var made struct{ ID int64 }
	require.NoError(w.t, json.Unmarshal(reply.Body.Bytes(), &parts))
	require.NoError(w.t, json.Unmarshal(parts[kind], &made))
	return fmt.Sprintf("/%ss/%d", kind, made.ID), made.ID
}

// tryAction is try for an action on the load balancer.
func (w *world) tryAction(name, body string, args ...any) string {
	w.t.Helper()
	return w.post(fmt.Sprintf("/load_balancers/%d/actions/%s", w.lb.ID, name), body, args...)
}

func (w *world) act(name, body string, args ...any) {
	w.t.Helper()
	require.Empty(w.t, w.tryAction(name, body, args...))
}

func (w *world) attach() {
	w.t.Helper()
	w.act("attach_to_network", `{"network":%d}`, w.network.ID)
}

func requireCode(t *testing.T, code string, err error) {
	t.Helper()
	require.True(t, hcloud.IsError(err, hcloud.ErrorCode(code)), "want %s, got %v", code, err)
}
