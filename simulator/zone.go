package simulator

import (
	"cmp"
	"math"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	primaryMode = "primary"
	defaultTTL  = 3600
)

var zoneRoutes = []route{
	{"GET /zones", listZones},
	{"POST /zones", with(createZone)},
	{"GET /zones/*", on(pathZone, getZone)},
	{"PUT /zones/*", onWith(pathZone, updateZone)},
	{"DELETE /zones/*", on(pathZone, deleteZone)},
	{"GET /zones/*/zonefile", on(pathZone, exportZoneFile)},
	{"POST /zones/*/actions/import_zonefile", onWith(pathZone, importZoneFile)},
	{"POST /zones/*/actions/change_primary_nameservers", onWith(pathZone, changePrimaryNameServers)},
	{"POST /zones/*/actions/change_ttl", onWith(pathZone, changeZoneTTL)},
	{"POST /zones/*/actions/change_protection", onWith(pathZone, protectZone)},
}

type zone struct {
	identity
	Mode               string              `json:"mode"`
	TTL                int                 `json:"ttl"`
	PrimaryNameServers []primaryNameServer `json:"primary_nameservers,omitempty"`
	RRSets             []*rrset            `json:"rrsets,omitempty"`
	Protected          bool                `json:"protected,omitempty"`

	edits int // Raises the SOA serial. A snapshot leaves it out, so that the same records give the same bytes.
}

func (*zone) kind() string { return "zone" }

// pathZone takes a name as well as an ID.
func pathZone(c *call) (*zone, error) {
	if z := c.Zones.named(c.args[0]); z != nil {
		return z, nil
	}
	return c.Zones.findInPath(c.args[0])
}

// wireZone overrides the field in which the client's type would write an empty TSIG algorithm.
type wireZone struct {
	schema.Zone
	PrimaryNameServers []primaryNameServer `json:"primary_nameservers,omitempty"`
}

func (z *zone) render() wireZone {
	records := 0
	for _, set := range z.RRSets {
		records += len(set.Records)
	}
	return wireZone{
		Zone: schema.Zone{
			ID: z.ID, Name: z.Name, Labels: wireLabels(z.Labels), Created: z.Created,
			Mode: z.Mode, TTL: z.TTL, RecordCount: records, Status: "ok", Registrar: "other",
			Protection: schema.ZoneProtection{Delete: z.Protected},
			AuthoritativeNameservers: schema.ZoneAuthoritativeNameservers{
				Assigned: nameServers, Delegated: nameServers, DelegationStatus: "valid", DelegationLastCheck: z.Created,
			},
		},
		PrimaryNameServers: z.PrimaryNameServers,
	}
}

func listZones(c *call) (reply, error) {
	return list(c, filter(c.Zones, func(z *zone) bool { return c.wants("mode", z.Mode) }), (*zone).render)
}

func getZone(_ *call, z *zone) (reply, error) { return ok(object{"zone": z.render()}) }

func createZone(c *call, in schema.ZoneCreateRequest) (reply, error) {
	z, err := c.addZone(in)
	if err != nil {
		return reply{}, err
	}
	return c.actCreated("create_zone", referTo(z), object{"zone": z.render()}, func() { c.Zones.remove(z) })
}

func (p *project) addZone(in schema.ZoneCreateRequest) (*zone, error) {
	z := &zone{identity: identity{Name: in.Name}, Mode: in.Mode, TTL: valueOr(in.TTL, defaultTTL)}
	err := cmp.Or(
		p.Zones.checkNameFree(in.Name), checkLabels(valueOf(in.Labels)),
		checkOneOf("mode", z.Mode, primaryMode, "secondary"), checkTTL(in.TTL),
	)
	// Hetzner ignores the fields that belong to the other mode.
	switch {
	case err != nil:
	case !isDomainName(in.Name) || in.Name != strings.ToLower(in.Name):
		err = invalid("name", "%q is not a lower-case domain name without a trailing dot", in.Name)
	case z.Mode != primaryMode:
		z.PrimaryNameServers, err = parsePrimaryNameServers(in.PrimaryNameservers)
	case in.Zonefile == "":
		z.RRSets = apexRRSets()
		err = z.addRRSets(in.RRSets)
	case len(in.RRSets) > 0:
		err = invalid("rrsets", "must be empty if a zone file is given")
	default:
		z, err = z.withFile(in.Zonefile)
	}
	if err != nil {
		return nil, err
	}
	z.identity = p.newIdentity(in.Name, valueOf(in.Labels))
	p.Zones.add(z)
	return z, nil
}

// addRRSets fills a zone that is not in the project yet.
func (z *zone) addRRSets(sets []schema.ZoneCreateRequestRRSet) error {
	for _, wanted := range sets {
		set, err := z.newRRSet(wanted)
		if err != nil {
			return err
		}
		z.RRSets = append(z.RRSets, set)
	}
	return nil
}

func checkTTL(ttl *int) error { return checkRange("ttl", valueOr(ttl, defaultTTL), 60, math.MaxInt32) }

func (z *zone) checkPrimary() error {
	if z.Mode != primaryMode {
		return refuse("incorrect_zone_mode", "only a primary zone has records of its own")
	}
	return nil
}

func updateZone(c *call, z *zone, in schema.ZoneUpdateRequest) (reply, error) {
	if err := c.Zones.update(z, identityUpdate{Labels: valueOf(in.Labels)}); err != nil {
		return reply{}, err
	}
	return getZone(c, z)
}

func deleteZone(c *call, z *zone) (reply, error) {
	if z.Protected {
		return reply{}, protected("zone")
	}
	return c.act("delete_zone", func() { c.Zones.remove(z) }, referTo(z))
}

// changeZoneTTL accepts a secondary zone: Hetzner's tests show that it does, though its documents say otherwise.
func changeZoneTTL(c *call, z *zone, in schema.ZoneChangeTTLRequest) (reply, error) {
	if err := checkTTL(&in.TTL); err != nil {
		return reply{}, err
	}
	return c.editZone("change_ttl", z, func() { z.TTL = in.TTL })
}

func protectZone(c *call, z *zone, in schema.ZoneChangeProtectionRequest) (reply, error) {
	return c.act("change_protection", func() { z.Protected = valueOr(in.Delete, z.Protected) }, referTo(z))
}
