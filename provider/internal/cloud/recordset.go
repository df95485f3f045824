package cloud

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Records are the desired contents of a record set.
type Records struct {
	// Owner is the component's owner label, without [spec.PublisherSuffix].
	Owner string
	// Addresses are sorted.
	Addresses []string
	TTL       int
}

// AreIn reports whether set, which may be nil, already has the desired label, TTL and addresses.
func (r Records) AreIn(set *hcloud.ZoneRRSet) bool {
	return set != nil && set.Labels[spec.OwnerLabel] == r.labelFor(set) && r.hasTTLOf(set) &&
		slices.Equal(AddressesIn(set), r.Addresses)
}

// labelFor returns the owner label that set should have. Only a set that the component creates is labelled, so that one
// which it took over is not deleted with the component.
func (r Records) labelFor(set *hcloud.ZoneRRSet) string {
	if set == nil || MadeBy(r.Owner, set) {
		return spec.Publisher(r.Owner)
	}
	return ""
}

// MadeBy reports whether set, which may be nil, has the owner's label. It also accepts the label without
// [spec.PublisherSuffix], which state formats 1 and 2 used.
func MadeBy(owner string, set *hcloud.ZoneRRSet) bool {
	return set != nil && (spec.Owns(spec.Publisher(owner), set.Labels) || spec.Owns(owner, set.Labels))
}

func (r Records) hasTTLOf(set *hcloud.ZoneRRSet) bool { return set.TTL != nil && *set.TTL == r.TTL }

// AddressesIn returns the values of an A or AAAA set, which may be nil, sorted and in their usual spelling.
func AddressesIn(set *hcloud.ZoneRRSet) []string {
	if set == nil {
		return nil
	}
	addresses := slice.Map(set.Records, func(r hcloud.ZoneRRSetRecord) string { return net.ParseIP(r.Value).String() })
	slices.Sort(addresses)
	return addresses
}

// AddressesOf returns all addresses of some load balancers, which may be nil.
func AddressesOf(lbs ...*hcloud.LoadBalancer) (addresses []string) {
	for _, lb := range lbs {
		if lb == nil {
			continue
		}
		addresses = append(addresses, lb.PublicNet.IPv4.IP.String(), lb.PublicNet.IPv6.IP.String())
		for _, attached := range lb.PrivateNet {
			addresses = append(addresses, attached.IP.String())
		}
	}
	return addresses
}

// Publish writes want to a record set, or deletes the set if want has no addresses. seen is the set as the caller
// checked it, or nil if there was none. Publish fails without writing if someone else has created or relabelled the set
// since.
func (p *Project) Publish(ctx context.Context, part spec.Part, seen *hcloud.ZoneRRSet, want Records) error {
	err := p.Retry(ctx, func() error {
		set, err := p.currentRecordSet(ctx, part)
		ownerChanged := set != nil && !MadeBy(want.Owner, set) &&
			(seen == nil || seen.Labels[spec.OwnerLabel] != set.Labels[spec.OwnerLabel])
		switch {
		case err != nil, set == nil && len(want.Addresses) == 0, want.AreIn(set):
			return err
		case ownerChanged:
			return errors.New("it has passed to another owner during this run: run again to see what it holds now")
		case len(want.Addresses) == 0:
			return p.deleteRecordSet(ctx, set)
		default:
			return p.putRecords(ctx, part, set, want)
		}
	})
	if err != nil {
		return fmt.Errorf("writing %s: %w", part, err)
	}
	return nil
}

