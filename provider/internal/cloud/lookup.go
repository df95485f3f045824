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

// Every read through lookup is cached for the run and shared by all components, because the whole project shares one
// rate limit. A result may therefore be stale: call [Project.ClearCache] and read again before refusing an input. The
// methods that get a single resource return nil if it does not exist.

type cacheKey struct {
	kind string
	of   any
}

var allLoadBalancers = cacheKey{kind: "load balancers"}

// lookup returns the cached result for key, and calls read if there is none. Concurrent callers share one call. Errors
// are cached too, except for a cancellation.
func lookup[T any](ctx context.Context, p *Project, key cacheKey, read func(context.Context) (T, error)) (T, error) {
	for {
		stored, _ := p.cache.LoadOrStore(key, new(sync.OnceValues(func() (answer T, err error) {
			err = p.read(ctx, func() error { answer, err = read(ctx); return err })
			return answer, cmp.Or(ctx.Err(), err)
		})))
		answer, err := (*stored.(*func() (T, error)))()
		if !errors.Is(err, context.Canceled) {
			return answer, err
		}
		// The caller that made the request was cancelled. Drop its result, and try again unless this caller is
		// cancelled too.
		if p.cache.CompareAndDelete(key, stored); ctx.Err() != nil {
			return answer, err
		}
	}
}

// cachedResult returns a cache entry for a result that is already known.
func cachedResult[T any](answer T) *func() (T, error) {
	//nolint:unparam // Every cache entry has this signature.
	return new(func() (T, error) { return answer, nil })
}

// lookupBy is lookup for a single resource, by its ID or name.
func lookupBy[K, T any](
	ctx context.Context, p *Project, kind string, id K, get func(context.Context, K) (T, *hcloud.Response, error),
) (T, error) {
	return lookup(ctx, p, cacheKey{kind, id}, func(ctx context.Context) (T, error) {
		answer, _, err := get(ctx, id)
		return answer, err
	})
}

// ClearCache empties the cache, so that the next reads go to the API.
func (p *Project) ClearCache() { p.cache.Clear() }

// ClearLoadBalancersCache makes the next [Project.LoadBalancers] go to the API.
func (p *Project) ClearLoadBalancersCache() { p.cache.Delete(allLoadBalancers) }

// LoadBalancers lists the project's load balancers. There are few: Hetzner's default quota is 20.
func (p *Project) LoadBalancers(ctx context.Context) ([]*hcloud.LoadBalancer, error) {
	return lookup(ctx, p, allLoadBalancers, p.client.LoadBalancer.All)
}

// LoadBalancer finds a load balancer in the cached [Project.LoadBalancers], so it misses one that was created later.
func (p *Project) LoadBalancer(ctx context.Context, id int64) (*hcloud.LoadBalancer, error) {
	all, err := p.LoadBalancers(ctx)
	return Find(all, func(lb *hcloud.LoadBalancer) bool { return lb.ID == id }), err
}

// Types lists the load balancer types.
func (p *Project) Types(ctx context.Context) ([]*hcloud.LoadBalancerType, error) {
	return lookup(ctx, p, cacheKey{kind: "types"}, p.client.LoadBalancerType.All)
}

// Locations lists the locations in Hetzner's order.
func (p *Project) Locations(ctx context.Context) ([]*hcloud.Location, error) {
	return lookup(ctx, p, cacheKey{kind: "locations"}, p.client.Location.All)
}

// Servers lists the servers that a selector matches.
func (p *Project) Servers(ctx context.Context, selector string) ([]*hcloud.Server, error) {
	return lookup(ctx, p, cacheKey{"servers", selector}, func(ctx context.Context) ([]*hcloud.Server, error) {
		opts := hcloud.ServerListOpts{ListOpts: hcloud.ListOpts{LabelSelector: selector, PerPage: 50}}
		return p.client.Server.AllWithOpts(ctx, opts)
	})
}

// Server gets one server.
func (p *Project) Server(ctx context.Context, id int64) (*hcloud.Server, error) {
	return lookupBy(ctx, p, "server", id, p.client.Server.GetByID)
}

// ExpectServers fills the cache of [Project.Server] for many IDs. It lists the project's servers page by page, for as
// long as that takes fewer requests than getting each remaining server.
func (p *Project) ExpectServers(ctx context.Context, ids []int64) error {
	const minIDsToList = 5
	known := func(id int64) bool { _, ok := p.cache.Load(cacheKey{"server", id}); return ok }
	for page, last := 1, 1; page <= last; page++ {
		if ids = slices.DeleteFunc(ids, known); len(ids) < minIDsToList+last-page {
			break
		}
		err := p.read(ctx, func() error {
			opts := hcloud.ServerListOpts{ListOpts: hcloud.ListOpts{Page: page, PerPage: 50}}
			servers, response, err := p.client.Server.List(ctx, opts)
			if err != nil {
				return err
			}
			for _, server := range servers {
				if slices.Contains(ids, server.ID) {
					p.cache.Store(cacheKey{"server", server.ID}, cachedResult(server))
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
	return lookup(ctx, p, cacheKey{kind: "zones"}, p.client.Zone.All)
}

// Zone finds a zone in [Project.Zones].
func (p *Project) Zone(ctx context.Context, nameOrID string) (*hcloud.Zone, error) {
	all, err := p.Zones(ctx)
	return Find(all, func(z *hcloud.Zone) bool { return z.Name == nameOrID || spec.FormatID(z.ID) == nameOrID }), err
}

// RecordSets lists a zone's record sets of one name.
func (p *Project) RecordSets(ctx context.Context, zone, name string) ([]*hcloud.ZoneRRSet, error) {
	return lookup(ctx, p, cacheKey{"records of " + zone, name}, func(ctx context.Context) ([]*hcloud.ZoneRRSet, error) {
		opts := hcloud.ZoneRRSetListOpts{Name: name}
		sets, err := p.client.Zone.AllRRSetsWithOpts(ctx, &hcloud.Zone{Name: zone}, opts)
		return sets, unlessNotFound(err)
	})
}

// RecordSet finds the record set for part in [Project.RecordSets].
func (p *Project) RecordSet(ctx context.Context, part spec.Part) (*hcloud.ZoneRRSet, error) {
	sets, err := p.RecordSets(ctx, part.Zone, part.Key)
	return Find(sets, func(set *hcloud.ZoneRRSet) bool { return spec.PartKind(set.Type) == part.Kind }), err
}

// Existing returns the parts that exist. A certificate or a record set must have the owner's label, and any other part
// must be on lb, which may be nil. A certificate that Hetzner failed to issue does not count.
func (p *Project) Existing(
	ctx context.Context, owner string, lb *hcloud.LoadBalancer, parts spec.Parts,
) (spec.Parts, error) {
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
