package component

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/env"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// The hcloud provider cannot create what exists. These decide what becomes of a declared part that
// is live while the state may lack it: it is imported where that is safe, and otherwise made again or refused.

// importsLoadBalancer imports only where it has to: the engine refuses to replace what it imports.
func (b *builder) importsLoadBalancer() bool {
	lb, m := b.plan.Kept(), b.plan.Memory
	switch stage := m.Ledger.Entry(spec.TheLoadBalancer).Stage; {
	case lb == nil || stage == memory.Replacing:
		return false
	case b.plan.Own.Proof == memory.Adopting:
		return b.ctx.DryRun() // In an update, the record has taken it over unless the run left that out.
	default:
		// Format 1 cannot tell a first creation from a successor, whose predecessor the state would hold.
		return m.Adopt != "" || stage == memory.Making && m.HasLock && spec.Bare(lb)
	}
}

// clearLoadBalancer runs when the engine is about to create one. If the component's own exists, the state lacks it or has just let it go.
func (b *builder) clearLoadBalancer(ctx context.Context) error {
	const takeBack = `Set adopt to "%d" to take it back, after ` + "`pulumi state delete --target-dependents` on it if the state still lists it"
	own, m := b.plan.Own, b.plan.Memory
	switch {
	case own.Proof == memory.Absent, b.ctx.DryRun() && (b.plan.Kept() == nil || m.IsUnfinished(own.LoadBalancer)):
		return nil
	case b.importsLoadBalancer():
		return errors.New("the load balancer cannot be replaced on request while adopt is set: remove adopt, or run without --replace")
	case b.ctx.DryRun():
		b.warn("unless --replace names it, load balancer %d is missing from the stack's state. "+takeBack+".", own.ID, own.ID)
		return nil
	}

	lb, deletionFailed, err := b.project.AfterDeletion(ctx, own.ID)
	switch {
	case errors.Is(err, cloud.ErrGone):
		return nil
	case err != nil:
		return err
	case deletionFailed && b.plan.Kept() == nil, m.IsUnfinished(lb):
		return b.project.DeleteLoadBalancer(ctx, m.Owner, lb.ID)
	default:
		return fmt.Errorf("load balancer %d is this component's, but is missing from the stack's state or outlived its deletion. "+
			takeBack+". Or delete it", lb.ID, lb.ID)
	}
}

// importsService imports in nearly every run, since a refresh drops a service that it fails to read.
// That does nothing if the state has the service already.
func (b *builder) importsService(service spec.Service) bool {
	part, lb := spec.ServiceOn(service.ListenPort.Value), b.plan.Kept()
	return lb != nil && spec.Is(b.lbID, spec.FormatID(lb.ID)) && service.Protocol.Known() &&
		b.plan.Live.Has(part) && !b.plan.Replacing.Has(part) && b.plan.Memory.Ledger.Entry(part).Stage != memory.Replacing
}

// importCertificate imports one that a failed run made, or whose load balancer is being taken back.
func (b *builder) importCertificate(part spec.Part) pulumi.ResourceOption {
	if m := b.plan.Memory; b.plan.Live.Has(part) && m.HasLock && (m.Ledger.Entry(part).Stage.Pending() || b.importsLoadBalancer()) {
		if certificate, _ := b.project.CertificateNamed(b.ctx.Context(), spec.CertificateName(m.Owner, part.Key)); certificate != nil {
			return pulumi.Import(pulumi.ID(spec.FormatID(certificate.ID)))
		}
	}
	return pulumi.Composite()
}

// stateIsEmpty reports whether the engine has had to make both the lock and the address. The state then holds nothing that
// comes after them. Only then may a target or record set be imported: importing one that the state holds would delete it.
func (b *builder) stateIsEmpty() bool {
	// Both may have been replaced on request, unless the load balancer is new to the state as well.
	arrives := b.importsLoadBalancer() && b.plan.Memory.Ledger.Entry(spec.TheLoadBalancer).Stage == memory.Making
	if !b.lock.created.Load() || b.plan.Own.LoadBalancer != nil && !arrives {
		return false
	}
	_, err := await[string](b.ctx, b.addressed.IP)
	return err == nil && b.address.created.Load() && b.address.written.Load()
}

// importRecordSet imports when the load balancer is taken back.
func (b *builder) importRecordSet(part spec.Part) pulumi.ResourceOption {
	if b.plan.Live.Has(part) && b.importsLoadBalancer() && b.stateIsEmpty() {
		return pulumi.Import(pulumi.ID(fmt.Sprintf("%s/%s/%s", part.Zone, part.Key, part.Kind)))
	}
	return pulumi.Composite()
}

// importAddressed imports what the address child has just made, which saves requests. An import would show a secret in its ID,
// and break an update plan, whose preview cannot know the ID. The engine tells nobody of a plan, but plans are an experimental feature.
func (b *builder) importAddressed(id string, from input.Mark) (pulumi.ResourceOption, error) {
	first := b.plan.Own.LoadBalancer == nil || b.record.created.Load()
	if !first || b.ctx.DryRun() || from.Secret || env.Experimental.Value() || !b.stateIsEmpty() {
		return pulumi.Composite(), nil
	}
	return pulumi.Import(pulumi.ID(id)), b.project.LeaveRequests(b.ctx.Context()) // No hook comes before an import.
}

// clearStandalone runs when the engine is about to create a record set or certificate.
func (b *builder) clearStandalone(part spec.Part) hook {
	return func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
		switch m := b.plan.Memory; {
		case m.Ledger.Entry(part).Stage.Pending() && !b.ctx.DryRun():
			return b.project.Remove(ctx, m.Owner, 0, part)
		case !b.plan.Live.Has(part):
			return nil
		case part.IsRecordSet() && b.ctx.DryRun():
			b.warn("%s is deleted and made again, which leaves the name without it for a moment.", part)
			return nil
		case part.Kind == spec.CertificatePart:
			return fmt.Errorf("%s exists, and cannot be made twice: run without --replace, and change managedCertificateDomains to get "+
				"another. If the state has lost it, set adopt to the load balancer's ID", part)
		}
		b.project.Forget() // A replacement has just deleted it.
		still, err := b.project.Existing(ctx, b.plan.Memory.Owner, nil, spec.Parts{part})
		if len(still) > 0 {
			return fmt.Errorf("%s exists, but is missing from the stack's state or was retained: delete it and run again, "+
				"which leaves the name without it meanwhile", part)
		}
		return err
	}
}
