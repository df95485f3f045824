package dns_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestTheHostnameReachesEndpointsAndDNS(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	assertNamed := func(hostname, relative string) {
		t.Helper()
		public := c.LoadBalancer(APIName).PublicNet
		assert.Equal(t, hostname, public.IPv4.DNSPtr)
		assert.Equal(t, hostname, public.IPv6.DNSPtr)
		assert.Equal(t, map[string]string{relative + " A": public.IPv4.IP, relative + " AAAA": public.IPv6.IP}, c.AddressRecords(zone))
		s.AssertOutputs(map[string]any{
			"endpoint": "https://" + hostname + ":6443", "privateEndpoint": "https://10.0.1.254:6443",
			"certSans": []any{hostname, public.IPv4.IP, public.IPv6.IP, "10.0.1.254"},
		})
	}

	s.Declare(Inputs{"hostname": "api.prod.example.com", "dnsZone": "example.com"})
	s.Up()
	assertNamed("api.prod.example.com", "api.prod")
	s.AssertSettled("--refresh")

	s.Declare(Inputs{"hostname": "example.com", "dnsZone": IDText(zone)})
	s.Change("api.prod.example.com is no longer declared, so its records are deleted")
	assertNamed("example.com", "@")
	s.AssertSettled("--refresh")

	s.Declare(nil)
	s.Up()
	assert.Empty(t, c.AddressRecords(zone))
	assert.NotEqual(t, "example.com", c.LoadBalancer(APIName).PublicNet.IPv4.DNSPtr)
}

func TestRecordsNeedAZoneAndHoldTheAddressThatAnswers(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.DeclareAll(Resources{
		"api":      c.Component(Inputs{"hostname": "inside.example.com", "dnsZone": "example.com", "publicInterface": false}),
		"zoneless": c.Component(Inputs{"hostname": "www.example.com", "role": "ingress"}),
	})

	s.Up()

	assert.Equal(t, map[string]string{"inside A": "10.0.1.254"}, c.AddressRecords(zone))
	assert.Equal(t, []any{"inside.example.com", "10.0.1.254"}, s.Output("certSans"))
	assert.Equal(t, "www.example.com", c.LoadBalancer(IngressName).PublicNet.IPv4.DNSPtr)
	s.AssertSettled("--refresh")
}

func TestAdditionalNamesGetRecordsAndJoinTheCertificate(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	declare := func(more Inputs, names ...string) {
		s.Declare(Merged(Inputs{"hostname": "www.example.com", "dnsZone": "example.com", "additionalHostnames": names}, more))
	}
	declare(nil, "Example.COM.", " *.apps.example.com", "WWW.example.com", "example.com")
	s.Up("--skip-preview=false")
	lb := c.LoadBalancer(APIName)
	assert.Equal(t, PointingTo([]string{"www", "@", "*.apps"}, lb), c.Records(zone))
	assert.Equal(t, []any{"www.example.com", "*.apps.example.com", "example.com", lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP, "10.0.1.254"}, s.Output("certSans"))

	declare(Inputs{"dnsTtl": 300}, "*.apps.example.com", "example.com")
	s.UpChangesNothing("--refresh")

	declare(Inputs{"dnsTtl": 60}, "*.apps.example.com")
	effects := s.Change("example.com is no longer declared")
	assert.ElementsMatch(t, []string{"change_ttl", "change_ttl", "change_ttl", "change_ttl", "DELETE zones", "DELETE zones"}, effects)

	c.SetHealthOf("unhealthy", c.ControlPlanes...) // The old addresses are gone, so the new ones do not wait.
	declare(Inputs{"location": "nbg1"}, "*.apps.example.com")
	s.Up()
	assert.Equal(t, PointingTo([]string{"www", "*.apps"}, c.LoadBalancer(APIName)), c.Records(zone))

	_, _, err := c.Client().Zone.DeleteRRSet(t.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "*.apps", Type: hcloud.ZoneRRSetTypeA})
	require.NoError(t, err)
	assert.Equal(t, []string{"POST zones"}, s.Change())

	s.Destroy()
	assert.Empty(t, c.Contents())
}

func TestNamesThatCannotGetRecordsAreRefused(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	c.AddRecord(zone, "alias", "CNAME", "example.org.")
	s := c.NewStack()
	s.Declare(Inputs{
		"additionalHostnames": []string{"example.org", "alias.example.com"},
		"dnsZone":             "example.com", "overwriteDns": true,
	})

	s.AssertRefused(
		"additionalHostnames[0]: example.org lies outside zone example.com",
		"additionalHostnames[1]: alias.example.com already has a record of type CNAME",
	)
}
