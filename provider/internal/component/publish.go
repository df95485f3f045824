package component

import (
	"cmp"
	"context"
	"slices"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// finish registers the last children of one load balancer, or of a pool's. No record is written before the state has
// the child that deletes it, and the guards that a destroy must pass before that child.
func (f *frame) finish(s *spec.Spec, names dns.Names, members ...*builder) error {
	if !s.DNSZone.Set {
		names.Hostnames.Value = nil
	}
	held, inUse, err := f.addNames(names)
	if err != nil {
		return err
	}
	names.Hostnames.Value = held
	for _, member := range members {
		if err := member.addGuard(f.afterChildren()); err != nil {
			return err
		}
		if err := member.closeRecord(); err != nil {
			return err
		}
	}
	if len(names.Hostnames.Value) == 0 {
		return nil
	}
	waits := func(context.Context, *pulumi.ResourceHookArgs) (bool, error) { return inUse, nil }
	inputs := f.withConnection(input.Encode(publisherInputs(s, names, members)))
	return f.registerLast(dns.PublisherToken, f.newChild("-dns", &child{}), inputs, waits)
}

// addNames returns the names that the state now holds, which under --target or --exclude may not be all.
// It also reports whether one of them has records, so that the publisher may wait for health.
func (f *frame) addNames(names dns.Names) (held []input.Field[string], inUse bool, err error) {
	// Under --replace, an old name must go before the publisher looks, or it would take the records with it for good.
	options := pulumi.Composite(f.afterChildren(), pulumi.DeleteBeforeReplace(true))
	for i, hostname := range names.Hostnames.Value {
		one := dns.Names{Owner: names.Owner, Zone: names.Zone, Hostnames: input.Of([]input.Field[string]{hostname})}
		key := childKey(spec.Digest(hostname.Value+" "+names.Zone.Value), input.Join(hostname.Mark, names.Zone.Mark), i)
		c := f.newChild("-name-"+key, &child{})
		if err := f.addInternal(dns.NameToken, c, input.Encode(one), options); err != nil {
			return nil, false, err
		}
		// One at a time: under --target, Pulumi 3.246 corrupts the state if two of them depend on a child that is no longer declared.
		if err := f.requireSuccess(); err != nil {
			return nil, false, err
		}
		if !slices.Contains(f.children, c) {
			continue
		}
		held = append(held, hostname)
		if f.project == nil || hostname.Unknown || names.Zone.Unknown {
			continue
		}
		name, _ := spec.RecordName(hostname.Value, names.Zone.Value)
		sets, err := f.project.RecordSets(f.ctx.Context(), names.Zone.Value, name)
		if err = cmp.Or(err, f.project.Claims.Handover(hostname.Value).Take()); err != nil {
			return nil, false, err
		}
		inUse = inUse || slices.ContainsFunc(sets, func(set *api.ZoneRRSet) bool { return spec.Part{Kind: spec.PartKind(set.Type)}.IsRecordSet() })
	}
	return held, inUse, nil
}

func publisherInputs(s *spec.Spec, names dns.Names, members []*builder) dns.PublisherInputs {
	in := dns.PublisherInputs{Names: names, TTL: s.DNSTTL, Overwrite: s.OverwriteDNS, Wait: s.WaitForHealthy.Value}
	for _, member := range members {
		in.LoadBalancerIDs = input.Of(append(in.LoadBalancerIDs.Value, member.lbID))
		in.Addresses = input.Of(append(in.Addresses.Value, member.spec.Addresses(member.outputs)...))
	}
	return in
}
