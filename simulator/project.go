package simulator

import (
	"cmp"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"time"
)

// idFloor lies below every ID the simulator hands out, so that a client that cuts IDs to 32 bits fails.
const idFloor = 1 << 32

// project is everything an account holds. Its JSON form is the snapshot format, so keep the tags stable.
type project struct {
	Networks         table[*network]        `json:"networks,omitempty"`
	Servers          table[*server]         `json:"servers,omitempty"`
	LoadBalancers    table[*loadBalancer]   `json:"load_balancers,omitempty"`
	PrimaryIPs       table[*primaryIP]      `json:"primary_ips,omitempty"`
	Certificates     table[*certificate]    `json:"certificates,omitempty"`
	Zones            table[*zone]           `json:"zones,omitempty"`
	SSHKeys          table[*sshKey]         `json:"ssh_keys,omitempty"`
	PlacementGroups  table[*placementGroup] `json:"placement_groups,omitempty"`
	Firewalls        table[*firewall]       `json:"firewalls,omitempty"`
	Volumes          table[*volume]         `json:"volumes,omitempty"`
	FloatingIPs      table[*floatingIP]     `json:"floating_ips,omitempty"`
	Images           table[*image]          `json:"images,omitempty"`
	DedicatedServers []netip.Addr           `json:"dedicated_servers,omitempty"`
	StoppedDedicated []netip.Addr           `json:"stopped_dedicated_servers,omitempty"`
	DeprecatedTypes  []string               `json:"deprecated_load_balancer_types,omitempty"`
	SoldOut          []offer                `json:"sold_out,omitempty"`

	lastID int64
}

// identity is what every resource has.
type identity struct {
	ID      int64             `json:"id"`
	Name    string            `json:"name"`
	Labels  map[string]string `json:"labels,omitempty"`
	Created time.Time         `json:"created"`
}

func (p *project) newIdentity(name string, labels map[string]string) identity {
	p.lastID++
	return identity{ID: p.lastID, Name: name, Labels: maps.Clone(labels), Created: wireTime(time.Now())}
}

func (i *identity) base() *identity { return i }

// resource is a pointer to a struct that embeds identity.
type resource interface {
	comparable
	base() *identity
	// kind is the API's name for the resource type. It works on a nil pointer.
	kind() string
}

// table holds the resources of one kind, ordered by ID.
type table[T resource] []T

func (t table[T]) search(id int64) (int, bool) {
	return slices.BinarySearchFunc(t, id, func(r T, id int64) int { return cmp.Compare(r.base().ID, id) })
}

// get returns the resource with the ID, or nil.
func (t table[T]) get(id int64) T {
	if i, found := t.search(id); found {
		return t[i]
	}
	var none T
	return none
}

// find is get for an ID that a client gave.
func (t table[T]) find(id int64) (T, error) {
	var none T
	if r := t.get(id); r != none {
		return r, nil
	}
	return none, notFound(none.kind(), id)
}

// findAll is find for a list of IDs.
func (t table[T]) findAll(ids []int64) ([]T, error) {
	for _, id := range ids {
		if err := t.checkExists(id); err != nil {
			return nil, err
		}
	}
	return mapped(ids, t.get), nil
}

// findInPath is find for a path segment.
func (t table[T]) findInPath(segment string) (T, error) {
	id, err := strconv.ParseInt(segment, 10, 64)
	if err != nil {
		var none T
		return none, notFound(none.kind(), segment)
	}
	return t.find(id)
}

// named returns the resource with the name, or nil.
func (t table[T]) named(name string) T {
	r, _ := first(t, func(r T) bool { return r.base().Name == name })
	return r
}

func (t *table[T]) add(r T) {
	i, _ := t.search(r.base().ID)
	*t = slices.Insert(*t, i, r)
}

func (t *table[T]) remove(r T) {
	if i, found := t.search(r.base().ID); found {
		*t = slices.Delete(*t, i, i+1)
	}
}

// checkNew checks the name and labels of a resource that is about to be added.
func (t table[T]) checkNew(name string, labels map[string]string) error {
	return cmp.Or(checkName(name), checkLabels(labels), t.checkNameFree(name))
}

func (t table[T]) checkNameFree(name string) error {
	var none T
	if t.named(name) != none {
		return notUnique("name", name)
	}
	return nil
}

// identityUpdate is the body of a PUT. Labels, when given, replace all others.
type identityUpdate struct {
	Name   *string           `json:"name"`
	Labels map[string]string `json:"labels"`
}

func (t table[T]) update(r T, in identityUpdate) error {
	current := r.base()
	name := valueOr(in.Name, current.Name)
	if name != current.Name {
		if err := t.checkNew(name, nil); err != nil {
			return err
		}
	}
	if err := checkLabels(in.Labels); err != nil {
		return err
	}
	current.Name = name
	if in.Labels != nil {
		current.Labels = in.Labels
	}
	return nil
}

func idsOf[T resource](resources []T) []int64 {
	return mapped(resources, func(r T) int64 { return r.base().ID })
}
