package cloud

import (
	"context"
	"errors"
	"fmt"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// AnyOwner skips the owner check. It is for resources such as NodeTarget, where the user names any load balancer by its
// ID.
const AnyOwner = "*"

// Edit reads a load balancer, checks that no other component owns it, and runs change on it. After a transient failure
// it starts again with a new read.
func (p *Project) Edit(ctx context.Context, owner string, id int64, change func(*Editor) error) error {
	return p.edit(ctx, owner, id, nil, change)
}

// EditNew is [Project.Edit] for a load balancer that this run has just created. The first attempt assumes that it is
// empty, which saves a request.
func (p *Project) EditNew(ctx context.Context, owner string, id int64, change func(*Editor) error) error {
	empty := &hcloud.LoadBalancer{ID: id, PublicNet: hcloud.LoadBalancerPublicNet{Enabled: true}}
	return p.edit(ctx, owner, id, empty, change)
}

func (p *Project) edit(
	ctx context.Context, owner string, id int64, lb *hcloud.LoadBalancer, change func(*Editor) error,
) error {
	return p.Retry(ctx, func() (err error) {
		defer func() { lb = nil }()
		if lb == nil {
			if lb, err = p.Current(ctx, id); err != nil {
				return err
			}
		}
		if err := CheckOwner(owner, lb); err != nil && owner != AnyOwner {
			return err
		}
		return change(&Editor{LoadBalancer: lb, client: p.client, api: &p.client.LoadBalancer})
	})
}

// Adopt gives lb the owner's label, unless another component has labelled it since lb was read. If protect is true, it
// first turns on Hetzner's delete protection, and turns it off again if the adoption fails.
func (p *Project) Adopt(ctx context.Context, owner string, lb *hcloud.LoadBalancer, protect bool) error {
	defer p.ClearLoadBalancersCache()
	// Ignore Ctrl-C. The owner is stored only if Adopt succeeds, so a label that was written must not be reported as a
	// failure.
	ctx = context.WithoutCancel(ctx)
	holder, addsProtection := lb.Labels[spec.OwnerLabel], protect && !lb.Protection.Delete
	err := p.Edit(ctx, holder, lb.ID, func(e *Editor) error {
		if protect && !e.Protection.Delete {
			if err := e.Set(ctx, spec.ProtectionSetting, "true"); err != nil {
				return err
			}
		}
		return e.Set(ctx, spec.LabelsSetting, spec.FormatLabels(e.Labels)+","+spec.OwnerLabel+"="+owner)
	})
	if err == nil {
		return nil
	}
	now, _ := p.Current(ctx, lb.ID)
	switch {
	case now == nil:
	case spec.Owns(owner, now.Labels):
		// An attempt wrote the label but its response was lost, and the retry took the label for another owner's.
		return nil
	case addsProtection && now.Protection.Delete:
		unprotect := func(e *Editor) error { return e.Set(ctx, spec.ProtectionSetting, "false") }
		err = errors.Join(err, p.Edit(ctx, holder, lb.ID, unprotect))
	}
	return fmt.Errorf("adopt: load balancer %d was not taken over: %w", lb.ID, err)
}

// RemoveTrials takes every temporary service off the owner's load balancer. See [spec.IsTrial].
func (p *Project) RemoveTrials(ctx context.Context, owner string, id int64) error {
	return p.Edit(ctx, owner, id, func(lb *Editor) error {
		for _, service := range lb.Services {
			if !spec.IsTrial(service) {
				continue
			}
			if err := waitFor(ctx, p.client)(lb.remove(ctx, spec.ServiceOn(service.ListenPort))); err != nil {
				return fmt.Errorf("removing the temporary service on port %d: %w", service.ListenPort, err)
			}
		}
		return nil
	})
}

// DeleteLoadBalancer deletes the owner's load balancer, and waits until its name is free.
func (p *Project) DeleteLoadBalancer(ctx context.Context, owner string, id int64) error {
	if err := p.Remove(ctx, owner, id, spec.TheLoadBalancer); err != nil {
		return fmt.Errorf("load balancer %d is still there, and is billed: run again to delete it: %w", id, err)
	}
	return nil
}

// Remove deletes the parts that exist and belong to the owner. id is the load balancer that the services and targets
// are on. Remove skips a protected record set and a certificate that is in use.
func (p *Project) Remove(ctx context.Context, owner string, id int64, parts ...spec.Part) error {
	standalone := spec.Parts(parts).Where(spec.Part.Standalone)
	if attached := spec.Parts(parts).Without(standalone); len(attached) > 0 {
		err := p.Edit(ctx, owner, id, func(lb *Editor) error { return lb.Remove(ctx, attached...) })
		if err != nil && !errors.Is(err, ErrGone) {
			return err
		}
	}
	for _, part := range standalone {
		if err := p.Retry(ctx, func() error { return p.removeStandalone(ctx, owner, part) }); err != nil {
			return fmt.Errorf("removing %s: %w", part, err)
		}
	}
	return nil
}

func (p *Project) removeStandalone(ctx context.Context, owner string, part spec.Part) error {
	if part.Kind == spec.CertificatePart {
		certificate, _, err := p.client.Certificate.GetByName(ctx, spec.CertificateName(owner, part.Key))
		if certificate != nil && spec.Owns(owner, certificate.Labels) && len(certificate.UsedBy) == 0 {
			_, err = p.client.Certificate.Delete(ctx, certificate)
		}
		return err
	}
	set, err := p.currentRecordSet(ctx, part)
	if !MadeBy(owner, set) || set.Protection.Change {
		return err
	}
	return p.deleteRecordSet(ctx, set)
}

// CheckWritable fails if the token is read-only. Only a write can tell, so it sends one that cannot
// take effect: no load balancer has ID 0.
func (p *Project) CheckWritable(ctx context.Context) error {
	_, err := lookup(ctx, p, cacheKey{kind: "permission"}, func(ctx context.Context) (struct{}, error) {
		_, _, err := p.client.LoadBalancer.Update(ctx, &hcloud.LoadBalancer{}, hcloud.LoadBalancerUpdateOpts{})
		if forbidden(err) {
			return struct{}{}, err
		}
		return struct{}{}, nil
	})
	return err
}
