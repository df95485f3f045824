package component

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) reverseDNS() error {
	if !b.spec.HasReverseDNS() {
		return nil
	}
	pointer := func(kind spec.PartKind, ip pulumi.StringOutput, primaryIP input.Field[string]) error {
		c := b.newChild("-"+string(kind), &child{part: spec.Part{Kind: kind, Key: b.spec.Hostname.Value}})
		registered, err := hcloud.NewRdns(b.ctx, c.name, &hcloud.RdnsArgs{
			LoadBalancerId: numericID(b.lb.ID()),
			IpAddress:      ip,
			DnsPtr:         text(b.spec.Hostname),
		}, b.options(c,
			// A Primary IP of the user's outlives the load balancer, and an adopted one may have such.
			b.skippedInDestroy(!primaryIP.Set && b.plan.Memory.Adopted == nil),
			b.remadeIfFailed(c.part),
			// Its deletion resets the record, even if a successor has just set it.
			pulumi.DeleteBeforeReplace(true),
		))
		return b.add(c, registered, err)
	}
	return errors.Join(
		pointer(spec.ReverseIPv4Part, b.lb.Ipv4, b.spec.PrimaryIPv4ID),
		pointer(spec.ReverseIPv6Part, b.lb.Ipv6, b.spec.PrimaryIPv6ID),
	)
}

func recordSetSuffix(kind spec.PartKind) string { return "-dns-" + strings.ToLower(string(kind)) }

// recordSets registers hcloud's resources for the records of hostname, or for those that they have let go of.
func (b *builder) recordSets() error {
	s := b.spec
	for _, part := range b.plan.Passed {
		c := b.newChild(recordSetSuffix(part.Kind), &child{part: part, beforeCreate: b.forgetPassed(part)})
		registered, err := b.letGo(b.ctx, part, b.options(c))
		if err := b.add(c, registered, err); err != nil {
			return err
		}
	}
	if !s.DNSZone.Set || !s.Hostname.Set || slices.Contains(b.plan.Published, s.Hostname) {
		return b.offerRetiredNames()
	}
	zone := zoneByName(s, b.plan.Zone)
	relative, inside := spec.RecordName(s.Hostname.Value, zone.Value)
	name := input.Of(relative, zone.Mark, s.Hostname.Mark, input.Mark{Unknown: !inside})

	record := func(kind spec.PartKind, ip pulumi.StringOutput) error {
		part := spec.Part{Kind: kind, Key: relative, Zone: zone.Value}
		if b.plan.Passed.Has(part) {
			return nil
		}
		c := b.newChild(recordSetSuffix(kind), &child{part: part, beforeCreate: b.clearStandalone(part)})
		registered, err := hcloud.NewZoneRrset(b.ctx, c.name, &hcloud.ZoneRrsetArgs{
			Zone:    text(zone),
			Name:    text(name),
			Type:    pulumi.String(kind),
			Ttl:     number(s.DNSTTL),
			Records: hcloud.ZoneRrsetRecordArray{hcloud.ZoneRrsetRecordArgs{Value: ip}},
			Labels:  b.ownerLabel(),
		}, b.options(c,
			b.importRecordSet(part), b.remadeIfFailed(part), b.skippedInDestroy(false),
			// A successor of the same name could not be made beside it.
			pulumi.DeleteBeforeReplace(true),
		))
		return b.add(c, registered, err)
	}
	if s.PrivateOnly() {
		return record(spec.ARecordPart, b.addressed.IP)
	}
	return errors.Join(record(spec.ARecordPart, b.lb.Ipv4), record(spec.AAAARecordPart, b.lb.Ipv6))
}

// zoneByName is dnsZone by the name that preflight has found, so that giving the same zone by ID instead is no change.
func zoneByName(s *spec.Spec, found string) input.Field[string] {
	_, isID := spec.ParseID(cmp.Or(found, s.DNSZone.Value))
	return input.Of(cmp.Or(found, s.DNSZone.Value), s.DNSZone.Mark, input.Mark{Unknown: isID})
}
