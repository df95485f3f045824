package component

import (
	"cmp"
	"errors"
	"strings"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// recordTTL is short, since a replaced load balancer has new addresses.
const recordTTL = 300

func (b *builder) reverseDNS(made *parts) error {
	if !b.spec.HasReverseDNS() {
		return nil
	}
	pointer := func(family string, ip pulumi.StringOutput) error {
		return b.add(hcloud.NewRdns(b.ctx, b.name+"-rdns-"+family, &hcloud.RdnsArgs{
			LoadBalancerId: numericID(made.lb.ID()),
			IpAddress:      ip,
			DnsPtr:         text(b.spec.Hostname),
		}, b.options(
			pulumi.DeletedWith(made.lb),
			// Its deletion resets the record, even if a successor has just set it.
			pulumi.DeleteBeforeReplace(true),
		)))
	}
	return errors.Join(pointer("ipv4", made.lb.Ipv4), pointer("ipv6", made.lb.Ipv6))
}

func (b *builder) records(made *parts) error {
	s := b.spec
	if !s.DNSZone.Set {
		return nil
	}
	// By name, so that giving the same zone by ID instead is no change.
	zone := input.Of(cmp.Or(b.findings.Zone, s.DNSZone.Value), s.DNSZone.Mark)
	relative, inside := spec.RecordName(s.Hostname.Value, zone.Value)
	name := input.Of(relative, zone.Mark, s.Hostname.Mark, input.Mark{Unknown: !inside})

	record := func(kind spec.NameKind, ip pulumi.StringOutput) error {
		return b.add(hcloud.NewZoneRrset(b.ctx, b.name+"-dns-"+strings.ToLower(string(kind)), &hcloud.ZoneRrsetArgs{
			Zone:    text(zone),
			Name:    text(name),
			Type:    pulumi.String(kind),
			Ttl:     pulumi.Int(recordTTL),
			Records: hcloud.ZoneRrsetRecordArray{hcloud.ZoneRrsetRecordArgs{Value: ip}},
			Labels:  b.ownerLabel(),
		}, b.options(
			b.remadeIfMissing(spec.Name{Kind: kind, Key: relative, Zone: zone.Value}),
			// A successor of the same name could not be made beside it.
			pulumi.DeleteBeforeReplace(true),
			pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: made.hooks.clearLeftover}),
		)))
	}
	if s.PrivateOnly() {
		return record(spec.ARecord, made.address.IP)
	}
	return errors.Join(record(spec.ARecord, made.lb.Ipv4), record(spec.AAAARecord, made.lb.Ipv6))
}
