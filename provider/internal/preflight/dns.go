package preflight

import (
	"context"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

func zoneName(z *hcloud.Zone) string { return z.Name }

// dns checks that the zone can take the records of every name, and says what becomes of each name that comes or goes.
func (c check) dns(ctx context.Context) error {
	if err := c.droppedNames(ctx); err != nil {
		return err
	}
	zone, declared := c.DNS.Zone, c.Spec.DNSZone
	switch {
	case zone == nil && (!declared.Known() || c.request.ZoneFromStack):
		return nil
	case zone == nil:
		zones, err := c.project.Zones(ctx)
		c.RefuseIf(!c.request.DependenciesPending, declared.Meta,
			"the project has no DNS zone %q. Create it, or use one that it has (%s).",
			declared.Value, input.EnumerateOrNone(slice.Map(zones, zoneName)))
		return err
	case zone.Mode != hcloud.ZoneModePrimary:
		c.Refuse(declared.Meta, "%s is a secondary zone, whose records cannot be changed here. Remove dnsZone.",
			zone.Name)
		return nil
	}

	for _, host := range c.Spec.Hostnames() {
		switch _, inside := spec.RecordName(host.Value, zone.Name); {
		case !host.Known():
		case !inside:
			c.Refuse(host.Meta, "%s lies outside zone %s. Use a name within that zone, or change dnsZone.",
				host.Value, zone.Name)
		default:
			if err := c.hostname(ctx, host, zone); err != nil {
				return err
			}
		}
	}
	return nil
}

// droppedNames says what becomes of the records of each name that is no longer declared.
func (c check) droppedNames(ctx context.Context) error {
	for _, part := range c.DNS.Published.Value {
		if c.Spec.MayDeclare(part.Hostname()) {
			continue
		}
		if c.DNS.Published.Secret || c.request.SecretRecord {
			c.Conceal(part.Hostname())
		}
		set, err := c.project.RecordSet(ctx, part)
		deleted := cloud.MadeBy(c.Record.Owner, set) && !set.Protection.Change && !c.request.Retained
		switch {
		case err != nil:
			return err
		case deleted && len(c.holdersOf(set, part.Zone)) > 0:
			c.Refuse(input.Meta{}, "%s is no longer declared and would be deleted, though %s holds it too. "+
				"Take the label %s out of that resource, and run `pulumi up` before you drop the name.",
				part, c.holdersOf(set, part.Zone)[0], spec.OwnerLabel)
		case deleted:
			c.Warn(input.Meta{}, "%s is no longer declared, so its records are deleted. "+
				"That interrupts traffic that uses the name, unless something else in this stack takes it in this run.",
				part.Hostname())
		case set != nil && cloud.PointsOnlyTo(set, c.DNS.Addresses):
			c.Warn(input.Meta{}, "%s is no longer declared, and stays, since it is protected, "+
				"retained or lacks this component's label. Delete it unless something else looks after it now.", part)
		}
	}
	return nil
}

func (c check) hostname(ctx context.Context, host input.Field[string], zone *hcloud.Zone) error {
	name, _ := spec.RecordName(host.Value, zone.Name)
	all, err := c.project.RecordSets(ctx, zone.Name, name)
	if err != nil {
		return err
	}
	sets, isNew := c.DNS.SetsToWrite(c.Spec, c.Record.Owner, host.Value, all), c.DNS.IsNew(host.Value)
	holders, err := c.holdersElsewhere(ctx, c.DNS.Foreign(c.Record.Owner, sets))
	if err != nil {
		return err
	}

	isCNAME := func(set *hcloud.ZoneRRSet) bool { return set.Type == hcloud.ZoneRRSetTypeCNAME }
	switch {
	case slices.ContainsFunc(all, isCNAME):
		c.Refuse(host.Meta, "%s already has a record of type CNAME, beside which DNS allows no address. "+
			"Delete it, or choose another name.", host.Value)
	case slices.Contains(c.DNS.Lost, host):
		c.Warn(host.Meta, "%s has passed to another owner, so it is left alone. Set overwriteDns to take it back. "+
			"Or remove the name, and dnsZone if it is the only one.", host.Value)
	case !c.run.Hostnames.Claim(run.NameIn(c.project, host.Value), c.component()):
		c.Refuse(host.Meta, "another ClusterLoadBalancer in this stack keeps records for %s too. Change one of them. "+
			"To pass the name on, remove it from the old one and set overwriteDns on the new one, in the same run.",
			host.Value)
	case len(holders) > 0 && !c.consentsToTakeFrom(holders):
		c.Refuse(host.Meta, "%s belongs to a component of another stack, which would lose its traffic. "+
			"If this stack is a copy of that one, give it a name of its own. "+
			"To take the name all the same, set overwriteDns to true and adoptFrom to %q.", host.Value, holders[0])
	case isNew && len(all) == 0:
		return c.wildcard(ctx, host, zone)
	default:
		for _, set := range sets {
			c.recordSet(host, set, zone, isNew)
		}
	}
	return nil
}

// holdersOf returns the user's own resources for a record set.
func (c check) holdersOf(set *hcloud.ZoneRRSet, zone string) stack.State {
	return c.request.State.Where(func(r stack.Resource) bool {
		if r.Kind() != "ZoneRrset" || r.IsOurs() {
			return false
		}
		return r.ID == set.ID && (r.Zone == zone || r.Zone == spec.FormatID(set.Zone.ID))
	})
}

// recordSet checks an A or AAAA set that the component is to write.
func (c check) recordSet(host input.Field[string], set *hcloud.ZoneRRSet, zone *hcloud.Zone, isNew bool) {
	overwrite, ttl, values := c.Spec.OverwriteDNS, c.Spec.DNSTTL, input.Enumerate(cloud.AddressesIn(set))
	if set.Labels[spec.OwnerLabel] != "" && !cloud.MadeBy(c.Record.Owner, set) {
		values += ", where another ClusterLoadBalancer keeps it"
	}
	foreign, made := cloud.Foreign(set, c.Record.Owner, c.DNS.Addresses), cloud.MadeBy(c.Record.Owner, set)
	ttlDiffers := ttl.Known() && (set.TTL == nil || *set.TTL != ttl.Value)
	outdated := c.Replacing.Has(spec.TheLoadBalancer) || !cloud.PointsOnlyTo(set, c.DNS.Addresses) || ttlDiffers
	holders := c.holdersOf(set, zone.Name)
	const retainFirst = "Give it the option retainOnDelete, and run `pulumi up` with nothing else changed. " +
		"Then remove it from the program"

	switch option := c.request.BlockingOption(); {
	case set.Type == hcloud.ZoneRRSetTypeAAAA && c.Spec.PrivateOnly() && option != "":
		c.Refuse(c.Spec.PublicInterface.Meta, "false deletes the AAAA record of %s, which the "+option+
			" option forbids. Remove that option and run `pulumi up` before this change.", host.Value)
	case set.Protection.Change && outdated:
		c.Refuse(host.Meta, "%s already has a record of type %s that is protected against changes. "+
			"Lift its protection, or choose another name.", host.Value, set.Type)
	case made, overwrite.Unknown, !isNew && !foreign:
	case len(holders) > 0 && !overwrite.Value:
		c.Refuse(host.Meta, "the %s record of %s is held by %s of this stack, and Pulumi would delete it with that. "+
			retainFirst+", and set overwriteDns.", set.Type, host.Value, holders[0])
	case len(holders) > 0:
		c.Warn(host.Meta, "the %s record of %s is taken over from %s. Go on only if the preview marks its deletion "+
			"with [retain]. Otherwise the record is deleted in Hetzner. "+retainFirst+".",
			set.Type, host.Value, holders[0])
	case !foreign:
		c.Warn(host.Meta,
			"the %s record of %s points here already, and is taken over. From now on it follows the load balancer.",
			set.Type, host.Value)
	case !overwrite.Value:
		c.Refuse(host.Meta, "%s already has a record of type %s that is not this component's, and points to %s. "+
			"Set overwriteDns to take it once the load balancer is healthy, or choose another name.",
			host.Value, set.Type, values)
	default:
		c.Warn(host.Meta, "the %s record of %s points to %s, and is overwritten once the load balancer is healthy. "+
			"Keep the old address serving for the record's TTL after that.", set.Type, host.Value, values)
	}
}

// wildcard warns if a wildcard record answers for a new name today, since the name's own records will override it
// without waiting for health.
func (c check) wildcard(ctx context.Context, host input.Field[string], zone *hcloud.Zone) error {
	for parent := host.Value; parent != zone.Name; {
		_, parent, _ = strings.Cut(parent, ".")
		name, _ := spec.RecordName("*."+parent, zone.Name)
		sets, err := c.project.RecordSets(ctx, zone.Name, name)
		if len(sets) > 0 {
			c.Warn(host.Meta, "%s is answered by the wildcard *.%s today, and gets records of its own at once.",
				host.Value, parent)
		}
		if len(sets) > 0 || err != nil {
			return err
		}
	}
	return nil
}
