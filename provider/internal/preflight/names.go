package preflight

import (
	"context"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func zoneName(z *hcloud.Zone) string { return z.Name }

// dns checks that the zone can take the records of every name.
func (c check) dns(ctx context.Context) error {
	return c.names(ctx, cloud.AddressesOf(c.Own.LoadBalancer))
}

// names is given the addresses that the component has now.
func (c check) names(ctx context.Context, own []string) error {
	declared := c.Spec.DNSZone
	if !declared.Known() {
		return nil
	}
	zone, err := c.project.Zone(ctx, declared.Value)
	if err != nil {
		return err
	}
	if zone == nil && c.request.ZoneFromStack {
		return nil
	}
	if zone == nil {
		zones, err := c.project.Zones(ctx)
		c.refuseIf(!c.request.Early, declared.Meta, "the project has no DNS zone %q. Create it, or use one that it has (%s).",
			declared.Value, orNone(cloud.Names(zones, zoneName)))
		return err
	}

	if zone.Mode != hcloud.ZoneModePrimary {
		c.Refuse(declared.Meta, "%s is a secondary zone, whose records cannot be changed here. Remove dnsZone.", zone.Name)
		return nil
	}
	c.claimReplacedName()
	for _, host := range c.Spec.Hostnames() {
		name, inside := spec.RecordName(host.Value, zone.Name)
		dns.Declare(c.project, spec.Part{Key: name, Zone: zone.Name}, c.Memory.Owner)
		switch {
		case !host.Known():
		case !inside:
			c.Refuse(host.Meta, "%s lies outside zone %s. Use a name within that zone, or change dnsZone.", host.Value, zone.Name)
		case !slices.Contains(c.Published, host) && len(c.Passed) > 0:
			c.Warn(host.Meta, "%s has passed to another owner, so it is left alone. Set overwriteDns to take it back. "+
				"Or remove hostname, or dnsZone if that is the only name.", host.Value)
		case !c.project.Claims.Exclusive("records "+host.Value, c.request.Claimant):
			c.Refuse(host.Meta, contestedName, host.Value)
		default:
			sets, err := c.project.RecordSets(ctx, zone.Name, name)
			if err != nil {
				return err
			}
			for _, set := range sets {
				c.recordSet(host, set, own)
			}
		}
	}
	return nil
}

const contestedName = "another ClusterLoadBalancer in this stack keeps records for %s too. Change one of them. To pass the name on, " +
	"remove it from the old one and set overwriteDns on the new one, in the same run."

// claimReplacedName keeps others from a name whose records the engine deletes in the middle of the run, to make those of a new hostname.
func (c check) claimReplacedName() {
	if !c.Spec.Hostname.Set || slices.Contains(c.Published, c.Spec.Hostname) {
		return
	}
	for _, part := range c.Retired().Owned().Where(spec.Part.IsRecordSet) {
		if !c.project.Claims.Exclusive("records "+part.Hostname(), c.request.Claimant) {
			c.Refuse(c.Spec.Hostname.Meta, contestedName, part.Hostname())
		}
	}
}

// recordSet checks one of the sets that a name has.
func (c check) recordSet(host input.Field[string], set *hcloud.ZoneRRSet, own []string) {
	overwrite, values := c.Spec.OverwriteDNS, input.Enumerate(cloud.AddressesIn(set))
	needed := set.Type == hcloud.ZoneRRSetTypeA || set.Type == hcloud.ZoneRRSetTypeAAAA && (!c.Spec.PrivateOnly() || overwrite.Value)
	foreign, ttl := dns.Foreign(set, c.Memory.Owner), c.Spec.DNSTTL
	outdated := c.Replacing.Has(spec.TheLoadBalancer) || !dns.PointsOnlyTo(set, own) || ttl.Known() && set.TTL != nil && *set.TTL != ttl.Value
	// The publisher deletes this one itself, so the engine cannot apply an option to it.
	dropped := set.Type == hcloud.ZoneRRSetTypeAAAA && c.Spec.PrivateOnly() && !foreign && slices.Contains(c.Published, host)
	switch option := c.request.Keeping(); {
	case dropped && option != "":
		c.Refuse(c.Spec.PublicInterface.Meta, "false deletes the AAAA record of %s, which the "+option+" option forbids. "+
			"Remove that option and run `pulumi up` before this change.", host.Value)
	case set.Type == hcloud.ZoneRRSetTypeCNAME:
		c.Refuse(host.Meta, "%s already has a record of type CNAME, beside which DNS allows no address. Delete it, or choose another name.", host.Value)
	case !needed:
	case set.Protection.Change && (foreign || outdated):
		c.Refuse(host.Meta, "%s already has a record of type %s that is protected against changes. Lift its protection, or choose another name.",
			host.Value, set.Type)
	case !foreign, overwrite.Unknown, dns.PointsOnlyTo(set, own):
	case !overwrite.Value:
		c.Refuse(host.Meta, "%s already has a record of type %s that is not this component's, and points to %s. "+
			"Set overwriteDns to take it once the load balancer is healthy, or choose another name.", host.Value, set.Type, values)
	default:
		c.Warn(host.Meta, "the %s record of %s points to %s, and is overwritten once the load balancer is healthy. Keep the old address "+
			"serving for the record's TTL after that. If another stack holds the record, remove the name there and run `pulumi up` "+
			"before you destroy that stack.", set.Type, host.Value, values)
	}
}

// certificates checks that the given ones exist, and warns if Hetzner may be unable to issue a new managed one.
func (c check) certificates(ctx context.Context) error {
	for _, service := range c.Spec.Listeners {
		var inUse []*hcloud.Certificate
		if live := cloud.ServiceOn(c.Kept(), service.ListenPort.Value); live != nil {
			inUse = live.HTTP.Certificates
		}
		for _, id := range service.CertificateIDs.Value {
			if !id.Known() || slices.ContainsFunc(inUse, func(used *hcloud.Certificate) bool { return used.ID == spec.ID(id.Value) }) {
				continue
			}
			certificate, err := c.project.Certificate(ctx, spec.ID(id.Value))
			if err != nil {
				return err
			}
			if certificate == nil {
				c.Refuse(id.Meta, "the project has no certificate with ID %s. Use the id output of an hcloud certificate.", id.Value)
			}
		}
		if key := spec.CertificateKey(service); c.Live.Has(spec.Part{Kind: spec.CertificatePart, Key: key.Value}) {
			continue
		}
		for _, domain := range service.ManagedCertificateDomains.Value {
			if err := c.issuable(ctx, domain); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c check) issuable(ctx context.Context, domain input.Field[string]) error {
	// A pool's member has no dnsZone of its own.
	_, inside := spec.RecordName(domain.Value, c.Spec.DNSZone.Value)
	if !domain.Known() || c.request.ZoneFromStack && (inside || !c.Spec.DNSZone.Set) {
		return nil
	}
	zones, err := c.project.Zones(ctx)
	covers := func(zone *hcloud.Zone) bool {
		_, inside := spec.RecordName(strings.TrimPrefix(domain.Value, "*."), zone.Name)
		return inside && zone.Mode == hcloud.ZoneModePrimary
	}
	if err == nil && !slices.ContainsFunc(zones, covers) {
		c.Warn(domain.Meta, "%s is in none of the project's primary DNS zones (%s). Hetzner can issue its certificate only if "+
			"another of your projects has the zone. If none has, create the zone, or use certificateIds.",
			domain.Value, orNone(cloud.Names(zones, zoneName)))
	}
	return err
}
