package simulator

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	apex             = "@"
	maxRRSetsPerPage = 100
)

var (
	rrsetName  = regexp.MustCompile(`^(@|(\*|[a-z0-9_-]{1,63})(\.[a-z0-9_-]{1,63})*)$`)
	rrsetTypes = []string{
		"A", "AAAA", "CAA", "CNAME", "DS", "HINFO", "HTTPS", "MX", "NS", "PTR", "RP", "SOA", "SRV", "SVCB", "TLSA", "TXT",
	}
)

var rrsetRoutes = []route{
	{"GET /zones/*/rrsets", on(pathZone, listRRSets)},
	{"POST /zones/*/rrsets", onWith(pathZone, createRRSet)},
	{"GET /zones/*/rrsets/*/*", on(pathRRSet, getRRSet)},
	{"PUT /zones/*/rrsets/*/*", onWith(pathRRSet, updateRRSet)},
	{"DELETE /zones/*/rrsets/*/*", on(pathUnprotectedRRSet, deleteRRSet)},
	{"POST /zones/*/rrsets/*/*/actions/set_records", onWith(pathUnprotectedRRSet, setRecords)},
	{"POST /zones/*/rrsets/*/*/actions/add_records", onWith(pathZone, addRecords)},
	{"POST /zones/*/rrsets/*/*/actions/remove_records", onWith(pathUnprotectedRRSet, removeRecords)},
	{"POST /zones/*/rrsets/*/*/actions/update_records", onWith(pathUnprotectedRRSet, updateRecords)},
	{"POST /zones/*/rrsets/*/*/actions/change_ttl", onWith(pathUnprotectedRRSet, changeRRSetTTL)},
	{"POST /zones/*/rrsets/*/*/actions/change_protection", onWith(pathRRSet, protectRRSet)},
}

type record = schema.ZoneRRSetRecord

type rrset struct {
	Name      string            `json:"name"`
	Type      string            `json:"type"`
	TTL       *int              `json:"ttl,omitempty"`
	Labels    map[string]string `json:"labels,omitempty"`
	Records   []record          `json:"records"`
	Protected bool              `json:"protected,omitempty"`
}

func (set *rrset) id() string { return set.Name + "/" + set.Type }

// zonedRRSet is an RRSet together with its zone.
type zonedRRSet struct {
	*rrset
	zone *zone
}

// rrset returns the set with the name and type, or nil.
func (z *zone) rrset(name, rrsetType string) *rrset {
	set, _ := first(z.RRSets, func(set *rrset) bool { return set.Name == name && set.Type == rrsetType })
	return set
}

func pathRRSet(c *call) (zonedRRSet, error) {
	z, err := pathZone(c)
	if err != nil {
		return zonedRRSet{}, err
	}
	set := z.rrset(c.args[1], c.args[2])
	if set == nil {
		return zonedRRSet{}, cmp.Or(z.checkPrimary(), notFound("rrset", c.args[1]+"/"+c.args[2]))
	}
	return zonedRRSet{set, z}, nil
}

func pathUnprotectedRRSet(c *call) (zonedRRSet, error) {
	set, err := pathRRSet(c)
	if err != nil {
		return set, err
	}
	return set, set.checkUnprotected()
}

func (set *rrset) checkUnprotected() error {
	if set.Protected {
		return protected("rrset")
	}
	return nil
}

func (z *zone) renderRRSet(set *rrset) schema.ZoneRRSet {
	return schema.ZoneRRSet{
		ID: set.id(), Zone: z.ID, Name: set.Name, Type: set.Type, TTL: set.TTL, Records: z.published(set),
		Labels: wireLabels(set.Labels), Protection: schema.ZoneRRSetProtection{Change: set.Protected},
	}
}

func listRRSets(c *call, z *zone) (reply, error) {
	labels, err := parseSelector(c.query.Get("label_selector"))
	if err := cmp.Or(z.checkPrimary(), err); err != nil {
		return reply{}, err
	}
	sets := filter(z.RRSets, func(set *rrset) bool {
		return c.wants("name", set.Name) && c.wants("type", set.Type) && labels.matches(set.Labels)
	})
	return ok(page(c, "rrsets", maxRRSetsPerPage, sets, z.renderRRSet))
}

func getRRSet(_ *call, set zonedRRSet) (reply, error) {
	return ok(object{"rrset": set.zone.renderRRSet(set.rrset)})
}

func createRRSet(c *call, z *zone, in schema.ZoneCreateRequestRRSet) (reply, error) {
	set, err := z.newRRSet(in)
	if err != nil {
		return reply{}, err
	}
	r, err := c.editZone("create_rrset", z, func() { z.RRSets = append(z.RRSets, set) })
	r.body["rrset"] = z.renderRRSet(set)
	return r, err
}

func (z *zone) newRRSet(in schema.ZoneCreateRequestRRSet) (*rrset, error) {
	set := &rrset{Name: in.Name, Type: in.Type, TTL: in.TTL, Labels: valueOf(in.Labels), Records: in.Records}
	if !rrsetName.MatchString(set.Name) {
		return nil, invalid("name", "%q is not a lower-case name relative to the zone, or @", set.Name)
	}
	err := cmp.Or(
		z.checkPrimary(), checkOneOf("type", set.Type, rrsetTypes...), checkTTL(set.TTL),
		checkLabels(set.Labels), checkRecords(set.Type, set.Records),
	)
	if err != nil {
		return nil, err
	}
	for _, other := range z.RRSets {
		if other.id() == set.id() {
			return nil, notUnique("name", set.id())
		}
		if other.Name == set.Name && (other.Type == "CNAME" || set.Type == "CNAME") {
			return nil, invalid("type", "a CNAME cannot share its name, and %s exists", other.id())
		}
	}
	return set, nil
}

func updateRRSet(c *call, set zonedRRSet, in schema.ZoneRRSetUpdateRequest) (reply, error) {
	if err := checkLabels(valueOf(in.Labels)); err != nil {
		return reply{}, err
	}
	set.Labels = valueOr(in.Labels, set.Labels)
	return getRRSet(c, set)
}

func deleteRRSet(c *call, set zonedRRSet) (reply, error) {
	if err := set.checkRemovable(); err != nil {
		return reply{}, err
	}
	return c.editZone("delete_rrset", set.zone, set.remove)
}

func (set *rrset) checkRemovable() error {
	if set.Type == "SOA" {
		return invalid("type", "the SOA record comes and goes with its zone")
	}
	return nil
}

func (set zonedRRSet) remove() {
	set.zone.RRSets = slices.DeleteFunc(set.zone.RRSets, func(other *rrset) bool { return other == set.rrset })
}

func changeRRSetTTL(c *call, set zonedRRSet, in schema.ZoneRRSetChangeTTLRequest) (reply, error) {
	if err := checkTTL(in.TTL); err != nil {
		return reply{}, err
	}
	return c.editZone("change_rrset_ttl", set.zone, func() { set.TTL = in.TTL })
}

func protectRRSet(c *call, set zonedRRSet, in schema.ZoneRRSetChangeProtectionRequest) (reply, error) {
	return c.act("change_rrset_protection", func() { set.Protected = valueOr(in.Change, set.Protected) }, referTo(set.zone))
}
