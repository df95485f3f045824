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
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// retainOldRecordSets deals with the hcloud ZoneRrset children that formats 1 and 2 had for hostname. If such a child
// left the program, the engine would delete its DNS record, whoever has that by now. So while the record must stay,
// the child stays in the state, retained and with every change ignored.
func (c *component) retainOldRecordSets(in dns.PublisherInputs) error {
	for _, old := range c.state.Where(func(r stack.Resource) bool { return r.IsOurs() && r.Kind() == "ZoneRrset" }) {
		part := old.RecordSet()
		// A child that comes from another component, with its name, is called after its record.
		suffix, own := "-dns-"+strings.ToLower(string(part.Kind)), true
		if c.state.Child(c.urns(), "ZoneRrset", suffix).URN != old.URN {
			suffix = "-dns-" + spec.Digest(part.String())
			own = c.state.Child(c.urns(), "ZoneRrset", suffix).URN == old.URN
		}
		stays, err := c.mustRetain(part, own, in)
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
		ch := c.newChild(suffix, &child{})
		registered, err := hcloud.NewZoneRrset(c.ctx, ch.name, &hcloud.ZoneRrsetArgs{
			Zone:    text(input.Of(part.Zone, secrecy)),
			Name:    text(input.Of(part.Key, secrecy)),
			Type:    pulumi.String(part.Kind),
			Records: hcloud.ZoneRrsetRecordArray{hcloud.ZoneRrsetRecordArgs{Value: text(address)}},
			Labels:  pulumi.StringMap{spec.OwnerLabel: text(in.Names.Owner)},
		}, c.options(ch,
			aliasOf(old), pulumi.RetainOnDelete(true),
			pulumi.IgnoreChanges([]string{"zone", "name", "ttl", "records", "labels"}),
		))
		if err := c.add(ch, registered, err); err != nil {
			return err
		}
	}
	return nil
}

// mustRetain reports whether an old ZoneRrset child must stay in the state. The component's own must if the DNS record
// is still wanted, or has passed to someone else. Another component's must if this one is about to take the record,
// since that component may be leaving the program.
func (c *component) mustRetain(part spec.Part, own bool, in dns.PublisherInputs) (bool, error) {
	names := input.Flatten(in.Names.Hostnames)
	if c.project == nil || names.Unknown || in.Names.Zone.Unknown {
		return own, nil
	}
	declared := slices.Contains(names.Value, part.Hostname())
	if !own && !declared {
		return false, nil
	}
	set, err := c.project.RecordSet(c.ctx.Context(), part)
	notOurs := set != nil && !cloud.MadeBy(in.Names.Owner.Value, set)
	retains := notOurs || declared && (len(in.Wanted(part).Addresses) > 0 || input.Flatten(in.Addresses).Unknown)
	if !own {
		isOldChilds := notOurs && !strings.HasSuffix(set.Labels[spec.OwnerLabel], spec.PublisherSuffix)
		retains = isOldChilds && set.Labels[spec.OwnerLabel] != ""
	}
	return retains && c.run.OldRecordSets.Claim(part, c.urnOf(c.self)), err
}

// unprotectOldClaim deals with the child <name>-claim that a NodeTarget had in format 3. The engine deletes that by
// itself unless it has inherited the protect option. Then it stays, unprotected, until the NodeTarget loses the option.
func (c *component) unprotectOldClaim() error {
	const suffix = "-claim"
	if !c.resourceOptions().Protected || c.state.Child(c.urns(), "NodeClaim", suffix).URN == "" {
		return nil
	}
	ch := c.newChild(suffix, &child{})
	return c.addInternal(node.RetiredClaimToken, ch, c.withConnection(struct{}{}), pulumi.Protect(false))
}
