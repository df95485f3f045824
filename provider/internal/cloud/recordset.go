package cloud

import (
	"context"
	"maps"
	"net"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Records are what a record set is to hold.
type Records struct {
	Owner string
	// Addresses are sorted.
	Addresses []string
	TTL       int
}

// AreIn reports whether set, which may be nil, is as r says.
func (r Records) AreIn(set *hcloud.ZoneRRSet) bool {
	return set != nil && spec.Owns(r.Owner, set.Labels) && r.hasTTLOf(set) && slices.Equal(AddressesIn(set), r.Addresses)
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

// putRecords changes a set in place, so that its name resolves throughout. The label comes last:
// a set that could not be changed has not been taken over.
func (p *Project) putRecords(ctx context.Context, part spec.Part, set *hcloud.ZoneRRSet, want Records) error {
	zones := &p.client.Zone
	wait := func(action *hcloud.Action, _ *hcloud.Response, err error) error {
		if err != nil {
			return err
		}
		return awaitActions(ctx, p.client, action)
	}
	records := slice.Map(want.Addresses, func(address string) hcloud.ZoneRRSetRecord { return hcloud.ZoneRRSetRecord{Value: address} })
	labels := map[string]string{spec.OwnerLabel: want.Owner}
	if set == nil {
		created, response, err := zones.CreateRRSet(ctx, &hcloud.Zone{Name: part.Zone}, hcloud.ZoneRRSetCreateOpts{
			Name: part.Key, Type: hcloud.ZoneRRSetType(part.Kind), TTL: &want.TTL, Records: records, Labels: labels,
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
	if spec.Owns(want.Owner, set.Labels) {
		return nil
	}
	maps.Copy(labels, set.Labels)
	if previous := labels[spec.OwnerLabel]; previous != want.Owner {
		labels[spec.OwnerLabel], labels[spec.PreviousOwnerLabel] = want.Owner, previous
	}
	_, _, err := zones.UpdateRRSet(ctx, set, hcloud.ZoneRRSetUpdateOpts{Labels: labels})
	return err
}
