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

// publishedNames registers the children for the names that hcloud's resources do not hold.
func (b *builder) publishedNames(outputs spec.Outputs) error {
	if !b.spec.DNSZone.Set || len(b.plan.Published) == 0 {
		return nil
	}
	names := dns.Names{Owner: b.owner(), Zone: zoneByName(b.spec, b.plan.Zone), Hostnames: input.Of(b.plan.Published)}
	return b.publish(b.spec, names, []*builder{b}, []spec.Outputs{outputs}, b.afterChildren())
}

// publish points names at some load balancers. The records are deleted before whatever order waits for.
func (f *frame) publish(s *spec.Spec, names dns.Names, members []*builder, outputs []spec.Outputs, order pulumi.ResourceOption) error {
	inUse := false
	for i, hostname := range names.Hostnames.Value {
		one := dns.Names{Owner: names.Owner, Zone: names.Zone, Hostnames: input.Of([]input.Field[string]{hostname})}
		key := childKey(spec.Digest(hostname.Value+" "+names.Zone.Value), input.Join(hostname.Mark, names.Zone.Mark), i)
		if err := f.addInternal(dns.NameToken, f.newChild("-name-"+key, &child{}), input.Encode(one), order); err != nil {
			return err
		}
		if f.project == nil || hostname.Unknown || names.Zone.Unknown {
			continue
		}
		name, _ := spec.RecordName(hostname.Value, names.Zone.Value)
		sets, err := f.project.RecordSets(f.ctx.Context(), names.Zone.Value, name)
		if err = cmp.Or(err, f.project.Claims.Handover(hostname.Value).Take()); err != nil {
			return err
		}
		inUse = inUse || slices.ContainsFunc(sets, func(set *api.ZoneRRSet) bool { return set.Type == api.ZoneRRSetTypeA })
	}
	if err := f.requireSuccess(); err != nil {
		return err
	}

	declared := dns.PublisherInputs{Names: names, TTL: s.DNSTTL, Overwrite: s.OverwriteDNS, Wait: s.WaitForHealthy.Value.WithDefaults()}
	for i, member := range members {
		declared.LoadBalancerIDs = input.Of(append(declared.LoadBalancerIDs.Value, outputs[i].LoadBalancerID))
		declared.Addresses = input.Of(append(declared.Addresses.Value, member.spec.Addresses(outputs[i])...))
		if retired := member.plan.Retired().Parts(); len(retired) > 0 {
			declared.Retired = input.Of(append(declared.Retired.Value, retired...), declared.Retired.Mark, input.Mark{Secret: member.secretMemory})
		}
	}
	nothing := func(context.Context, *pulumi.ResourceHookArgs) error { return nil }
	return f.registerLast(dns.PublisherToken, f.newChild("-dns", &child{}), f.withConnection(input.Encode(declared)), inUse, nothing)
}
