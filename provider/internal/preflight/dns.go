package preflight

import (
	"context"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A DNSPlan is how the zone stands to the declared names.
type DNSPlan struct {
	// Zone is the name of dnsZone, if it was found.
	Zone string
	// Addresses are those that the component has, or had when it last wrote its records.
	Addresses []string
	// Lost are the names that have passed to someone else.
	Lost []input.Field[string]
}

func zoneName(z *hcloud.Zone) string { return z.Name }

// dns checks that the zone can take the records of every name, and says what becomes of each name that comes or goes.
func (c check) dns(ctx context.Context, own ...*hcloud.LoadBalancer) error {
	publisher := c.request.State.Child(c.request.Stack.URNs, "DnsPublisher", "-dns")
	c.DNS.Addresses = append(cloud.AddressesOf(own...), publisher.Addresses...)
	published := publisher.Published.Value
	for _, suffix := range []string{"-dns-a", "-dns-aaaa"} { // Formats 1 and 2 have these for hostname.
		if old := c.request.State.Child(c.request.Stack.URNs, "ZoneRrset", suffix); old.ID != "" {
			published = append(slices.Clip(published), old.RecordSet())
		}
	}
	zone, err := c.zone(ctx)
	if err == nil {
		err = c.droppedNames(ctx, published, publisher.Published.Secret || c.request.SecretMemory)
	}
	if zone == nil || err != nil {
		return err
	}

	for _, host := range c.Spec.Hostnames() {
		_, inside := spec.RecordName(host.Value, zone.Name)
		isNew := !slices.ContainsFunc(published, func(part spec.Part) bool { return part.Hostname() == host.Value })
		switch {
		case !host.Known():
		case !inside:
			c.Refuse(host.Meta, "%s lies outside zone %s. Use a name within that zone, or change dnsZone.", host.Value, zone.Name)
		default:
			if err := c.hostname(ctx, host, zone, isNew); err != nil {
				return err
			}
		}
	}
	return nil
}

// zone returns dnsZone, or nil if it cannot take records now.
func (c check) zone(ctx context.Context) (*hcloud.Zone, error) {
	declared := c.Spec.DNSZone
	if !declared.Known() {
		return nil, nil
	}
	zone, err := c.project.Zone(ctx, declared.Value)
	if zone == nil && err == nil {
		c.project.ClearCache() // This run may have made it.
		zone, err = c.project.Zone(ctx, declared.Value)
	}
	switch {
	case err != nil, zone == nil && c.request.ZoneFromStack:
		return nil, err
	case zone == nil:
		zones, err := c.project.Zones(ctx)
		c.refuseIf(!c.request.DependenciesPending, declared.Meta, "the project has no DNS zone %q. Create it, or use one that it has (%s).",
			declared.Value, orNone(slice.Map(zones, zoneName)))
		return nil, err
	case zone.Mode != hcloud.ZoneModePrimary:
		c.Refuse(declared.Meta, "%s is a secondary zone, whose records cannot be changed here. Remove dnsZone.", zone.Name)
		return nil, nil
	}
	c.DNS.Zone = zone.Name
	return zone, nil
}

// droppedNames says what becomes of the records of each name that is no longer declared.
func (c check) droppedNames(ctx context.Context, published spec.Parts, secret bool) error {
	for _, part := range published {
		if c.mayDeclare(part.Hostname()) {
			continue
		}
		if secret {
			c.Conceal(part.Hostname())
		}
		set, err := c.project.RecordSet(ctx, part)
		deleted := cloud.MadeBy(c.Memory.Owner, set) && !set.Protection.Change && !c.request.Retained
		switch {
		case err != nil:
			return err
		case deleted && len(c.holdersOf(set, part.Zone)) > 0:
			c.Refuse(input.Meta{}, "%s is no longer declared and would be deleted, though %s holds it too. Take the label %s out of that "+
				"resource, and run `pulumi up` before you drop the name.", part, c.holdersOf(set, part.Zone)[0], spec.OwnerLabel)
		case deleted:
			c.Warn(input.Meta{}, "%s is no longer declared, so its records are deleted. That interrupts traffic that uses the name, "+
				"unless something else in this stack takes it in this run.", part.Hostname())
		case set != nil && dns.PointsOnlyTo(set, c.DNS.Addresses):
			c.Warn(input.Meta{}, "%s is no longer declared, and stays, since it is protected, retained or lacks this component's label. "+
				"Delete it unless something else looks after it now.", part)
		}
	}
	return nil
}

func (c check) hostname(ctx context.Context, host input.Field[string], zone *hcloud.Zone, isNew bool) error {
	name, _ := spec.RecordName(host.Value, zone.Name)
	all, err := c.project.RecordSets(ctx, zone.Name, name)
	if err != nil {
		return err
	}
	foreign := func(set *hcloud.ZoneRRSet) bool { return dns.Foreign(set, c.Memory.Owner, c.DNS.Addresses) }
	overwrite := c.Spec.OverwriteDNS
	sets := slices.DeleteFunc(slices.Clone(all), func(set *hcloud.ZoneRRSet) bool {
		unneeded := c.Spec.IsPrivateName(host.Value) && foreign(set) && !overwrite.Value
		return set.Type != hcloud.ZoneRRSetTypeA && (set.Type != hcloud.ZoneRRSetTypeAAAA || unneeded)
	})
	dns.Declare(c.project, host.Value, c.Memory.Owner)
	holders, err := c.holdersElsewhere(ctx, slices.DeleteFunc(slices.Clone(sets), func(set *hcloud.ZoneRRSet) bool { return !foreign(set) }))
	if err != nil {
		return err
	}

	switch {
	case slices.ContainsFunc(all, func(set *hcloud.ZoneRRSet) bool { return set.Type == hcloud.ZoneRRSetTypeCNAME }):
		c.Refuse(host.Meta, "%s already has a record of type CNAME, beside which DNS allows no address. Delete it, or choose another name.", host.Value)
	case !isNew && !overwrite.Value && !overwrite.Unknown && slices.ContainsFunc(sets, foreign):
		c.DNS.Lost = append(c.DNS.Lost, host)
		c.Warn(host.Meta, "%s has passed to another owner, so it is left alone. Set overwriteDns to take it back. "+
			"Or remove the name, and dnsZone if it is the only one.", host.Value)
	case !c.project.Claims.Exclusive("records "+host.Value, c.request.Claimant):
		c.Refuse(host.Meta, "another ClusterLoadBalancer in this stack keeps records for %s too. Change one of them. To pass the name on, "+
			"remove it from the old one and set overwriteDns on the new one, in the same run.", host.Value)
	case len(holders) > 0 && !c.consentsToTakeFrom(holders):
		c.Refuse(host.Meta, "%s belongs to a component of another stack, which would lose its traffic. If this stack is a copy of that "+
			"one, give it a name of its own. To take the name all the same, set overwriteDns to true and adoptFrom to %q.", host.Value, holders[0])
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
		return r.Kind() == "ZoneRrset" && !r.IsOurs() && r.ID == set.ID && (r.Zone == zone || r.Zone == spec.FormatID(set.Zone.ID))
	})
}

