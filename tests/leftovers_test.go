package tests_test

import (
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
func (s *stack) upLosingReplies(path string) {
	s.t.Helper()
	s.cluster.Inject(simulator.Fault{Method: http.MethodPost, Path: path, LoseReply: true, Times: -1})
	s.failed(s.Up(s.t.Context()), "EOF")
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
			c := newCluster(t)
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

func TestWhatIsRetainedIsNoLeftover(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declareAll(resources{
		"named":   withOptions(c.component(named), inputs{"retainOnDelete": true}),
		"secured": withOptions(c.component(inputs{"name": "secured", "services": secured["services"]}), inputs{"retainOnDelete": true}),
		"bare":    withOptions(c.component(handedOver(inputs{"subnetId": nil, "deleteProtection": false})), inputs{"retainOnDelete": true}),
	})
	s.up()

	assert.Empty(t, c.writesDuring(func() { s.destroy() }))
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
