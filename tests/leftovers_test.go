package tests_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about what a run made in the cloud and never recorded, when no later run wants it.

const (
	anyRecord  = "/zones/*/rrsets"
	anyPointer = "/load_balancers/*/actions/change_dns_ptr"
)

var (
	named   = inputs{"hostname": "api.example.com", "dnsZone": "example.com"}
	secured = inputs{"services": []inputs{{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}}}
)

// upLosingReplies runs an `up` whose writes to path take effect, and never learns that they did.
func (s *stack) upLosingReplies(path string, flags ...string) {
	s.t.Helper()
	s.cluster.Inject(simulator.Fault{Method: http.MethodPost, Path: path, LoseReply: true, Times: -1})
	s.failed(s.tryUp(flags...), "EOF")
	s.cluster.ClearFaults()
}

func (c *cluster) snapshot() string {
	c.t.Helper()
	snapshot, err := c.Snapshot()
	require.NoError(c.t, err)
	return string(snapshot)
}

func TestACertificateThatAFailedRunMadeGoesWhenItIsNoLongerDeclared(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declare(nil)
	s.up()
	before := c.snapshot()

	s.declare(secured)
	s.upLosingReplies("/certificates")
	require.NotEqual(t, before, c.snapshot())
	s.declare(nil)

	assert.Contains(t, warningsOf(s.up()), "was made by a run that did not finish")
	assert.JSONEq(t, before, c.snapshot())
	s.settled("--refresh")
}

func TestAPartWithNoLabelThatAKilledRunMadeIsNamedUntilItIsDeclaredAndRemoved(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared   inputs
		last, part string
	}{
		"reverse DNS": {inputs{"hostname": "api.example.com"}, anyPointer, "the reverse DNS name api.example.com"},
		"service":     {inputs{"services": listeningOn(8080)}, anyNewService, "the service on port 8080"},
		"target":      {inputs{"labelSelectors": []string{defaultSelector, "pool=a"}}, "/load_balancers/*/actions/add_target", `selector "pool=a"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(nil)
			s.up()
			before := c.snapshot()
			s.declare(tc.declared)
			s.upKilledAfter(simulator.Fault{Path: tc.last})

			s.declare(nil)
			for range 2 {
				assert.Contains(t, warningsOf(s.up()), tc.part+" is no longer declared, and is still there")
			}

			s.declare(tc.declared)
			s.up()
			s.declare(nil)
			s.up()
			assert.JSONEq(t, before, c.snapshot())
			assert.NotContains(t, warningsOf(s.preview()), "still there")
		})
	}
}

func TestADestroyRemovesWhatAFailedRunMade(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared inputs
		lost     string
	}{
		"load balancer": {nil, "/load_balancers"},
		"certificate":   {secured, "/certificates"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withSimulator(simulator.Options{ActionTime: 400 * time.Millisecond}))
			c.AddZone("example.com")
			before := c.snapshot()
			s := c.stack()
			s.declare(tc.declared)
			s.upLosingReplies(tc.lost)
			require.NotEqual(t, before, c.snapshot())

			s.destroy()

			assert.JSONEq(t, before, c.snapshot())
		})
	}
}

// upKilledAfter runs an `up` that dies once a request has taken effect, before the reply.
func (s *stack) upKilledAfter(request simulator.Fault) {
	s.t.Helper()
	s.failed(s.runStoppedAfter("up", request, (*sandbox.Command).Kill))
	s.succeeded(s.Run(s.t.Context(), "cancel", "--yes"))
}
