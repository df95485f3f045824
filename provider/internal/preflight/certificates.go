package preflight

import (
	"context"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// certificates checks that those in certificateIds exist, and warns if Hetzner may be unable to issue a new managed
// one.
func (c check) certificates(ctx context.Context) error {
	for _, service := range c.Spec.Listeners {
		var inUse []*hcloud.Certificate
		if live := cloud.ServiceOn(c.SurvivingLoadBalancer(), service.ListenPort.Value); live != nil {
			inUse = live.HTTP.Certificates
		}
		for _, id := range service.CertificateIDs.Value {
			hasID := func(used *hcloud.Certificate) bool { return used.ID == spec.ID(id.Value) }
			if !id.Known() || slices.ContainsFunc(inUse, hasID) {
				continue
			}
			certificate, err := c.project.Certificate(ctx, spec.ID(id.Value))
			if err != nil {
				return err
			}
			if certificate == nil {
				c.Refuse(id.Meta,
					"the project has no certificate with ID %s. Use the id output of an hcloud certificate.", id.Value)
			}
		}
		if key := spec.CertificateKey(service); c.Existing.Has(spec.Part{Kind: spec.CertificatePart, Key: key.Value}) {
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

// issuable warns if domain is in none of the project's primary DNS zones, since Hetzner needs the zone to issue a
// certificate.
func (c check) issuable(ctx context.Context, domain input.Field[string]) error {
	// Skip a domain whose zone this run may still create. A pool's member has no dnsZone of its own, so any of its
	// domains may be in that zone.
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
		c.Warn(domain.Meta, "%s is in none of the project's primary DNS zones (%s). "+
			"Hetzner can issue its certificate only if another of your projects has the zone. "+
			"If none has, create the zone, or use certificateIds.",
			domain.Value, input.EnumerateOrNone(slice.Map(zones, zoneName)))
	}
	return err
}
