package component

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// retainOldRecordSets lets go of the hcloud ZoneRrset children that formats 1 and 2 had for hostname. The engine would delete their
// records whoever has them by now. So while a record must stay, its child stays in the state, retained and with every change ignored.
func (f *frame) retainOldRecordSets(in dns.PublisherInputs) error {
	for _, old := range f.state.Where(func(r stack.Resource) bool { return r.IsOurs() && r.Kind() == "ZoneRrset" }) {
		part := old.RecordSet()
		// A child that comes from another component, with its name, is called after its record.
		suffix, own := "-dns-"+strings.ToLower(string(part.Kind)), true
		if f.state.Child(f.urns(), "ZoneRrset", suffix).URN != old.URN {
			suffix = "-dns-" + spec.Digest(part.String())
			own = f.state.Child(f.urns(), "ZoneRrset", suffix).URN == old.URN
		}
		stays, err := f.mustRetain(part, own, in)
		if err != nil {
			return err
		}
		if !stays {
			continue
		}
		// If this run's refresh drops the child, the engine makes it again, so its inputs must be right.
		addresses := input.Flatten(in.Addresses)
		address := input.Of(cmp.Or(in.Wanted(part).Addresses...), addresses.Mark)
		secrecy := input.Mark{Secret: in.FormerAddresses.Secret}
		c := f.newChild(suffix, &child{})
		registered, err := hcloud.NewZoneRrset(f.ctx, c.name, &hcloud.ZoneRrsetArgs{
			Zone: text(input.Of(part.Zone, secrecy)), Name: text(input.Of(part.Key, secrecy)), Type: pulumi.String(part.Kind),
			Records: hcloud.ZoneRrsetRecordArray{hcloud.ZoneRrsetRecordArgs{Value: text(address)}},
			Labels:  pulumi.StringMap{spec.OwnerLabel: text(in.Names.Owner)},
		}, f.options(c,
			aliasOf(old), pulumi.RetainOnDelete(true),
			pulumi.IgnoreChanges([]string{"zone", "name", "ttl", "records", "labels"}),
		))
		if err := f.add(c, registered, err); err != nil {
			return err
		}
	}
	return nil
}

// mustRetain is true of the component's own child if it wants the record or no longer has it. It is true of another
// component's child if this one is about to take the record, since that component may be leaving the program.
func (f *frame) mustRetain(part spec.Part, own bool, in dns.PublisherInputs) (bool, error) {
	names := input.Flatten(in.Names.Hostnames)
	if f.project == nil || names.Unknown || in.Names.Zone.Unknown {
		return own, nil
	}
	declared := slices.Contains(names.Value, part.Hostname())
	if !own && !declared {
		return false, nil
	}
	set, err := f.project.RecordSet(f.ctx.Context(), part)
	notOurs := set != nil && !cloud.MadeBy(in.Names.Owner.Value, set)
	retains := notOurs || declared && (len(in.Wanted(part).Addresses) > 0 || input.Flatten(in.Addresses).Unknown)
	if !own {
		retains = notOurs && set.Labels[spec.OwnerLabel] != "" && !strings.HasSuffix(set.Labels[spec.OwnerLabel], spec.PublisherSuffix)
	}
	return retains && f.project.Claims.Exclusive("child for "+part.String(), string(f.urnOf(f.self))), err
}
