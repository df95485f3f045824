package preflight

import (
	"context"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func zoneName(z *hcloud.Zone) string { return z.Name }

// dns checks that the zone can take the hostname's records.
func (c check) dns(ctx context.Context) error {
	declared, host := c.Spec.DNSZone, c.Spec.Hostname
	if !declared.Known() {
		return nil
	}
	zone, err := c.Project.Zone(ctx, declared.Value)
	if err != nil {
		return err
	}
	if zone == nil {
		zones, err := c.Project.Zones(ctx)
		c.refuseIf(!c.Early, declared.Meta, "the project has no DNS zone %q. Create it, or use one that it has (%s).",
			declared.Value, orNone(cloud.Names(zones, zoneName)))
		return err
	}
	c.Zone = zone.Name

	name, inside := spec.RecordName(host.Value, zone.Name)
	switch {
	case zone.Mode != hcloud.ZoneModePrimary:
		c.Refuse(declared.Meta, "%s is a secondary zone, whose records cannot be changed here. Remove dnsZone.", zone.Name)
	case !host.Known():
	case !inside:
		c.Refuse(host.Meta, "%s lies outside zone %s. Use a name within that zone, or change dnsZone.", host.Value, zone.Name)
	case c.Project.Claims.Exclusive("records "+host.Value, c.Claimant) != "":
		c.Refuse(host.Meta, "another ClusterLoadBalancer in this stack keeps records for %s too. Change one of them.", host.Value)
	default:
		return c.records(ctx, zone, name)
	}
	return nil
}

func (c check) records(ctx context.Context, zone *hcloud.Zone, name string) error {
	sets, err := c.Project.RecordSets(ctx, zone, name)
	for _, set := range sets {
		clashes := set.Type == hcloud.ZoneRRSetTypeA || set.Type == hcloud.ZoneRRSetTypeCNAME ||
			set.Type == hcloud.ZoneRRSetTypeAAAA && !c.Spec.PrivateOnly()
		if clashes && !cloud.Owns(c.Memory.Owner, set.Labels) {
			c.Refuse(c.Spec.Hostname.Meta, "%s already has a record of type %s that is not this component's. "+
				"Delete it, choose another hostname, or remove dnsZone to leave DNS as it is.", c.Spec.Hostname.Value, set.Type)
		}
	}
	return err
}

// certificates checks that the given ones exist, and that Hetzner can issue the managed ones.
func (c check) certificates(ctx context.Context) error {
	for _, service := range c.Spec.Listeners {
		var inUse []*hcloud.Certificate
		if lb := c.Kept(); lb != nil && cloud.ServiceOn(lb, service.ListenPort.Value) != nil {
			inUse = cloud.ServiceOn(lb, service.ListenPort.Value).HTTP.Certificates
		}
		for _, id := range service.CertificateIDs.Value {
			if !id.Known() || slices.ContainsFunc(inUse, func(used *hcloud.Certificate) bool { return used.ID == spec.ID(id.Value) }) {
				continue
			}
			certificate, err := c.Project.Certificate(ctx, spec.ID(id.Value))
			if err != nil {
				return err
			}
			if certificate == nil {
				c.Refuse(id.Meta, "the project has no certificate with ID %s. Use the id output of an hcloud certificate.", id.Value)
			}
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
	if !domain.Known() {
		return nil
	}
	zones, err := c.Project.Zones(ctx)
	covers := func(zone *hcloud.Zone) bool {
		_, inside := spec.RecordName(strings.TrimPrefix(domain.Value, "*."), zone.Name)
		return inside && zone.Mode == hcloud.ZoneModePrimary
	}
	if err == nil && !slices.ContainsFunc(zones, covers) {
		c.refuseIf(!c.Early, domain.Meta, "%s is in none of the project's primary DNS zones (%s), so Hetzner cannot issue a "+
			"certificate for it. Create the zone, or use certificateIds.", domain.Value, orNone(cloud.Names(zones, zoneName)))
	}
	return err
}
