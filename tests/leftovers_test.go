package tests_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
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
	s.failed(s.Up(s.t.Context(), flags...), "EOF")
	s.cluster.ClearFaults()
}

func (c *cluster) snapshot() string {
	c.t.Helper()
	snapshot, err := c.Snapshot()
	require.NoError(c.t, err)
	return string(snapshot)
}

func TestWhatAFailedRunMadeGoesWhenItIsNoLongerDeclared(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared inputs
		lost     string
	}{
		"records":     {named, anyRecord},
		"reverse DNS": {named, anyPointer},
		"certificate": {secured, "/certificates"},
		"service":     {inputs{"services": listeningOn(8080)}, "/load_balancers/*/actions/add_service"},
		"target":      {inputs{"labelSelectors": []string{defaultSelector, "pool=a"}}, "/load_balancers/*/actions/add_target"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			c.AddZone("example.com")
			s := c.stack()
			s.declare(nil)
			s.up()
			before := c.snapshot()

			// The second time, the state remembers having removed it already.
			for range 2 {
				s.declare(tc.declared)
				s.upLosingReplies(tc.lost)
				require.NotEqual(t, before, c.snapshot())

				s.declare(nil)
				s.up()
				assert.JSONEq(t, before, c.snapshot())
			}
			s.settled("--refresh")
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
		"records":       {named, anyRecord},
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

func TestALeftoverThatHasLostTheOwnerLabelStays(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := &hcloud.Zone{ID: c.AddZone("example.com")}
	s := c.stack()
	s.declare(named)
	s.upLosingReplies(anyRecord)
	_, _, err := c.Client().Zone.UpdateRRSet(t.Context(), &hcloud.ZoneRRSet{Zone: zone, Name: "api", Type: hcloud.ZoneRRSetTypeA},
		hcloud.ZoneRRSetUpdateOpts{Labels: map[string]string{"team": "dns"}})
	require.NoError(t, err)
	address := c.loadBalancer(apiName).PublicNet.IPv4.IP

	s.destroy()

	assert.Equal(t, map[string]string{"api A": address}, c.addressRecords(zone.ID))
}

func TestRecordsInAZoneThatTheFailedRunMadeGoToo(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	// The first component lists the zones before the new one exists.
	zone := withOptions(sandbox.Resource{Type: "hcloud:Zone", Properties: inputs{"name": "example.org", "mode": "primary"}},
		inputs{"dependsOn": []string{"${api}"}})
	declare := func(ingress inputs) {
		s.declareAll(resources{"api": c.component(named), "zone": zone, "ingress": c.component(ingress)})
	}
	s.declare(named)
	s.up()
	declare(inputs{"role": "ingress", "hostname": "www.example.org", "dnsZone": "${zone.name}"})
	s.upLosingReplies(anyRecord)
	made, _, err := c.Client().Zone.GetByName(t.Context(), "example.org")
	require.NoError(t, err)
	require.NotEmpty(t, c.addressRecords(made.ID))

	declare(inputs{"role": "ingress"})
	assert.Contains(t, s.preview().Output, "are deleted, even if the state lacks them")
	s.up()

	assert.Empty(t, c.addressRecords(made.ID))
}

// upKilledAfter runs an `up` that dies once a request has taken effect, before the reply.
func (s *stack) upKilledAfter(request simulator.Fault) {
	s.t.Helper()
	started := make(chan *sandbox.Command, 1)
	request.After = func() { assert.NoError(s.t, (<-started).Kill()) }
	s.cluster.Inject(request)
	command, err := s.Start(s.t.Context(), sandbox.Unattended("up")...)
	require.NoError(s.t, err)
	started <- command
	s.failed(command.Wait())
	s.succeeded(s.Run(s.t.Context(), "cancel", "--yes"))
}
