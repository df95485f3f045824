package tests_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheHostnameReachesEndpointsAndDNS(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	assertNamed := func(hostname, relative string) {
		t.Helper()
		public := c.loadBalancer(apiName).PublicNet
		assert.Equal(t, hostname, public.IPv4.DNSPtr)
		assert.Equal(t, hostname, public.IPv6.DNSPtr)
		assert.Equal(t, map[string]string{relative + " A": public.IPv4.IP, relative + " AAAA": public.IPv6.IP}, c.addressRecords(zone))
		s.assertOutputs(map[string]any{
			"endpoint": "https://" + hostname + ":6443", "privateEndpoint": "https://10.0.1.254:6443",
			"certSans": []any{hostname, public.IPv4.IP, public.IPv6.IP, "10.0.1.254"},
		})
	}

	s.declare(inputs{"hostname": "api.prod.example.com", "dnsZone": "example.com"})
	s.up()
	assertNamed("api.prod.example.com", "api.prod")
	s.settled("--refresh")

	s.declare(inputs{"hostname": "example.com", "dnsZone": idText(zone)})
	s.change("the old name's DNS records are deleted")
	assertNamed("example.com", "@")
	s.settled("--refresh")

	s.declare(nil)
	s.up()
	assert.Empty(t, c.addressRecords(zone))
	assert.NotEqual(t, "example.com", c.loadBalancer(apiName).PublicNet.IPv4.DNSPtr)
}

func TestRecordsNeedAZoneAndHoldTheAddressThatAnswers(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declareAll(resources{
		"api":      c.component(inputs{"hostname": "inside.example.com", "dnsZone": "example.com", "publicInterface": false}),
		"zoneless": c.component(inputs{"hostname": "www.example.com", "role": "ingress"}),
	})

	s.up()

	assert.Equal(t, map[string]string{"inside A": "10.0.1.254"}, c.addressRecords(zone))
	assert.Equal(t, []any{"inside.example.com", "10.0.1.254"}, s.output("certSans"))
	assert.Equal(t, "www.example.com", c.loadBalancer(ingressName).PublicNet.IPv4.DNSPtr)
	s.settled("--refresh")
}

func TestAZoneMayBeMadeInTheSameRun(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declareAll(resources{
		"zone": {Type: "hcloud:index/zone:Zone", Properties: inputs{"name": "example.com", "mode": "primary"}},
		"api":  c.component(inputs{"hostname": "api.example.com", "dnsZone": "${zone.name}"}),
	})

	s.up("--skip-preview=false")

	zone, _, err := c.Client().Zone.GetByName(t.Context(), "example.com")
	require.NoError(t, err)
	assert.Equal(t, c.loadBalancer(apiName).PublicNet.IPv4.IP, c.addressRecords(zone.ID)["api A"])
}

// addressRecords returns a zone's A and AAAA records by "<name> <type>".
func (c *cluster) addressRecords(zone int64) map[string]string {
	c.t.Helper()
	sets, err := c.Client().Zone.AllRRSets(c.t.Context(), &hcloud.Zone{ID: zone})
	require.NoError(c.t, err)
	records := map[string]string{}
	for _, set := range sets {
		if set.Type == hcloud.ZoneRRSetTypeA || set.Type == hcloud.ZoneRRSetTypeAAAA {
			require.Len(c.t, set.Records, 1)
			records[set.Name+" "+string(set.Type)] = set.Records[0].Value
		}
	}
	return records
}
