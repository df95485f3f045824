package component

import (
	"fmt"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/wiring"
)

type addressChild struct {
	pulumi.CustomResourceState
	IP pulumi.StringOutput `pulumi:"ip"`
}

func (b *builder) address(made *parts) error {
	s := b.spec
	// What is being adopted may hold the pin already, or another address.
	subnetID := s.SubnetID
	if s.Adopt.Unknown && b.findings.Own.LoadBalancer == nil {
		subnetID = input.Of("", s.Adopt.Mark)
	}
	inputs := input.Encode(wiring.Inputs{
		LoadBalancerID:  made.lbID,
		SubnetID:        subnetID,
		PrivateIP:       s.PrivateIP,
		ExcludeIPs:      input.Flatten(s.ExcludeIPs),
		Role:            s.Role,
		PublicInterface: s.PublicInterface,
		Targets:         input.Of(s.KnownTargets(), input.Mark{Secret: s.Inventory().Secret}),
	})
	made.address = &addressChild{}
	options := b.options(after(made.lb), made.hooks.beforeWriting())
	return b.add(made.address, b.ctx.RegisterResource(wiring.Token, b.name+"-address", b.withConnection(inputs), made.address, options))
}

// attachment records the attachment that the address child has made.
func (b *builder) attachment(made *parts) error {
	s := b.spec
	if !s.SubnetID.Set {
		return nil
	}
	subnet, _ := s.Subnet()
	return b.add(hcloud.NewLoadBalancerNetwork(b.ctx, b.name+"-network", &hcloud.LoadBalancerNetworkArgs{
		LoadBalancerId:        numericID(made.lb.ID()),
		NetworkId:             number(input.Of(int(subnet.NetworkID), s.SubnetID.Mark)),
		Ip:                    made.address.IP,
		EnablePublicInterface: flag(s.PublicInterface),
	}, b.options(
		// Its deletion detaches from the network at whatever address, so after a move it would undo the move.
		pulumi.RetainOnDelete(true),
	)))
}

var targetKeys = map[spec.TargetKind]string{spec.SelectorTarget: "selector", spec.ServerTarget: "server", spec.IPTarget: "ip"}

func (b *builder) targets(made *parts) error {
	for i, target := range b.spec.Targets {
		kind := target.Value.Kind
		value := text(input.Of(target.Value.Value, target.Mark))
		args := &hcloud.LoadBalancerTargetArgs{LoadBalancerId: numericID(made.lb.ID()), Type: pulumi.String(kind)}
		key := spec.Digest(target.Value.Canonical())
		switch kind {
		case spec.SelectorTarget:
			args.LabelSelector, args.UsePrivateIp = value, pulumi.Bool(target.Value.Private)
		case spec.ServerTarget:
			args.ServerId, args.UsePrivateIp, key = numericID(value), pulumi.Bool(target.Value.Private), target.Value.Value
		default:
			args.Ip = value
		}
		if target.Unknown {
			key = placeholder(i)
		}

		err := b.add(hcloud.NewLoadBalancerTarget(b.ctx, fmt.Sprintf("%s-%s-%s", b.name, targetKeys[kind], key), args, b.options(
			after(made.address),
			made.hooks.beforeWriting(),
			pulumi.DeletedWith(made.lb),
			// A successor that came first would adopt this very target, and lose it with its predecessor.
			pulumi.DeleteBeforeReplace(true),
			// The address child changes the route. Doing it again here would interrupt traffic twice.
			pulumi.IgnoreChanges([]string{"usePrivateIp"}),
		)))
		if err != nil {
			return err
		}
	}
	return nil
}

// placeholder keys a child whose real key a preview does not know. It never reaches the state.
func placeholder(position int) string { return fmt.Sprintf("unknown-%d", position+1) }
