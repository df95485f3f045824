package component

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) addLoadBalancer() (err error) {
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
	if b.shouldSend(s.PrimaryIPv4ID) {
		args.Ipv4Id = numericID(text(s.PrimaryIPv4ID))
	}
	if b.shouldSend(s.PrimaryIPv6ID) {
		args.Ipv6Id = numericID(text(s.PrimaryIPv6ID))
	}

	ch := b.newChild("", &child{
		part: spec.TheLoadBalancer, beforeCreate: b.removeOrphan, beforeUpdate: b.beforeUpdatingLoadBalancer,
	})
	options := []pulumi.ResourceOption{
		labelOption,
		b.ignoredSettings(),
		b.adoptionOptions(),
		// The record looks for leftovers once everything else is deleted.
		after(b.record),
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
	if b.project != nil && b.plan.Own.LoadBalancer == nil {
		options = append(options, b.remadeIfFailed(spec.TheLoadBalancer))
	}
	if b.importsLoadBalancer() {
		options = append(options, pulumi.Import(pulumi.ID(spec.FormatID(b.plan.Own.ID))))
	}

	b.lb, err = hcloud.NewLoadBalancer(b.ctx, ch.name, args, b.options(ch, options...))
	if err := b.add(ch, b.lb, err); err != nil {
		return err
	}
	b.lbID, err = await[string](b.ctx, b.lb.ID().ToStringOutput())
	if err != nil || b.project == nil || b.writtenParts().Has(spec.TheLoadBalancer) || b.lbID.Value == "" {
		return err
	}
	return b.inspectUnchanged()
}

// importsLoadBalancer reports whether the load balancer exists and the state lacks it: it is being adopted, or a failed
// run made it. The engine cannot import one while the state holds an older one under the same name.
func (b *builder) importsLoadBalancer() bool {
	lb, recorded := b.plan.SurvivingLoadBalancer(), spec.ID(b.plan.Recorded.ID)
	switch {
	case lb == nil || lb.ID == recorded:
		return false
	case b.plan.Own.Proof == record.Adopting:
		// An update in which the record has not put our label on must not import: the engine could then delete it.
		return b.ctx.DryRun()
	default:
		return recorded == 0 || b.plan.Record.WasAdopted(lb)
	}
}

// removeOrphan runs before the engine creates a load balancer, and frees its name. Hetzner may still be deleting the
// old one, or a failed run may have made a new one that the state lacks.
func (b *builder) removeOrphan(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
	if b.plan.Own.LoadBalancer == nil || b.ctx.DryRun() {
		return nil
	}
	switch lb, err := b.project.AfterDeletion(ctx, b.plan.Own.ID); {
	case errors.Is(err, cloud.ErrGone):
		return nil
	case err != nil:
		return err
	case lb.DeletionFailed && b.plan.SurvivingLoadBalancer() == nil,
		lb.NeverUsed && lb.ID != spec.ID(b.plan.Recorded.ID):
		return b.project.DeleteLoadBalancer(ctx, b.plan.Record.Owner, lb.ID)
	default:
		return fmt.Errorf("load balancer %d is this component's, and Pulumi takes it for deleted: to keep it, run "+
			"`pulumi state delete --target-dependents <its URN>` and then `pulumi up`. "+
			"Otherwise delete it in Hetzner", lb.ID)
	}
}

func (b *builder) beforeUpdatingLoadBalancer(ctx context.Context, update *pulumi.ResourceHookArgs) error {
	id, lb := spec.ID(string(update.ID)), b.plan.SurvivingLoadBalancer()
	if own := b.plan.Own; own.LoadBalancer == nil || own.ID != id {
		return cloud.ErrGone
	} else if lb == nil {
		return nil
	}
	changesType := lb.LoadBalancerType.Name != b.spec.Type.Value
	if changesType && b.plan.Capacity.Shrinks && len(b.plan.Capacity.RemovedFirst) > 0 && !b.ctx.DryRun() {
		if err := b.project.Remove(ctx, b.plan.Record.Owner, id, b.plan.Capacity.RemovedFirst...); err != nil {
			return err
		}
	}
	return b.compareSettings(ctx, update)
}

// inspectUnchanged looks at a load balancer that the engine took from the state, without asking Hetzner.
func (b *builder) inspectUnchanged() error {
	if own := b.plan.Own; own.LoadBalancer == nil || own.ID != spec.ID(b.lbID.Value) {
		return cloud.ErrGone
	} else if !b.keepsLoadBalancer() {
		return nil
	}
	held, err := await[map[string]any](b.ctx, pulumi.Map{
		"name": b.lb.Name, "loadBalancerType": b.lb.LoadBalancerType, "labels": b.lb.Labels,
		"algorithm": b.lb.Algorithm, "deleteProtection": b.lb.DeleteProtection,
	}.ToMapOutput())
	if err != nil || held.Unknown {
		return err
	}
	outputs := resource.ToResourcePropertyMap(input.Encode(held.Value))
	return b.compareSettings(b.ctx.Context(), &pulumi.ResourceHookArgs{OldOutputs: outputs})
}

// keepsLoadBalancer reports whether the engine has gone on with the load balancer that preflight has examined.
func (b *builder) keepsLoadBalancer() bool {
	lb := b.plan.SurvivingLoadBalancer()
	return lb != nil && spec.Is(b.lbID, spec.FormatID(lb.ID))
}

// shouldSend reports whether an input that only creation can honour should be passed on. An unknown
// one would show a replacement even where preflight knows that there will be none.
func (b *builder) shouldSend(f input.Field[string]) bool {
	return f.Known() || f.Unknown && b.plan.SurvivingLoadBalancer() == nil
}

func (b *builder) location() input.Field[string] {
	switch lb := b.plan.SurvivingLoadBalancer(); {
	case b.shouldSend(b.spec.Location):
		return b.spec.Location
	case lb != nil:
		return input.Of(lb.Location.Name)
	default:
		return input.Of(b.plan.Record.Location, input.Mark{Unknown: b.plan.Record.Location == ""})
	}
}
