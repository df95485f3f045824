package component

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// The hcloud provider cannot create what exists. These decide what becomes of a declared part that
// is live while the state may lack it: it is imported where that is safe, and otherwise made again.

// importsLoadBalancer does not import in every run, as is done for services: the engine refuses to replace what it imports.
func (b *builder) importsLoadBalancer() bool {
	lb, m := b.plan.Kept(), b.plan.Memory
	switch {
	case lb == nil || b.plan.Own.Proof == memory.Presumed:
		return false
	case b.plan.Own.Proof == memory.Adopting:
		return b.ctx.DryRun() // In an update, the record has taken it over unless the run left that out.
	default:
		// A first creation has no predecessor in the state. One of format 1 cannot be told from a later one.
		first := m.WasAdopted(lb) || m.HasLock && spec.Bare(lb)
		return b.importing(spec.TheLoadBalancer) || first && m.Ledger.Entry(spec.TheLoadBalancer).Stage == memory.Making
	}
}

// clearLoadBalancer runs when the engine is about to create one. If the component's own exists, the state lacks it or has just let it go.
func (b *builder) clearLoadBalancer(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
	own, m := b.plan.Own, b.plan.Memory
	switch {
	case own.Proof == memory.Absent:
		return nil
	case own.Proof == memory.Presumed && b.plan.Kept() != nil:
		refusal := b.report.Branch()
		b.plan.RefuseName(refusal, own.LoadBalancer)
		return refusal.Err()
	case b.ctx.DryRun():
		return nil
	}

	lb, deletionFailed, err := b.project.AfterDeletion(ctx, own.ID)
	switch {
	case errors.Is(err, cloud.ErrGone):
		return nil
	case err != nil:
		return err
	case deletionFailed || m.IsUnfinished(lb):
		if err := b.project.Remove(ctx, m.Owner, lb.ID, spec.TheLoadBalancer); err != nil {
			return fmt.Errorf("load balancer %d is still there, and is billed: run again to replace it: %w", lb.ID, err)
		}
		return nil
	case b.plan.Kept() == nil:
		return fmt.Errorf("load balancer %d is retained or missing from the stack's state, and has the name that its successor needs: "+
			"delete it, and run again", lb.ID)
	default:
		// Whatever took the load balancer out of the state took its record sets too.
		return b.keepForImport(append(spec.Parts{spec.TheLoadBalancer}, b.plan.Live.Where(spec.Part.IsRecordSet)...)...)
	}
}

// importsService imports in nearly every run, since a refresh drops a service that it fails to read.
// That does nothing if the state has the service already.
func (b *builder) importsService(made *parts, service spec.Service) bool {
	part, lb := spec.ServiceOn(service.ListenPort.Value), b.plan.Kept()
	return lb != nil && spec.Is(made.lbID, spec.FormatID(lb.ID)) && service.Protocol.Known() &&
		b.plan.Live.Has(part) && b.plan.Memory.Ledger.Entry(part).Stage != memory.Replacing
}

// importedID returns the ID under which a record set or certificate is imported, if it is.
func (b *builder) importedID(part spec.Part) (pulumi.ResourceOption, error) {
	switch m := b.plan.Memory; {
	case !b.plan.Live.Has(part):
	case part.IsRecordSet() && b.importing(part):
		return pulumi.Import(pulumi.ID(fmt.Sprintf("%s/%s/%s", part.Zone, part.Key, part.Kind))), nil
	case part.Kind == spec.CertificatePart && (b.importing(part) || m.HasLock && m.Ledger.Entry(part).Stage.Pending()):
		certificate, err := b.project.CertificateNamed(b.ctx.Context(), spec.CertificateName(m.Owner, part.Key))
		if certificate == nil || cloud.IssuanceFailed(certificate) {
			return pulumi.Composite(), err
		}
		return pulumi.Import(pulumi.ID(spec.FormatID(certificate.ID))), nil
	}
	return pulumi.Composite(), nil
}

// clearStandalone runs when the engine is about to create a record set or certificate. One that a
// failed run made is made again: if the state held a record set, importing would delete it.
func (b *builder) clearStandalone(part spec.Part) hook {
	return func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
		m := b.plan.Memory
		switch pending := m.Ledger.Entry(part).Stage.Pending(); {
		case !b.plan.Live.Has(part), b.ctx.DryRun() && (pending || part.IsRecordSet()):
			return nil
		case pending && !b.resourceOptions().Retained:
			if err := b.project.Remove(ctx, m.Owner, 0, part); err != nil {
				return err
			}
		}
		if !b.ctx.DryRun() {
			b.project.Forget()
		}
		still, err := b.project.Existing(ctx, m.Owner, nil, spec.Parts{part})
		if len(still) > 0 {
			return b.keepForImport(part)
		}
		return err
	}
}
