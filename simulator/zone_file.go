package simulator

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/zonefile"
)

func exportZoneFile(_ *call, z *zone) (reply, error) {
	if err := z.checkPrimary(); err != nil {
		return reply{}, err
	}
	file := zonefile.File{Origin: z.Name + ".", TTL: &z.TTL}
	for _, set := range z.RRSets {
		for _, r := range z.published(set) {
			file.Records = append(file.Records, zonefile.Record{Name: set.Name, Type: set.Type, TTL: set.TTL, Value: r.Value, Comment: r.Comment})
		}
	}
	return ok(object{"zonefile": file.String()})
}

func importZoneFile(c *call, z *zone, in schema.ZoneImportZonefileRequest) (reply, error) {
	err := z.checkPrimary()
	for _, set := range z.RRSets {
		err = cmp.Or(err, set.checkUnprotected())
	}
	imported, fileErr := z.withFile(in.Zonefile)
	if err := cmp.Or(err, fileErr); err != nil {
		return reply{}, err
	}
	return c.editZone("import_zonefile", z, func() { *z = *imported })
}

// withFile returns a copy of the zone that has the file's records and TTL in place of its own.
func (z zone) withFile(text string) (*zone, error) {
	file, err := zonefile.Parse(text)
	if err != nil {
		return nil, invalid("zonefile", "%v", err)
	}
	if file.Origin != "" && !strings.EqualFold(file.Origin, z.Name+".") {
		return nil, invalid("zonefile", "$ORIGIN must be %s., not %s", z.Name, file.Origin)
	}
	z.TTL, z.RRSets = valueOr(file.TTL, z.TTL), nil
	if err := cmp.Or(checkTTL(&z.TTL), z.addRRSets(z.group(file.Records))); err != nil {
		return nil, invalid("zonefile", "%s", asRefusal(err).Message)
	}

	delegation := valueOf(z.rrset(apex, "NS")).Records
	switch {
	case z.rrset(apex, "SOA") == nil:
		return nil, invalid("zonefile", "needs an SOA record")
	case slices.ContainsFunc(nameServers, func(name string) bool { return indexOfValue(delegation, record{Value: name}) < 0 }):
		return nil, invalid("zonefile", "needs NS records for %s", strings.Join(nameServers, " "))
	}
	return &z, nil
}

// group gathers records into RRSets, each with the first TTL that its records give.
func (z *zone) group(records []zonefile.Record) []schema.ZoneCreateRequestRRSet {
	var sets []schema.ZoneCreateRequestRRSet
	for _, r := range records {
		name := z.relative(r.Name)
		i := slices.IndexFunc(sets, func(set schema.ZoneCreateRequestRRSet) bool { return set.Name == name && set.Type == r.Type })
		if i < 0 {
			i, sets = len(sets), append(sets, schema.ZoneCreateRequestRRSet{Name: name, Type: r.Type})
		}
		sets[i].TTL = cmp.Or(sets[i].TTL, r.TTL)
		sets[i].Records = append(sets[i].Records, record{Value: r.Value, Comment: r.Comment})
	}
	return sets
}

// relative is the API's form of a name. One outside the zone keeps its trailing dot, and so is refused later.
func (z *zone) relative(name string) string {
	full := z.absolute(name)
	if full == z.Name {
		return apex
	}
	if inside, found := strings.CutSuffix(full, "."+z.Name); found {
		return inside
	}
	return name
}
