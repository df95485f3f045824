package component

import (
	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/privateaddress"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

type addressResource struct {
	pulumi.CustomResourceState
	IP pulumi.StringOutput `pulumi:"ip"`
}

func (b *builder) addAddress() error {
	s := b.spec
	// What is being adopted may hold the pin already, or another address.
	subnetID := s.SubnetID
	if s.Adopt.Unknown && b.plan.Own.LoadBalancer == nil {
		subnetID = input.Of("", s.Adopt.Mark)
	}
	secrecy := input.Mark{Secret: input.Flatten(input.Of(s.Targets)).Secret}
	declared := privateaddress.Inputs{
		LoadBalancerID:  b.lbID,
		Owner:           b.owner(),
		SubnetID:        subnetID,
		PrivateIP:       s.PrivateIP,
		ExcludeIPs:      input.Flatten(s.ExcludeIPs),
		Role:            s.Role,
		PublicInterface: s.PublicInterface,
		Targets:         input.Of(s.KnownTargets(), secrecy, s.PrivateTargets.Mark),
	}
	declared.DropsTargets = b.plan.DropsTargets()
	if targets := b.plan.Capacity.RemovedFirst.Where(spec.Part.IsTarget); len(targets) > 0 {
		declared.RemovedFirst = input.Of(targets, input.Mark{Secret: b.secretRecord})
	}
	inputs := b.withConnection(declared)
	inputs["subnetStays"] = b.replacementProbe(b.sourcesOf([]string{"subnetId", "network"}, "Network", "NetworkSubnet"))

	ch := b.newChild("-address", &child{})
	// Its deletion writes only for a subnet that is being deleted, which a retained load balancer must leave too.
	options := b.options(ch, after(b.lb), pulumi.RetainOnDelete(false))
	err := b.add(ch, &b.address, b.ctx.RegisterResource(privateaddress.Token, ch.name, inputs, &b.address, options))
	if err != nil || !b.keepsLoadBalancer() {
		return err
	}
	// The services wait, so that none of their actions locks the load balancer in the middle of a move.
	return b.awaitChildren()
}

// addAttachment records the attachment that the address child has made. It gives no address, since
// Hetzner may check that before it sees that the load balancer is attached.
func (b *builder) addAttachment() error {
	s := b.spec
	if !s.SubnetID.Set {
		return nil
	}
	subnet, _ := s.Subnet()
	options := []pulumi.ResourceOption{
		after(&b.address),
		// Its deletion detaches from the network at whatever address, so after a move it would undo the move.
		pulumi.RetainOnDelete(true),
		pulumi.ReplacementTrigger(b.address.IP),
	}
	if s.SubnetID.Secret || s.PrivateIP.Secret || b.secretRecord {
		options = append(options, pulumi.AdditionalSecretOutputs([]string{"ip"}))
	}
	args := &hcloud.LoadBalancerNetworkArgs{
		LoadBalancerId: numericID(b.lb.ID()), EnablePublicInterface: flag(s.PublicInterface),
	}
	recorded := b.state.Child(b.urns(), "LoadBalancerNetwork", "-network")
	if predecessor := b.predecessorOf(stack.OfKind("LoadBalancerNetwork")); predecessor.URN != "" {
		// Replacing the user's resource would detach the load balancer, since that one is not retained.
		recorded, options = predecessor, append(options, aliasOf(predecessor), pulumi.IgnoreChanges([]string{"*"}))
	}
	// An attachment that was the user's may name its subnet, and would be replaced for naming its network instead.
	if spec.Is(s.SubnetID, recorded.SubnetID) {
		args.SubnetId = text(s.SubnetID)
	} else {
		args.NetworkId = number(input.Of(int(subnet.NetworkID), s.SubnetID.Mark))
	}
	ch := b.newChild("-network", &child{})
	attachment, err := hcloud.NewLoadBalancerNetwork(b.ctx, ch.name, args, b.options(ch, options...))
	return b.add(ch, attachment, err)
}
