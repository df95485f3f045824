package record

import (
	"context"
	"errors"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Delete sees the load balancer's deletion through, and removes the leftovers, since nothing could find them afterwards.
func (r Resource) Delete(ctx context.Context, step step) error {
	m := step.State.Memory.Upgraded()
	if settled, ok := r.Settled.Get(m.Owner); ok {
		m.Ledger = settled.Settle(m.Ledger)
	}
	if stays, err := finishDeletion(ctx, step, m); stays || err != nil {
		return err
	}

	leftovers := m.Ledger.Pending().Parts().Where(spec.Part.Standalone)
	if err := step.Project.Remove(ctx, m.Owner, 0, leftovers...); err != nil {
		return err
	}
	step.Project.Forget()
	staying, err := step.Project.Existing(ctx, m.Owner, nil, m.Ledger.Parts())
	if len(staying) > 0 {
		step.Report.Warn(input.Meta{}, "%d of the component's DNS record sets and certificates stay, since they are retained, protected or "+
			"in use. They have the label %s=%s. Delete them if you did not mean to keep them.", len(staying), spec.OwnerLabel, m.Owner)
	}
	return err
}

// finishDeletion reports whether the component's load balancer stays.
func finishDeletion(ctx context.Context, step step, m memory.Memory) (stays bool, err error) {
	step.Project.Forget()
	all, err := step.Project.LoadBalancers(ctx)
	own := m.Find(all)
	if own.Proof != memory.Labelled && own.Proof != memory.Unlabelled {
		return false, err
	}

	lb, deletionFailed, err := step.Project.AfterDeletion(ctx, own.ID)
	switch {
	case errors.Is(err, cloud.ErrGone):
		return false, nil
	case err != nil:
		return true, err
	case !deletionFailed && !m.IsUnfinished(lb):
		step.Report.Warn(input.Meta{}, "load balancer %d is no longer in the stack, and stays with its DNS entries and certificates. "+
			"Delete it if you did not mean to keep it.", lb.ID)
		return true, nil
	}
	return false, step.Project.DeleteLoadBalancer(ctx, m.Owner, lb.ID)
}
