package component

import (
	"errors"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) addReverseDNS() error {
	if !b.spec.HasReverseDNS() {
		return nil
	}
	pointer := func(kind spec.PartKind, ip pulumi.StringOutput, primaryIP input.Field[string]) error {
		ch := b.newChild("-"+string(kind), &child{part: spec.Part{Kind: kind, Key: b.spec.Hostname.Value}})
		// Its deletion resets the record, even if a successor has just set it.
		options := []pulumi.ResourceOption{
			pulumi.DeleteBeforeReplace(true), b.remadeIfFailed(ch.part), b.takingOver(ch.part),
		}
		// A Primary IP of the user's outlives the load balancer, and an adopted one may have such.
		if !primaryIP.Set && b.plan.Record.Adopted == nil || spec.Is(b.spec.DeleteProtection, true) {
			options = append(options, b.deletedWithLoadBalancer())
		}
		args := &hcloud.RdnsArgs{LoadBalancerId: numericID(b.lb.ID()), IpAddress: ip, DnsPtr: text(b.spec.Hostname)}
		registered, err := hcloud.NewRdns(b.ctx, ch.name, args, b.options(ch, options...))
		return b.add(ch, registered, err)
	}
	return errors.Join(
		pointer(spec.ReverseIPv4Part, b.lb.Ipv4, b.spec.PrimaryIPv4ID),
		pointer(spec.ReverseIPv6Part, b.lb.Ipv6, b.spec.PrimaryIPv6ID),
	)
}
