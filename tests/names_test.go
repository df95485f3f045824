package tests_test

import (
	"slices"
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
	s.change("api.prod.example.com is no longer declared, so its records are deleted")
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

func TestAdditionalNamesGetRecordsAndJoinTheCertificate(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	declare := func(more inputs, names ...string) {
		s.declare(merged(inputs{"hostname": "www.example.com", "dnsZone": "example.com", "additionalHostnames": names}, more))
	}
	declare(nil, "Example.COM.", " *.apps.example.com", "WWW.example.com", "example.com")
	s.up("--skip-preview=false")
	lb := c.loadBalancer(apiName)
	assert.Equal(t, pointingTo([]string{"www", "@", "*.apps"}, lb), c.records(zone))
	assert.Equal(t, []any{"www.example.com", "*.apps.example.com", "example.com", lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP, "10.0.1.254"}, s.output("certSans"))

	declare(inputs{"dnsTtl": 300}, "*.apps.example.com", "example.com")
	s.upChangesNothing("--refresh")

	declare(inputs{"dnsTtl": 60}, "*.apps.example.com")
	effects := s.change("example.com is no longer declared")
	assert.ElementsMatch(t, []string{"change_ttl", "change_ttl", "change_ttl", "change_ttl", "DELETE zones", "DELETE zones"}, effects)

	c.setHealth("unhealthy", c.controlPlanes...) // The old addresses are gone, so the new ones do not wait.
	declare(inputs{"location": "nbg1"}, "*.apps.example.com")
	s.up()
	assert.Equal(t, pointingTo([]string{"www", "*.apps"}, c.loadBalancer(apiName)), c.records(zone))

	_, _, err := c.Client().Zone.DeleteRRSet(t.Context(), &hcloud.ZoneRRSet{Zone: &hcloud.Zone{ID: zone}, Name: "*.apps", Type: hcloud.ZoneRRSetTypeA})
	require.NoError(t, err)
	assert.Equal(t, []string{"POST zones"}, s.change())

	s.destroy()
	assert.Empty(t, c.contents())
}

func TestNamesThatCannotGetRecordsAreRefused(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	c.addRecord(zone, "alias", "CNAME", "example.org.")
	s := c.stack()
	for _, tc := range []struct {
		in   inputs
		want []string
	}{
		{
			inputs{"additionalHostnames": []string{"example.org", "alias.example.com"}, "overwriteDns": true},
			[]string{"additionalHostnames[0]: example.org lies outside zone example.com", "additionalHostnames[1]: alias.example.com already has a record of type CNAME"},
		},
		{
			inputs{"additionalHostnames": []string{"a.*.example.com"}, "dnsTtl": 59},
			[]string{`additionalHostnames[0]: "a.*.example.com" is not a full DNS name`, "dnsTtl: 59 is out of range. Use a number from 60"},
		},
		{inputs{"additionalHostnames": slices.Repeat([]string{"example.com"}, 51)}, []string{"additionalHostnames: has 51 entries, and the limit is 50"}},
	} {
		s.declare(merged(tc.in, inputs{"dnsZone": "example.com"}))
		s.refused(tc.want...)
	}
}

func (c *cluster) addRecord(zone int64, name string, kind hcloud.ZoneRRSetType, values ...string) {
	c.t.Helper()
	set := hcloud.ZoneRRSetCreateOpts{Name: name, Type: kind}
	for _, value := range values {
		set.Records = append(set.Records, hcloud.ZoneRRSetRecord{Value: value})
	}
	_, _, err := c.Client().Zone.CreateRRSet(c.t.Context(), &hcloud.Zone{ID: zone}, set)
	require.NoError(c.t, err)
}

// records returns the sorted values of a zone's A and AAAA records by "<name> <type>".
func (c *cluster) records(zone int64) map[string][]string {
	c.t.Helper()
	sets, err := c.Client().Zone.AllRRSets(c.t.Context(), &hcloud.Zone{ID: zone})
	require.NoError(c.t, err)
	records := map[string][]string{}
	for _, set := range sets {
		if key := set.Name + " " + string(set.Type); set.Type == hcloud.ZoneRRSetTypeA || set.Type == hcloud.ZoneRRSetTypeAAAA {
			for _, record := range set.Records {
				records[key] = append(records[key], record.Value)
			}
			slices.Sort(records[key])
		}
	}
	return records
}

// pointingTo returns the [cluster.records] of names that point to some load balancers' public addresses.
func pointingTo(names []string, lbs ...loadBalancer) map[string][]string {
	records := map[string][]string{}
	for _, name := range names {
		for _, lb := range lbs {
			records[name+" A"] = append(records[name+" A"], lb.PublicNet.IPv4.IP)
			records[name+" AAAA"] = append(records[name+" AAAA"], lb.PublicNet.IPv6.IP)
		}
	}
	for _, values := range records {
		slices.Sort(values)
	}
	return records
}

// addressRecords is [cluster.records] for a zone in which each has one value.
func (c *cluster) addressRecords(zone int64) map[string]string {
	c.t.Helper()
	records := map[string]string{}
	for key, values := range c.records(zone) {
		require.Len(c.t, values, 1)
		records[key] = values[0]
	}
	return records
}