// putRecords creates a set, or changes it in place so that its name keeps resolving. It changes the label last, so that
// the set keeps its previous owner if an earlier write fails.
func (p *Project) putRecords(ctx context.Context, part spec.Part, set *hcloud.ZoneRRSet, want Records) error {
	zones, wait, label := &p.client.Zone, waitFor(ctx, p.client), want.labelFor(set)
	records := slice.Map(want.Addresses, func(address string) hcloud.ZoneRRSetRecord {
		return hcloud.ZoneRRSetRecord{Value: address}
	})
	if set == nil {
		created, response, err := zones.CreateRRSet(ctx, &hcloud.Zone{Name: part.Zone}, hcloud.ZoneRRSetCreateOpts{
			Name: part.Key, Type: hcloud.ZoneRRSetType(part.Kind), TTL: &want.TTL, Records: records,
			Labels: map[string]string{spec.OwnerLabel: label},
		})
		return wait(created.Action, response, err)
	}

	if !slices.Equal(AddressesIn(set), want.Addresses) {
		if err := wait(zones.SetRRSetRecords(ctx, set, hcloud.ZoneRRSetSetRecordsOpts{Records: records})); err != nil {
			return err
		}
	}
	if !want.hasTTLOf(set) {
		if err := wait(zones.ChangeRRSetTTL(ctx, set, hcloud.ZoneRRSetChangeTTLOpts{TTL: &want.TTL})); err != nil {
			return err
		}
	}
	if set.Labels[spec.OwnerLabel] == label {
		return nil
	}
	if set.Labels[spec.OwnerLabel] = label; label == "" {
		delete(set.Labels, spec.OwnerLabel)
	}
	_, _, err := zones.UpdateRRSet(ctx, set, hcloud.ZoneRRSetUpdateOpts{Labels: set.Labels})
	return err
}

// Withdraw takes some addresses out of a record set.
func (p *Project) Withdraw(ctx context.Context, part spec.Part, addresses []string) error {
	return p.Retry(ctx, func() error {
		set, err := p.currentRecordSet(ctx, part)
		if !HasAny(set, addresses) {
			return err
		}
		records := slices.DeleteFunc(set.Records, func(r hcloud.ZoneRRSetRecord) bool {
			return !slices.Contains(addresses, net.ParseIP(r.Value).String())
		})
		opts := hcloud.ZoneRRSetRemoveRecordsOpts{Records: records}
		return waitFor(ctx, p.client)(p.client.Zone.RemoveRRSetRecords(ctx, set, opts))
	})
}

// PointsTo reports whether set, which may be nil, has an address of one of the load balancers.
func PointsTo(set *hcloud.ZoneRRSet, lbs ...*hcloud.LoadBalancer) bool {
	return HasAny(set, AddressesOf(lbs...))
}

// HasAny reports whether set, which may be nil, has one of the addresses.
func HasAny(set *hcloud.ZoneRRSet, addresses []string) bool {
	listed := func(address string) bool { return slices.Contains(addresses, address) }
	return slices.ContainsFunc(AddressesIn(set), listed)
}

func (p *Project) currentRecordSet(ctx context.Context, part spec.Part) (*hcloud.ZoneRRSet, error) {
	zone := &hcloud.Zone{Name: part.Zone}
	set, _, err := p.client.Zone.GetRRSetByNameAndType(ctx, zone, part.Key, hcloud.ZoneRRSetType(part.Kind))
	return set, err
}

func (p *Project) deleteRecordSet(ctx context.Context, set *hcloud.ZoneRRSet) error {
	deletion, response, err := p.client.Zone.DeleteRRSet(ctx, set)
	return waitFor(ctx, p.client)(deletion.Action, response, err)
}

// Foreign reports whether set belongs to someone else: it exists, lacks the owner's label, and has a value that is not
// in addresses. If the set has another owner's label, a matching private address does not count, since two networks may
// use the same range.
func Foreign(set *hcloud.ZoneRRSet, owner string, addresses []string) bool {
	if set != nil && set.Labels[spec.OwnerLabel] != "" {
		addresses = slices.DeleteFunc(slices.Clone(addresses), spec.IsPrivate)
	}
	return !MadeBy(owner, set) && !PointsOnlyTo(set, addresses)
}

// PointsOnlyTo reports whether every value of set is in addresses.
func PointsOnlyTo(set *hcloud.ZoneRRSet, addresses []string) bool {
	unlisted := func(address string) bool { return !slices.Contains(addresses, address) }
	return !slices.ContainsFunc(AddressesIn(set), unlisted)
}
