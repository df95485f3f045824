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

	name, inside := spec.RecordName(host.Value, zone.Name)
	switch {
	case zone.Mode != hcloud.ZoneModePrimary:
		c.Refuse(declared.Meta, "%s is a secondary zone, whose records cannot be changed here. Remove dnsZone.", zone.Name)
	case !host.Known():
	case !inside:
		c.Refuse(host.Meta, "%s lies outside zone %s. Use a name within that zone, or change dnsZone.", host.Value, zone.Name)
	case !c.project.Claims.Exclusive("records "+host.Value, c.request.Claimant):
		c.Refuse(host.Meta, "another ClusterLoadBalancer in this stack keeps records for %s too. Change one of them.", host.Value)
	default:
		return c.records(ctx, zone, name)
	}
	return nil
}

func (c check) records(ctx context.Context, zone *hcloud.Zone, name string) error {
	sets, err := c.project.RecordSets(ctx, zone.Name, name)
	for _, set := range sets {
		clashes := set.Type == hcloud.ZoneRRSetTypeA || set.Type == hcloud.ZoneRRSetTypeCNAME ||
			set.Type == hcloud.ZoneRRSetTypeAAAA && !c.Spec.PrivateOnly()
		if clashes && !spec.Owns(c.Memory.Owner, set.Labels) {
			c.Refuse(c.Spec.Hostname.Meta, "%s already has a record of type %s that is not this component's. "+
				"Delete it, choose another hostname, or remove dnsZone to leave DNS as it is.", c.Spec.Hostname.Value, set.Type)
		}
	}
	return err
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
	if _, inside := spec.RecordName(domain.Value, c.Spec.DNSZone.Value); !domain.Known() || inside && c.request.ZoneFromStack {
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
