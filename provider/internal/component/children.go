package component

import (
	"errors"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// build registers the children. The engine makes them as soon as what they refer to exists.
func (b *builder) build() (outputs spec.Outputs, err error) {
	for _, stage := range [][]func() error{
		{b.managedCertificates},
		{b.loadBalancer},
		{b.addLock},
		{b.privateAddress, func() error { return b.services(false) }, b.targets, b.reverseDNS, b.attachment},
		// A name points only at a load balancer that is whole, and no other failure leaves a record set unrecorded.
		{b.recordSets, func() error { return b.services(true) }},
	} {
		for _, register := range stage {
			if err := register(); err != nil {
				return outputs, err
			}
		}
		if err := b.requireSuccess(); err != nil {
			return outputs, err
		}
	}

	ipv4, ipv4Err := await[string](b.ctx, b.lb.Ipv4)
	ipv6, ipv6Err := await[string](b.ctx, b.lb.Ipv6)
	privateIP, privateErr := await[string](b.ctx, b.addressed.IP)
	if err := errors.Join(ipv4Err, ipv6Err, privateErr); err != nil {
		return outputs, err
	}
	privateIP.Secret = b.spec.SubnetID.Secret || b.spec.PrivateIP.Secret
	outputs = b.spec.Outputs(spec.Deployed{ID: b.lbID, Location: b.location(), IPv4: ipv4, IPv6: ipv6, PrivateIP: privateIP})
	if err := b.addGuard(privateIP); err != nil {
		return outputs, err
	}
	return outputs, b.closeRecord()
}

// add notes a child that has been registered.
func (b *builder) add(c *child, resource pulumi.CustomResource, err error) error {
	c.resource, b.children = resource, append(b.children, c)
	return err
}

// options are those of every child. What the inputs come from is a dependency of the resource and
// not of a property, or replacing one server would take all of its fellow targets along.
func (b *builder) options(c *child, more ...pulumi.ResourceOption) pulumi.ResourceOption {
	return pulumi.Composite(
		pulumi.Parent(b.self), pulumi.DependsOn(b.upstream), pulumi.ResourceHooks(&b.hooks),
		b.aliases(strings.TrimPrefix(c.name, b.name)), pulumi.Composite(more...),
	)
}

// aliases follow the component's. The engine passes those on only while the state lacks the
// component's new name, and a run that was refused has already put that there.
func (b *builder) aliases(suffix string) pulumi.ResourceOption {
	var aliases []pulumi.Alias
	for _, old := range b.request.Aliases {
		aliases = append(aliases, pulumi.Alias{Name: pulumi.String(old.Name() + suffix), ParentURN: pulumi.URN(old)})
	}
	return pulumi.Aliases(aliases)
}

// owner is the label value that marks the component's cloud resources.
func (b *builder) owner() input.Field[string] {
	return input.Of(b.plan.Memory.Owner, input.Mark{Unknown: b.plan.Memory.Owner == ""})
}

func (b *builder) ownerLabel() pulumi.StringMap {
	return pulumi.StringMap{spec.OwnerLabel: text(b.owner())}
}

// skippedInDestroy leaves a child's deletion to the load balancer's, if that is enough for it. So it does for any
// child of a protected one in a run that makes something: that run may end before the guard covers the child.
//
// The option names the record, which a replacement leaves. For the load balancer itself, newer engines
// would mark the child as deleted before they know that the load balancer can be.
func (b *builder) skippedInDestroy(enough bool) pulumi.ResourceOption {
	if enough || spec.Is(b.spec.DeleteProtection, true) && b.plan.Memory.Ledger.Unfinished(b.plan.Declared.Value) {
		return pulumi.DeletedWith(b.record.resource)
	}
	return pulumi.Composite()
}

// remadeIfFailed replaces a child that Hetzner accepted and then failed to make. The hcloud provider keeps it in the state.
func (b *builder) remadeIfFailed(part spec.Part) pulumi.ResourceOption {
	if b.plan.Live.Has(part) {
		return pulumi.Composite()
	}
	return pulumi.ReplaceOnChanges([]string{"#initerror"})
}

func after(resources ...pulumi.Resource) pulumi.ResourceOption { return pulumi.DependsOn(resources) }
