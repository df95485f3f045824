package simulator

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	defaultLocation         = "fsn1"
	defaultNetworkZone      = "eu-central"
	defaultLoadBalancerType = "lb11"

	includedTraffic = 20 << 40 // Bytes a month.
)

var catalogRoutes = []route{
	{"GET /locations", locations.list},
	{"GET /locations/*", locations.get},
	{"GET /server_types", func(c *call) (reply, error) { return c.stocked(currentServerTypes).list(c) }},
	{"GET /server_types/*", func(c *call) (reply, error) { return c.stocked(serverTypes).get(c) }},
	{"GET /isos", listISOs},
	{"GET /isos/*", isos.get},
	{"GET /load_balancer_types", func(c *call) (reply, error) { return c.loadBalancerTypes().list(c) }},
	{"GET /load_balancer_types/*", func(c *call) (reply, error) { return c.loadBalancerTypes().get(c) }},
}

// catalog is a list of things that Hetzner offers and no client can change.
type catalog[T any] struct {
	kind    string
	key     func(T) (id int64, name string)
	entries []T
}

func (cat catalog[T]) lookup(wanted schema.IDOrName) (T, bool) {
	return first(cat.entries, func(entry T) bool {
		id, name := cat.key(entry)
		return id == wanted.ID || name == wanted.Name
	})
}

// choose returns the entry that a request's field, which is named after the kind, asks for.
func (cat catalog[T]) choose(wanted schema.IDOrName) (T, error) {
	entry, found := cat.lookup(wanted)
	if !found {
		return entry, invalid(cat.kind, "unknown %s %s", cat.kind, mustMarshal(wanted))
	}
	return entry, nil
}

// named returns an entry whose name was checked when it was stored.
func (cat catalog[T]) named(name string) T {
	entry, _ := cat.lookup(schema.IDOrName{Name: name})
	return entry
}

func (cat catalog[T]) where(keep func(T) bool) catalog[T] {
	cat.entries = filter(cat.entries, keep)
	return cat
}

func (cat catalog[T]) list(c *call) (reply, error) {
	entries := filter(cat.entries, func(entry T) bool {
		_, name := cat.key(entry)
		return c.wants("name", name)
	})
	return ok(page(c, cat.kind+"s", maxPerPage, entries, asIs))
}

func (cat catalog[T]) get(c *call) (reply, error) {
	entry, found := cat.lookup(schema.IDOrName{ID: idOrName(c.args[0]).ID})
	if !found {
		return reply{}, notFound(cat.kind, c.args[0])
	}
	return ok(object{cat.kind: entry})
}

func idOrName(text string) schema.IDOrName {
	if id, err := strconv.ParseInt(text, 10, 64); err == nil {
		return schema.IDOrName{ID: id}
	}
	return schema.IDOrName{Name: text}
}

var locations = catalog[schema.Location]{
	kind: "location",
	key:  func(l schema.Location) (int64, string) { return l.ID, l.Name },
	entries: []schema.Location{
		newLocation(1, "fsn1", "eu-central", "Falkenstein", "DE", 50.48, 12.37),
		newLocation(2, "nbg1", "eu-central", "Nuremberg", "DE", 49.45, 11.08),
		newLocation(3, "hel1", "eu-central", "Helsinki", "FI", 60.17, 24.94),
		newLocation(4, "ash", "us-east", "Ashburn, VA", "US", 39.05, -77.49),
		newLocation(5, "hil", "us-west", "Hillsboro, OR", "US", 45.54, -122.95),
		newLocation(6, "sin", "ap-southeast", "Singapore", "SG", 1.28, 103.83),
	},
}

func newLocation(id int64, name, networkZone, city, country string, latitude, longitude float64) schema.Location {
	return schema.Location{
		ID: id, Name: name, NetworkZone: networkZone, Description: city, City: city, Country: country,
		Latitude: latitude, Longitude: longitude,
	}
}

func firstLocationIn(networkZone string) (schema.Location, error) {
	location, found := first(locations.entries, func(l schema.Location) bool { return l.NetworkZone == networkZone })
	if !found {
		return location, invalid("network_zone", "unknown network zone %q", networkZone)
	}
	return location, nil
}

func (p *project) loadBalancerTypes() catalog[schema.LoadBalancerType] {
	newType := func(id int64, name string, services, targets, certificates, connections int) schema.LoadBalancerType {
		t := schema.LoadBalancerType{
			ID: id, Name: name, Description: strings.ToUpper(name), Prices: []schema.PricingLoadBalancerTypePrice{},
			MaxServices: services, MaxTargets: targets, MaxAssignedCertificates: certificates, MaxConnections: connections,
		}
		if slices.Contains(p.DeprecatedTypes, name) {
			// Always announced today, so that the type stays on sale however old a snapshot is.
			today := time.Now().UTC().Truncate(24 * time.Hour)
			t.Deprecated = new(today.Format(time.RFC3339)) //nolint:staticcheck // Older clients read only this field.
			t.Deprecation = &schema.DeprecationInfo{Announced: today, UnavailableAfter: today.AddDate(0, 3, 0)}
		}
		return t
	}
	return catalog[schema.LoadBalancerType]{
		kind: "load_balancer_type",
		key:  func(t schema.LoadBalancerType) (int64, string) { return t.ID, t.Name },
		entries: []schema.LoadBalancerType{
			newType(1, "lb11", 5, 25, 10, 10_000),
			newType(2, "lb21", 15, 75, 25, 20_000),
			newType(3, "lb31", 30, 150, 50, 40_000),
		},
	}
}
