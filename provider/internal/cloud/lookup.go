package cloud

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Look-ups are made once a run and shared by all components, since the rate limit is the whole
// project's. An answer may therefore be old: call [Project.ClearCache] and look again before refusing.
// Those for one thing return nil if it does not exist.

type lookupKey struct {
	kind string
	of   any
}

var allLoadBalancers = lookupKey{kind: "load balancers"}

func lookup[T any](ctx context.Context, p *Project, key lookupKey, read func(context.Context) (T, error)) (T, error) {
	for {
		stored, _ := p.lookups.LoadOrStore(key, new(sync.OnceValues(func() (answer T, err error) {
			err = p.read(ctx, func() error { answer, err = read(ctx); return err })
			return answer, cmp.Or(ctx.Err(), err)
		})))
		answer, err := (*stored.(*func() (T, error)))()
		if !errors.Is(err, context.Canceled) {
			return answer, err
		}
		// The first caller was cancelled, which is no answer for the others.
		if p.lookups.CompareAndDelete(key, stored); ctx.Err() != nil {
			return answer, err
		}
	}
}

// answered is a look-up that needs no request.
func answered[T any](answer T) *func() (T, error) {
	return new(func() (T, error) { return answer, nil }) //nolint:unparam // Every stored look-up has this signature.
}

// lookupBy looks one thing up by its ID or name.
func lookupBy[K, T any](
	ctx context.Context, p *Project, kind string, id K, get func(context.Context, K) (T, *hcloud.Response, error),
) (T, error) {
	return lookup(ctx, p, lookupKey{kind, id}, func(ctx context.Context) (T, error) {
		answer, _, err := get(ctx, id)
		return answer, err
	})
}

// ClearCache makes every look-up ask again.
func (p *Project) ClearCache() { p.lookups.Clear() }

// LoadBalancers lists the project's load balancers. There are few: Hetzner's default quota is 20.
func (p *Project) LoadBalancers(ctx context.Context) ([]*hcloud.LoadBalancer, error) {
	return lookup(ctx, p, allLoadBalancers, p.client.LoadBalancer.All)
}

// LoadBalancer picks one from [Project.LoadBalancers], which lacks those made since.
func (p *Project) LoadBalancer(ctx context.Context, id int64) (*hcloud.LoadBalancer, error) {
	all, err := p.LoadBalancers(ctx)
	return Find(all, func(lb *hcloud.LoadBalancer) bool { return lb.ID == id }), err
}

// Types lists the load balancer types.
func (p *Project) Types(ctx context.Context) ([]*hcloud.LoadBalancerType, error) {
	return lookup(ctx, p, lookupKey{kind: "types"}, p.client.LoadBalancerType.All)
}

// Locations lists the locations in Hetzner's order.
func (p *Project) Locations(ctx context.Context) ([]*hcloud.Location, error) {
	return lookup(ctx, p, lookupKey{kind: "locations"}, p.client.Location.All)
}

// Servers lists the servers that a selector matches.
func (p *Project) Servers(ctx context.Context, selector string) ([]*hcloud.Server, error) {
	return lookup(ctx, p, lookupKey{"servers", selector}, func(ctx context.Context) ([]*hcloud.Server, error) {
		return p.client.Server.AllWithOpts(ctx, hcloud.ServerListOpts{ListOpts: hcloud.ListOpts{LabelSelector: selector, PerPage: 50}})
	})
}

// Server gets one server.
func (p *Project) Server(ctx context.Context, id int64) (*hcloud.Server, error) {
	return lookupBy(ctx, p, "server", id, p.client.Server.GetByID)
}

