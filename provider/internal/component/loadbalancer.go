package component

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) loadBalancer() (err error) {
	s := b.spec
	labels, labelOption := b.labels()
	args := &hcloud.LoadBalancerArgs{
		Name:             text(s.Name),
		LoadBalancerType: text(s.Type),
		Location:         text(b.location()),
		Algorithm:        hcloud.LoadBalancerAlgorithmArgs{Type: text(s.Algorithm)},
		Labels:           labels,
		DeleteProtection: flag(s.DeleteProtection),
	}
	if b.fixes(s.PrimaryIPv4ID) {
		args.Ipv4Id = numericID(text(s.PrimaryIPv4ID))
	}
	if b.fixes(s.PrimaryIPv6ID) {
		args.Ipv6Id = numericID(text(s.PrimaryIPv6ID))
	}

	c := b.newChild("", &b.lbChild)
	c.part, c.beforeUpdate = spec.TheLoadBalancer, b.beforeUpdatingLoadBalancer
	c.beforeCreate = func(ctx context.Context, create *pulumi.ResourceHookArgs) error {
		b.plan.Memory.Sent = settingsIn(create.NewInputs)
		return b.clearLoadBalancer(ctx)
	}
	options := []pulumi.ResourceOption{
		labelOption,
		b.ignoredSettings(),
		// The record looks for leftovers once everything else is deleted.
		after(b.record.resource),
		// A successor needs the same name and private address.
		pulumi.DeleteBeforeReplace(true),
	}
	// A certificate that cannot be issued stops the run before there is anything to pay for.
	for _, key := range slices.Sorted(maps.Keys(b.certificates)) {
		options = append(options, after(b.certificates[key]))
	}
	if s.SubnetID.Secret || s.PrivateIP.Secret {
		options = append(options, pulumi.AdditionalSecretOutputs([]string{"networkId", "networkIp"}))
	}
	if b.importsLoadBalancer() {
		options = append(options, pulumi.Import(pulumi.ID(spec.FormatID(b.plan.Own.ID))))
	}

	b.lb, err = hcloud.NewLoadBalancer(b.ctx, c.name, args, b.options(c, options...))
	if err := b.add(c, b.lb, err); err != nil {
		return err
	}
	b.lbID, err = await[string](b.ctx, b.lb.ID().ToStringOutput())
	if err != nil || b.project == nil || c.begun.Load() || b.lbID.Value == "" {
		return err
	}
	return b.inspectUnchanged()
}

// checkHeld fails unless the load balancer that the state holds is the one that preflight has examined.
func (b *builder) checkHeld(id int64) error {
	if own := b.plan.Own; own.LoadBalancer != nil && own.ID == id {
		return nil
	}
	lb, err := b.project.LoadBalancer(b.ctx.Context(), id)
	if lb == nil {
		return cmp.Or(err, cloud.ErrGone)
	}
	return cloud.CheckOwner(b.plan.Memory.Owner, lb)
}

func (b *builder) beforeUpdatingLoadBalancer(ctx context.Context, update *pulumi.ResourceHookArgs) error {
	id, lb := spec.ID(string(update.ID)), b.plan.Kept()
	if err := b.checkHeld(id); err != nil || lb == nil || lb.ID != id {
		return err
	}
	if inTheWay := b.inTheWayOfType(update); len(inTheWay) > 0 && !b.ctx.DryRun() {
		if err := b.project.Remove(ctx, b.plan.Memory.Owner, id, inTheWay...); err != nil {
			return err
		}
	}
	return b.compareSettings(ctx, update)
}

// inTheWayOfType returns what must go before an update sets a smaller type.
func (b *builder) inTheWayOfType(update *pulumi.ResourceHookArgs) spec.Parts {
	switch {
	case b.plan.Kept().LoadBalancerType.Name == b.spec.Type.Value:
		return nil
	case b.plan.Shrinks:
		return b.plan.Obstacles
	case settingsIn(update.NewInputs)[spec.TypeSetting] != settingsIn(update.OldOutputs)[spec.TypeSetting]:
		return b.plan.Surplus
	default:
		return nil
	}
}

// inspectUnchanged looks at a load balancer that the engine took from the state, without asking Hetzner.
func (b *builder) inspectUnchanged() error {
	id, lb := spec.ID(b.lbID.Value), b.plan.Kept()
	switch err := b.checkHeld(id); {
	case errors.Is(err, cloud.ErrGone) && b.plan.Own.Proof == memory.Absent:
		b.blocked.Store(&err) // A destroy, or a run that is aimed elsewhere, may go on.
		return nil
	case err != nil || lb == nil || lb.ID != id:
		return err
	}
	held, err := await[map[string]any](b.ctx, pulumi.Map{
		"name": b.lb.Name, "loadBalancerType": b.lb.LoadBalancerType, "labels": b.lb.Labels,
		"algorithm": b.lb.Algorithm, "deleteProtection": b.lb.DeleteProtection,
	}.ToMapOutput())
	if err != nil || held.Unknown {
		return err
	}
	return b.compareSettings(b.ctx.Context(), &pulumi.ResourceHookArgs{OldOutputs: resource.ToResourcePropertyMap(input.Encode(held.Value))})
}

// fixes reports whether an input that only creation can honour should be passed on. An unknown
// one would show a replacement even where preflight knows that there will be none.
func (b *builder) fixes(f input.Field[string]) bool {
	return f.Known() || f.Unknown && b.plan.Kept() == nil
}

func (b *builder) location() input.Field[string] {
	switch lb := b.plan.Kept(); {
	case b.fixes(b.spec.Location):
		return b.spec.Location
	case lb != nil:
		return input.Of(lb.Location.Name)
	default:
		return input.Of(b.plan.Memory.Location, input.Mark{Unknown: b.plan.Memory.Location == ""})
	}
}
