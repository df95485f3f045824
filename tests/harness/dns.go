package harness

import (
	"net/http"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

var HasWWW = Inputs{"hostname": "www.example.com", "dnsZone": "example.com"}

// AssertNoRecordDeleted covers all that has happened in the project.
func (c *Cluster) AssertNoRecordDeleted() {
	c.T.Helper()
	for _, r := range c.Writes() {
		assert.False(c.T, r.Method == http.MethodDelete && strings.HasPrefix(r.Path, "/zones/"), "%s %s", r.Method, r.Path)
	}
}

func OwnRecord(name, kind, value string, options Inputs) sandbox.Resource {
	return sandbox.Resource{
		Type:       "hcloud:index/zoneRrset:ZoneRrset",
		Properties: Inputs{"zone": "example.com", "name": name, "type": kind, "ttl": 300, "records": []Inputs{{"value": value}}},
		Options:    options,
	}
}

var Named = Inputs{"hostname": "api.example.com", "dnsZone": "example.com"}

func (c *Cluster) AddRecord(zone int64, name string, kind hcloud.ZoneRRSetType, values ...string) {
	c.T.Helper()
	set := hcloud.ZoneRRSetCreateOpts{Name: name, Type: kind}
	for _, value := range values {
		set.Records = append(set.Records, hcloud.ZoneRRSetRecord{Value: value})
	}
	_, _, err := c.Client().Zone.CreateRRSet(c.T.Context(), &hcloud.Zone{ID: zone}, set)
	require.NoError(c.T, err)
}

// Records returns the sorted values of a zone's A and AAAA records by "<name> <type>".
func (c *Cluster) Records(zone int64) map[string][]string {
	c.T.Helper()
	sets, err := c.Client().Zone.AllRRSets(c.T.Context(), &hcloud.Zone{ID: zone})
	require.NoError(c.T, err)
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

// PointingTo returns the [Cluster.Records] of names that point to some load balancers' public addresses.
func PointingTo(names []string, lbs ...LoadBalancer) map[string][]string {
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

// AddressRecords is [Cluster.Records] for a zone in which each has one value.
func (c *Cluster) AddressRecords(zone int64) map[string]string {
	c.T.Helper()
	records := map[string]string{}
	for key, values := range c.Records(zone) {
		require.Len(c.T, values, 1)
		records[key] = values[0]
	}
	return records
}