// recordSet checks an A or AAAA set that the component is to write.
func (c check) recordSet(host input.Field[string], set *hcloud.ZoneRRSet, zone *hcloud.Zone, isNew bool) {
	overwrite, ttl, values := c.Spec.OverwriteDNS, c.Spec.DNSTTL, input.Enumerate(cloud.AddressesIn(set))
	if set.Labels[spec.OwnerLabel] != "" && !cloud.MadeBy(c.Memory.Owner, set) {
		values += ", where another ClusterLoadBalancer keeps it"
	}
	foreign, made := dns.Foreign(set, c.Memory.Owner, c.DNS.Addresses), cloud.MadeBy(c.Memory.Owner, set)
	outdated := c.Replacing.Has(spec.TheLoadBalancer) || !dns.PointsOnlyTo(set, c.DNS.Addresses) || ttl.Known() && (set.TTL == nil || *set.TTL != ttl.Value)
	holders := c.holdersOf(set, zone.Name)
	const retainFirst = "Give it the option retainOnDelete, and run `pulumi up` with nothing else changed. Then remove it from the program"

	switch option := c.request.BlockingOption(); {
	case set.Type == hcloud.ZoneRRSetTypeAAAA && c.Spec.PrivateOnly() && option != "":
		c.Refuse(c.Spec.PublicInterface.Meta, "false deletes the AAAA record of %s, which the "+option+" option forbids. "+
			"Remove that option and run `pulumi up` before this change.", host.Value)
	case set.Protection.Change && outdated:
		c.Refuse(host.Meta, "%s already has a record of type %s that is protected against changes. Lift its protection, or choose another name.",
			host.Value, set.Type)
	case made, overwrite.Unknown, !isNew && !foreign:
	case len(holders) > 0 && !overwrite.Value:
		c.Refuse(host.Meta, "the %s record of %s is held by %s of this stack, and Pulumi would delete it with that. "+retainFirst+
			", and set overwriteDns.", set.Type, host.Value, holders[0])
	case len(holders) > 0:
		c.Warn(host.Meta, "the %s record of %s is taken over from %s. Go on only if the preview marks its deletion with [retain]. "+
			"Otherwise the record is deleted in Hetzner. "+retainFirst+".", set.Type, host.Value, holders[0])
	case !foreign:
		c.Warn(host.Meta, "the %s record of %s points here already, and is taken over. From now on it follows the load balancer.", set.Type, host.Value)
	case !overwrite.Value:
		c.Refuse(host.Meta, "%s already has a record of type %s that is not this component's, and points to %s. "+
			"Set overwriteDns to take it once the load balancer is healthy, or choose another name.", host.Value, set.Type, values)
	default:
		c.Warn(host.Meta, "the %s record of %s points to %s, and is overwritten once the load balancer is healthy. "+
			"Keep the old address serving for the record's TTL after that.", set.Type, host.Value, values)
	}
}

// wildcard warns if a name that has no records is answered by those of a wildcard.
func (c check) wildcard(ctx context.Context, host input.Field[string], zone *hcloud.Zone) error {
	for parent := host.Value; parent != zone.Name; {
		_, parent, _ = strings.Cut(parent, ".")
		name, _ := spec.RecordName("*."+parent, zone.Name)
		sets, err := c.project.RecordSets(ctx, zone.Name, name)
		if len(sets) > 0 {
			c.Warn(host.Meta, "%s is answered by the wildcard *.%s today, and gets records of its own at once.", host.Value, parent)
		}
		if len(sets) > 0 || err != nil {
			return err
		}
	}
	return nil
}