// ExpectServers prepares [Project.Server] for many IDs. It pages through the project's servers while that is cheaper than asking for each.
func (p *Project) ExpectServers(ctx context.Context, ids []int64) error {
	const worthAPage = 5
	known := func(id int64) bool { _, ok := p.lookups.Load(lookupKey{"server", id}); return ok }
	for page, last := 1, 1; page <= last; page++ {
		if ids = slices.DeleteFunc(ids, known); len(ids) < worthAPage+last-page {
			break
		}
		err := p.read(ctx, func() error {
			servers, response, err := p.client.Server.List(ctx, hcloud.ServerListOpts{ListOpts: hcloud.ListOpts{Page: page, PerPage: 50}})
			if err != nil {
				return err
			}
			for _, server := range servers {
				if slices.Contains(ids, server.ID) {
					p.lookups.Store(lookupKey{"server", server.ID}, answered(server))
				}
			}
			last = response.Meta.Pagination.LastPage
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Certificate gets one certificate.
func (p *Project) Certificate(ctx context.Context, id int64) (*hcloud.Certificate, error) {
	return lookupBy(ctx, p, "certificate", id, p.client.Certificate.GetByID)
}

// CertificateNamed gets one certificate by its name.
func (p *Project) CertificateNamed(ctx context.Context, name string) (*hcloud.Certificate, error) {
	return lookupBy(ctx, p, "certificate", name, p.client.Certificate.GetByName)
}

// PrimaryIP gets one Primary IP.
func (p *Project) PrimaryIP(ctx context.Context, id int64) (*hcloud.PrimaryIP, error) {
	return lookupBy(ctx, p, "primary IP", id, p.client.PrimaryIP.GetByID)
}

// Zones lists the project's DNS zones.
func (p *Project) Zones(ctx context.Context) ([]*hcloud.Zone, error) {
	return lookup(ctx, p, lookupKey{kind: "zones"}, p.client.Zone.All)
}

// Zone picks one from [Project.Zones].
func (p *Project) Zone(ctx context.Context, nameOrID string) (*hcloud.Zone, error) {
	all, err := p.Zones(ctx)
	return Find(all, func(z *hcloud.Zone) bool { return z.Name == nameOrID || spec.FormatID(z.ID) == nameOrID }), err
}

// RecordSets lists a zone's record sets of one name.
func (p *Project) RecordSets(ctx context.Context, zone, name string) ([]*hcloud.ZoneRRSet, error) {
	return lookup(ctx, p, lookupKey{"records of " + zone, name}, func(ctx context.Context) ([]*hcloud.ZoneRRSet, error) {
		sets, err := p.client.Zone.AllRRSetsWithOpts(ctx, &hcloud.Zone{Name: zone}, hcloud.ZoneRRSetListOpts{Name: name})
		return sets, unlessNotFound(err)
	})
}

// RecordSet picks one from [Project.RecordSets].
func (p *Project) RecordSet(ctx context.Context, part spec.Part) (*hcloud.ZoneRRSet, error) {
	sets, err := p.RecordSets(ctx, part.Zone, part.Key)
	return Find(sets, func(set *hcloud.ZoneRRSet) bool { return spec.PartKind(set.Type) == part.Kind }), err
}

// Existing returns those of parts that exist: on lb, which may be nil, or by themselves with the owner's label.
// A certificate that could not be issued does not count.
func (p *Project) Existing(ctx context.Context, owner string, lb *hcloud.LoadBalancer, parts spec.Parts) (spec.Parts, error) {
	existing := parts.Where(spec.PartsOf(lb).Has)
	if owner == "" {
		return existing, nil
	}
	for _, part := range parts.Where(spec.Part.Standalone) {
		labels, err := p.labelsOf(ctx, owner, part)
		if err != nil {
			return nil, err
		}
		if spec.Owns(owner, labels) {
			existing = append(existing, part)
		}
	}
	return existing, nil
}

func (p *Project) labelsOf(ctx context.Context, owner string, part spec.Part) (map[string]string, error) {
	if part.Kind == spec.CertificatePart {
		certificate, err := p.CertificateNamed(ctx, spec.CertificateName(owner, part.Key))
		if certificate == nil || certificate.Status != nil && certificate.Status.IsFailed() {
			return nil, err
		}
		return certificate.Labels, nil
	}
	set, err := p.RecordSet(ctx, part)
	return cmp.Or(set, &hcloud.ZoneRRSet{}).Labels, err
}

// Find returns the first of items that matches, or nil.
func Find[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}
