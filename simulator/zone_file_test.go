package simulator_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	soaLines = "@ IN SOA hydrogen.ns.hetzner.com. dns.hetzner.com. (\n  7 86400\n  10800 3600000 3600 )\n"
	nsLines  = "@ IN 10800 NS hydrogen.ns.hetzner.com.\n  NS oxygen.ns.hetzner.com.\n  NS helium.ns.hetzner.de.\n"
)

var exampleZone = &hcloud.Zone{Name: "example.com"}

func (w *world) rrset(name string, rrsetType hcloud.ZoneRRSetType) *hcloud.ZoneRRSet {
	w.t.Helper()
	set, _, err := w.api.Zone.GetRRSetByNameAndType(w.t.Context(), exampleZone, name, rrsetType)
	require.NoError(w.t, err)
	return set
}

func TestAZoneFileComesBackAsItWasImported(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.create("zone", `{"name":"example.com","mode":"primary","zonefile":%q}`, "$ORIGIN example.com.\r\n$TTL 600\n; Dropped.\n"+soaLines+nsLines+
		"WWW.example.com. 60 in a 192.0.2.1 ; Kept.\nwww A 192.0.2.2\n"+`example.com. TXT "a; \"b\"  (c)" "d"`)
	check := func() {
		www := w.rrset("www", "A")
		assert.Equal(t, []hcloud.ZoneRRSetRecord{{Value: "192.0.2.1", Comment: "Kept."}, {Value: "192.0.2.2"}}, www.Records)
		assert.Equal(t, new(60), www.TTL)
		assert.Equal(t, []hcloud.ZoneRRSetRecord{{Value: `"a; \"b\"  (c)" "d"`}}, w.rrset("@", "TXT").Records)
		zone, _, err := w.api.Zone.GetByName(t.Context(), "example.com")
		require.NoError(t, err)
		assert.Equal(t, 600, zone.TTL)
		assert.Equal(t, 7, zone.RecordCount)
	}
	check()

	exported, _, err := w.api.Zone.ExportZonefile(t.Context(), exampleZone)
	require.NoError(t, err)
	require.Empty(t, w.post("/zones/example.com/actions/import_zonefile", `{"zonefile":%q}`, "$TTL 60\n"+soaLines+nsLines))
	assert.Nil(t, w.rrset("www", "A"), "an import replaces everything")
	require.Empty(t, w.post("/zones/example.com/actions/import_zonefile", `{"zonefile":%q}`, exported.Zonefile))
	check()

	require.Empty(t, w.post("/zones/example.com/rrsets/www/A/actions/change_protection", `{"change":true}`))
	assert.Equal(t, "protected", w.post("/zones/example.com/actions/import_zonefile", `{"zonefile":%q}`, exported.Zonefile))
}

func TestBadZoneFiles(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.AddZone("example.com")
	before := w.snapshot()
	const head = soaLines + nsLines
	for file, want := range map[string]string{
		nsLines:                               "needs an SOA record",
		soaLines:                              "needs NS records for hydrogen",
		"$ORIGIN example.org.\n" + head:       "$ORIGIN must be example.com., not example.org.",
		"$INCLUDE other\n" + head:             "line 1: $INCLUDE other is not allowed",
		"$TTL 1h\n" + head:                    "line 1: $TTL must be a number of seconds, not 1h",
		"$TTL 59\n" + head:                    "must be between 60",
		"$TTL 60\n A 192.0.2.1":               "line 2: the first record needs a name",
		head + "www A":                        "line 7: a record needs a type and a value",
		head + `www TXT "open`:                "line 7: a quote is not closed",
		head + "www TXT ( a":                  "a parenthesis is not closed",
		head + "www TXT a )":                  "line 7: a parenthesis was not opened",
		head + "www CH A 192.0.2.1":           `not "CH"`,
		head + "www A nowhere":                `"nowhere" is not a valid A record`,
		head + "www.example.org. A 192.0.2.1": `"www.example.org." is not a lower-case name relative to the zone`,
	} {
		_, _, err := w.api.Zone.ImportZonefile(t.Context(), exampleZone, hcloud.ZoneImportZonefileOpts{Zonefile: file})
		requireCode(t, "invalid_input", err)
		assert.ErrorContains(t, err, want)
	}
	assert.Equal(t, before, w.snapshot())
}

func TestSingleRecords(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.AddZone("example.com")
	serial := func() int {
		number, err := strconv.Atoi(strings.Fields(w.rrset("@", "SOA").Records[0].Value)[2])
		require.NoError(t, err)
		return number
	}
	before, firstSerial := w.snapshot(), serial()
	for _, c := range []struct{ action, body, want string }{
		{"remove_records", `{"records":[{"value":"192.0.2.1"}]}`, "not_found"},
		{"add_records", `{"ttl":60,"records":[{"value":"192.0.2.1"}]}`, ""},
		{"add_records", `{"records":[{"value":"192.0.2.1"}]}`, "invalid_input"},
		{"add_records", `{"ttl":61,"records":[{"value":"192.0.2.2"}]}`, "invalid_input"},
		{"add_records", `{"records":[{"value":"192.0.2.2"}]}`, ""},
		{"update_records", `{"records":[{"value":"192.0.2.3","comment":"absent"}]}`, "invalid_input"},
		{"update_records", `{"records":[{"value":"192.0.2.2","comment":"stays"}]}`, ""},
		{"remove_records", `{"records":[{"value":"192.0.2.1"}]}`, ""},
	} {
		assert.Equal(t, c.want, w.post("/zones/example.com/rrsets/www/A/actions/"+c.action, "%s", c.body), "%s %s", c.action, c.body)
	}
	assert.Equal(t, []hcloud.ZoneRRSetRecord{{Value: "192.0.2.2", Comment: "stays"}}, w.rrset("www", "A").Records)
	assert.Equal(t, firstSerial+4, serial())

	require.Empty(t, w.post("/zones/example.com/rrsets/www/A/actions/remove_records", `{"records":[{"value":"192.0.2.2"}]}`))
	assert.Equal(t, before, w.snapshot(), "the set goes with its last record, and the serial is not saved")
	assert.Equal(t, "invalid_input", w.try(http.MethodDelete, "/zones/example.com/rrsets/@/SOA", ""))
}

func TestZoneModes(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	const secondary = `{"name":"example.net","mode":"secondary","primary_nameservers":[%s]}`
	for _, servers := range []string{
		``, `{"address":"10.0.0.1"}`, `{"address":"192.0.2.1","port":65536}`,
		`{"address":"192.0.2.1","tsig_key":"c2VjcmV0"}`, `{"address":"192.0.2.1","tsig_key":"?","tsig_algorithm":"hmac-md5"}`,
	} {
		assert.Equal(t, "invalid_input", w.post("/zones", secondary, servers), servers)
	}
	zone, _ := w.create("zone", secondary, `{"address":"192.0.2.1"}`)
	for _, path := range []string{"/zonefile", "/rrsets", "/rrsets/@/SOA"} {
		assert.Equal(t, "incorrect_zone_mode", w.try(http.MethodGet, zone+path, ""), path)
	}
	w.AddZone("example.com")
	assert.Equal(t, "incorrect_zone_mode", w.post("/zones/example.com/actions/change_primary_nameservers", "{}"))
}
