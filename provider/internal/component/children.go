package component

import (
	"errors"
	"strings"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// parts are what later children need of earlier ones.
type parts struct {
	certificates map[string]*hcloud.ManagedCertificate
	lb           *hcloud.LoadBalancer
	lbID         input.Field[string]
	// created is true if the engine has made the load balancer in this run.
	created bool
	// sent is set if the engine has written the load balancer.
	sent    spec.Settings
	address addressChild
	guard   *child
	// swept are the leftovers that have been dealt with.
	swept spec.Parts
}

// build registers the children. The engine makes them as soon as what they refer to exists.
func (b *builder) build() (outputs spec.Outputs, err error) {
	var made parts
	for _, stage := range [][]func(*parts) error{
		{b.managedCertificates},
		{b.loadBalancer},
		{b.lock},
		{b.address, b.services, b.targets, b.reverseDNS, b.recordSets, b.attachment},
	} {
		for _, register := range stage {
			if err := register(&made); err != nil {
				return outputs, err
			}
		}
		if err := b.requireSuccess(); err != nil {
			return outputs, err
		}
	}

	ipv4, ipv4Err := await[string](b.ctx, made.lb.Ipv4)
	ipv6, ipv6Err := await[string](b.ctx, made.lb.Ipv6)
	privateIP, privateErr := await[string](b.ctx, made.address.IP)
	if err := errors.Join(ipv4Err, ipv6Err, privateErr); err != nil {
		return outputs, err
	}
	privateIP.Secret = b.spec.SubnetID.Secret || b.spec.PrivateIP.Secret
	outputs = b.spec.Outputs(spec.Deployed{ID: made.lbID, Location: b.location(), IPv4: ipv4, IPv6: ipv6, PrivateIP: privateIP})
	if err := b.guard(&made, privateIP); err != nil {
		return outputs, err
	}
	return outputs, b.closeRecord(&made)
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

// deletedWithLoadBalancer leaves a child's deletion to the load balancer's, if that is enough for it.
// So it does for any child of a protected one in a run that makes something: that run may end before
// it has a guard, and a destroy must then reach the lock with nothing removed.
func (b *builder) deletedWithLoadBalancer(made *parts, enough bool) pulumi.ResourceOption {
	if enough || spec.Is(b.spec.DeleteProtection, true) && b.plan.Memory.Ledger.Unfinished(b.plan.Declared.Value) {
		return pulumi.DeletedWith(made.lb)
	}
	return pulumi.Composite()
}

// remadeIfFailed replaces a child that Hetzner accepted and then failed to make. The hcloud provider keeps it in the state.
func (b *builder) remadeIfFailed(part spec.Part) pulumi.ResourceOption {
	if b.plan.Live.Has(part) || b.resourceOptions().Protected {
		return pulumi.Composite()
	}
	return pulumi.ReplaceOnChanges([]string{"#initerror"})
}

func after(resources ...pulumi.Resource) pulumi.ResourceOption { return pulumi.DependsOn(resources) }
