package component

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/privateaddress"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

type addressOutputs struct {
	pulumi.CustomResourceState
	IP             pulumi.StringOutput `pulumi:"ip"`
	LoadBalancerID pulumi.StringOutput `pulumi:"loadBalancerId"`
}

func (b *builder) privateAddress() error {
	s := b.spec
	// What is being adopted may hold the pin already, or another address.
	subnetID := s.SubnetID
	if s.Adopt.Unknown && b.plan.Own.LoadBalancer == nil {
		subnetID = input.Of("", s.Adopt.Mark)
	}
	declared := privateaddress.Inputs{
		LoadBalancerID:  b.lbID,
		Owner:           b.owner(),
		SubnetID:        subnetID,
		PrivateIP:       s.PrivateIP,
		ExcludeIPs:      input.Flatten(s.ExcludeIPs),
		Role:            s.Role,
		PublicInterface: s.PublicInterface,
		Targets:         b.addressTargets(),
	}
	if obstacles := b.plan.Obstacles.Where(spec.Part.IsTarget); len(obstacles) > 0 {
		declared.Obstacles = input.Of(obstacles, input.Mark{Secret: b.secretMemory})
	}
	inputs := b.withConnection(input.Encode(declared))
	inputs["subnetStays"] = pulumi.OutputWithDependencies(b.ctx.Context(), pulumi.Bool(true).ToBoolOutput(), b.subnetResources()...)

	c, outputs := b.newChild("-address", &b.address), &b.addressed
	// Its deletion writes only for a subnet that is being deleted, which a retained load balancer must leave too.
	options := b.options(c, after(b.lb), pulumi.RetainOnDelete(false))
	if err := b.add(c, outputs, b.ctx.RegisterResource(privateaddress.Token, c.name, inputs, outputs, options)); err != nil {
		return err
	}
	if b.lbChild.created.Load() {
		return b.requireWholeReplacement()
	}
	// In the state a service may still depend on this child. Under --target, Pulumi 3.246 corrupts the state if the service overtakes it.
	_, err := await[pulumi.ID](b.ctx, outputs.ID())
	return err
}

// subnetResources are the networks and subnets that subnetId or network comes from.
func (b *builder) subnetResources() []pulumi.Resource {
	sources := slices.Concat(b.request.Inputs.Get("subnetId").Dependencies(), b.request.Inputs.Get("network").Dependencies())
	return slices.DeleteFunc(slices.Clone(b.upstream), func(upstream pulumi.Resource) bool {
		source := b.urnOf(upstream)
		return !slices.Contains(sources, source) || !slices.Contains([]tokens.TypeName{"Network", "NetworkSubnet"}, source.Type().Name())
	})
}

// requireWholeReplacement stops a run that replaces the load balancer and leaves out its children.
// It waits for the address, so unless --replace asks for the new one, only the preview checks.
func (b *builder) requireWholeReplacement() error {
	if b.plan.Kept() == nil && !b.ctx.DryRun() {
		return nil
	}
	outdated, err := b.addressIsOutdated()
	if outdated {
		return errors.New("the load balancer is replaced without its address, services and targets: " +
			"add --target-dependents, or run a plain `pulumi up`")
	}
	return err
}

// addressIsOutdated reports whether the run leaves out an address child that belongs to an earlier load balancer.
func (b *builder) addressIsOutdated() (bool, error) {
	id, err := await[string](b.ctx, b.addressed.LoadBalancerID)
	return err == nil && !b.address.begun.Load() && id.Value != "" && id.Value != b.lbID.Value, err
}

// attachment records the attachment that the address child has made. It gives no address, since
// Hetzner may check that before it sees that the load balancer is attached.
func (b *builder) attachment() error {
	s := b.spec
	if !s.SubnetID.Set {
		return nil
	}
	// In a run that leaves out the address child, it would attach at an address of Hetzner's choice.
	ip, ipErr := await[string](b.ctx, b.addressed.IP)
	outdated, idErr := b.addressIsOutdated()
	if err := cmp.Or(ipErr, idErr); err != nil || outdated || spec.Is(ip, "") && !s.SubnetID.Unknown {
		return err
	}
	subnet, _ := s.Subnet()
	options := []pulumi.ResourceOption{
		after(b.address.resource),
		// Its deletion detaches from the network at whatever address, so after a move it would undo the move.
		pulumi.RetainOnDelete(true),
		pulumi.ReplacementTrigger(b.addressed.IP),
	}
	if ip.Secret {
		options = append(options, pulumi.AdditionalSecretOutputs([]string{"ip"}))
	}
	imported, err := b.importAddressed(fmt.Sprintf("%s-%d", b.lbID.Value, subnet.NetworkID), input.Join(ip.Mark, s.SubnetID.Mark, s.PublicInterface.Mark))
	if err != nil {
		return err
	}
	c, options := b.newChild("-network", &child{}), append(options, imported)
	attachment, err := hcloud.NewLoadBalancerNetwork(b.ctx, c.name, &hcloud.LoadBalancerNetworkArgs{
		LoadBalancerId:        numericID(b.lb.ID()),
		NetworkId:             number(input.Of(int(subnet.NetworkID), s.SubnetID.Mark)),
		EnablePublicInterface: flag(s.PublicInterface),
	}, b.options(c, options...))
	return b.add(c, attachment, err)
}
