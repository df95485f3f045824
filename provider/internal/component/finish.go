package component

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/settings"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// finish makes the write that a failed run left undone. The hcloud provider can store new values
// although it failed to send them, and then finds nothing to do when the engine asks it again.
func (b *builder) finish(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	switch kind := child.Type.Name(); {
	case kind == "LoadBalancer":
		return b.finishLoadBalancer(ctx, child)
	case b.ctx.DryRun():
		return nil
	case kind == "LoadBalancerService":
		return b.finishService(ctx, child)
	default:
		return b.reissue(ctx, child)
	}
}

// reissue asks again for a certificate that could not be issued.
func (b *builder) reissue(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	certificate, err := b.project.Certificate(ctx, spec.ID(string(child.ID)))
	if certificate == nil || certificate.Status == nil || !certificate.Status.IsFailed() {
		return err
	}
	return b.project.Await(ctx)(b.project.Client.Certificate.RetryIssuance(ctx, certificate))
}

// finishLoadBalancer cannot tell a skipped write from a change made by hand, so it warns.
func (b *builder) finishLoadBalancer(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	lb := b.findings.Kept()
	if lb == nil || spec.ID(string(child.ID)) != lb.ID {
		return nil
	}
	skipped := settings.From[settings.LoadBalancer](child.NewInputs).Shared(settings.From[settings.LoadBalancer](child.OldOutputs))
	if b.labelsAreLive() {
		skipped.Labels = nil
	}
	writes := skipped.Missing(lb)
	if len(writes) == 0 {
		return nil
	}
	err := b.ctx.Log.Warn("the load balancer's name, type, algorithm, labels or protection is not as the state says, so this update "+
		"puts it back as declared. To keep a change made by hand, declare it.", &pulumi.LogArgs{Resource: b.self})
	if err != nil || b.ctx.DryRun() {
		return err
	}
	return settings.Apply(ctx, b.project, writes...)
}

// finishService acts only if no input has changed. Otherwise the hcloud provider sends them all.
func (b *builder) finishService(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	lb := b.findings.Kept()
	if lb == nil || !child.NewInputs.DeepEquals(child.OldInputs) {
		return nil
	}
	return settings.Apply(ctx, b.project, settings.From[settings.Service](child.NewInputs).Write(lb))
}
