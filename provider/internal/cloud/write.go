package cloud

import (
	"context"
	"errors"
	"fmt"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// AnyOwner is for a write that users ask for by a load balancer's ID, whoever has made that.
const AnyOwner = "*"

// Edit runs change on the owner's load balancer. After a failure that passes, it reads the load
// balancer again and starts over.
func (p *Project) Edit(ctx context.Context, owner string, id int64, change func(*Editor) error) error {
	return p.edit(ctx, owner, id, nil, change)
}

// EditNew is [Project.Edit] for a load balancer that this run has just made, which saves the first read.
func (p *Project) EditNew(ctx context.Context, owner string, id int64, change func(*Editor) error) error {
	return p.edit(ctx, owner, id, &hcloud.LoadBalancer{ID: id, PublicNet: hcloud.LoadBalancerPublicNet{Enabled: true}}, change)
}

func (p *Project) edit(ctx context.Context, owner string, id int64, lb *hcloud.LoadBalancer, change func(*Editor) error) error {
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

// Adopt gives lb the owner's label, unless it has passed to a third since it was read. If protect is true, it first
// turns on Hetzner's protection against deletion.
func (p *Project) Adopt(ctx context.Context, owner string, lb *hcloud.LoadBalancer, protect bool) error {
	defer p.lookups.Delete(allLoadBalancers)
	ctx = context.WithoutCancel(ctx) // The owner is stored only if this succeeds, so Ctrl-C must not hide that it has.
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
	case spec.Owns(owner, now.Labels): // After a lost reply, the second try meets the label of the first.
		return nil
	case addsProtection && now.Protection.Delete:
		err = errors.Join(err, p.Edit(ctx, holder, lb.ID, func(e *Editor) error { return e.Set(ctx, spec.ProtectionSetting, "false") }))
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
			if err := finish(ctx, p.client)(lb.remove(ctx, spec.ServiceOn(service.ListenPort))); err != nil {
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

// Remove deletes those of parts that exist and are the owner's. id is the load balancer of those that
// need one. It leaves what Hetzner protects, and a certificate that is in use.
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
	_, err := lookup(ctx, p, lookupKey{kind: "permission"}, func(ctx context.Context) (struct{}, error) {
		if _, _, err := p.client.LoadBalancer.Update(ctx, &hcloud.LoadBalancer{}, hcloud.LoadBalancerUpdateOpts{}); forbidden(err) {
			return struct{}{}, err
		}
		return struct{}{}, nil
	})
	return err
}
