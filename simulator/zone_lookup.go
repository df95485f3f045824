package simulator

import (
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"
)

// maxAliases ends a loop of CNAME records.
const maxAliases = 8

// lookUp answers as the zones' name servers would. It follows CNAME records as far as they stay in the project.
func (c *Cloud) lookUp(name, recordType string) ([]netip.Addr, time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	ttl := math.MaxInt32
	for range maxAliases {
		z := c.project.zoneOf(name)
		if z == nil {
			break
		}
		set, found := first(z.answersFor(name), func(set *rrset) bool { return set.Type == recordType || set.Type == "CNAME" })
		if !found {
			return nil, z.negativeTTL()
		}
		ttl = min(ttl, valueOr(set.TTL, z.TTL))
		if set.Type == recordType {
			return mapped(set.Records, func(r record) netip.Addr {
				address, _ := netip.ParseAddr(r.Value) // Checked when it was stored.
				return address
			}), seconds(ttl)
		}
		name = z.absolute(set.Records[0].Value)
	}
	return nil, 0
}

// negativeTTL is the last field of the zone's SOA record, which is an hour unless someone has changed it.
func (z *zone) negativeTTL() time.Duration {
	soa, found := first(z.RRSets, func(set *rrset) bool { return set.Type == "SOA" })
	if !found {
		return 0
	}
	minimum, _ := strconv.Atoi(strings.Fields(soa.Records[0].Value)[soaFields-1])
	return seconds(minimum)
}

// zoneOf returns the innermost zone that holds the name, or nil.
func (p *project) zoneOf(name string) *zone {
	for ; name != ""; name = parentName(name) {
		if z := p.Zones.named(name); z != nil {
			return z
		}
	}
	return nil
}

// answersFor returns a name's RRSets, or else those of the wildcard under its nearest ancestor that exists (RFC 4592).
func (z *zone) answersFor(name string) []*rrset {
	owner := name
	for ancestor := name; ancestor != z.Name && !z.has(ancestor); {
		ancestor = parentName(ancestor)
		owner = "*." + ancestor
	}
	return filter(z.RRSets, func(set *rrset) bool { return z.absolute(set.Name) == owner })
}

// has reports whether a name has records, or names below it have.
func (z *zone) has(name string) bool {
	return slices.ContainsFunc(z.RRSets, func(set *rrset) bool { return strings.HasSuffix("."+z.absolute(set.Name), "."+name) })
}

// absolute completes a name as a zone file would, and leaves the trailing dot out.
func (z *zone) absolute(name string) string {
	if name == apex {
		return z.Name
	}
	name, complete := strings.CutSuffix(strings.ToLower(name), ".")
	if complete {
		return name
	}
	return name + "." + z.Name
}

func parentName(name string) string {
	_, parent, _ := strings.Cut(name, ".")
	return parent
}
