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

// Records are what a record set is to hold.
type Records struct {
	// Owner is that of the component.
	Owner string
	// Addresses are sorted.
	Addresses []string
	TTL       int
}

// AreIn reports whether set, which may be nil, is as r says.
func (r Records) AreIn(set *hcloud.ZoneRRSet) bool {
	return set != nil && set.Labels[spec.OwnerLabel] == r.labelFor(set) && r.hasTTLOf(set) && slices.Equal(AddressesIn(set), r.Addresses)
}

// labelFor returns the owner label that set is to have. It marks what the component has made, so any other set has none.
func (r Records) labelFor(set *hcloud.ZoneRRSet) string {
	if set == nil || MadeBy(r.Owner, set) {
		return spec.Publisher(r.Owner)
	}
	return ""
}

// MadeBy reports whether set, which may be nil, has a component's label. Formats 1 and 2 used the owner itself as the label.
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

// Publish makes a record set hold want, or deletes it if that has no address. seen is the set as the caller
// judged it, or nil. If it has since passed to someone else, it is left alone.
func (p *Project) Publish(ctx context.Context, part spec.Part, seen *hcloud.ZoneRRSet, want Records) error {
	err := p.Retry(ctx, func() error {
		set, err := p.currentRecordSet(ctx, part)
		switch {
		case err != nil, set == nil && len(want.Addresses) == 0, want.AreIn(set):
			return err
		case set != nil && !MadeBy(want.Owner, set) && (seen == nil || seen.Labels[spec.OwnerLabel] != set.Labels[spec.OwnerLabel]):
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

// putRecords changes a set in place, so that its name resolves throughout. The label comes last:
// a set that could not be changed stays its owner's.
func (p *Project) putRecords(ctx context.Context, part spec.Part, set *hcloud.ZoneRRSet, want Records) error {
	zones, wait, label := &p.client.Zone, finish(ctx, p.client), want.labelFor(set)
	records := slice.Map(want.Addresses, func(address string) hcloud.ZoneRRSetRecord { return hcloud.ZoneRRSetRecord{Value: address} })
	if set == nil {
		created, response, err := zones.CreateRRSet(ctx, &hcloud.Zone{Name: part.Zone}, hcloud.ZoneRRSetCreateOpts{
			Name: part.Key, Type: hcloud.ZoneRRSetType(part.Kind), TTL: &want.TTL, Records: records, Labels: map[string]string{spec.OwnerLabel: label},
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
		return finish(ctx, p.client)(p.client.Zone.RemoveRRSetRecords(ctx, set, hcloud.ZoneRRSetRemoveRecordsOpts{Records: records}))
	})
}

// PointsTo reports whether set, which may be nil, has an address of one of the load balancers.
func PointsTo(set *hcloud.ZoneRRSet, lbs ...*hcloud.LoadBalancer) bool {
	return HasAny(set, AddressesOf(lbs...))
}

// HasAny reports whether set, which may be nil, has one of the addresses.
func HasAny(set *hcloud.ZoneRRSet, addresses []string) bool {
	return slices.ContainsFunc(AddressesIn(set), func(address string) bool { return slices.Contains(addresses, address) })
}

func (p *Project) currentRecordSet(ctx context.Context, part spec.Part) (*hcloud.ZoneRRSet, error) {
	set, _, err := p.client.Zone.GetRRSetByNameAndType(ctx, &hcloud.Zone{Name: part.Zone}, part.Key, hcloud.ZoneRRSetType(part.Kind))
	return set, err
}

func (p *Project) deleteRecordSet(ctx context.Context, set *hcloud.ZoneRRSet) error {
	deletion, response, err := p.client.Zone.DeleteRRSet(ctx, set)
	return finish(ctx, p.client)(deletion.Action, response, err)
}
