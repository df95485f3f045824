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
	switch child.Type.Name() {
	case "LoadBalancer":
		return b.finishLoadBalancer(ctx, child)
	case "LoadBalancerService":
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

func (b *builder) finishLoadBalancer(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	lb := b.findings.Kept()
	if lb == nil || spec.ID(string(child.ID)) != lb.ID {
		return nil
	}
	skipped := settings.From[settings.LoadBalancer](child.NewInputs).Shared(settings.From[settings.LoadBalancer](child.OldOutputs))
	if b.labelsAreLive() {
		skipped.Labels = nil
	}
	return settings.Apply(ctx, b.project, skipped.Missing(lb)...)
}

// finishService acts only if no input has changed. Otherwise the hcloud provider sends them all.
func (b *builder) finishService(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	lb := b.findings.Kept()
	if lb == nil || !child.NewInputs.DeepEquals(child.OldInputs) {
		return nil
	}
	return settings.Apply(ctx, b.project, settings.From[settings.Service](child.NewInputs).Write(lb))
}
