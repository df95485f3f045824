package record

import (
	"context"
	"errors"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Handover is what a guard knew when it was deleted. Its successor or its record needs that next.
type Handover struct {
	// SettledAttempt is the last run of [spec.Attempts] that the state accounts for.
	SettledAttempt int
	// Recorded is true if the state has the live load balancer.
	Recorded bool
}

// Receive keeps a handover for the rest of the run.
func (r *Resource) Receive(owner string, handover Handover) { r.handovers.Store(owner, handover) }

// Received is zero if no guard of the owner has been deleted in this run.
func (r *Resource) Received(owner string) Handover {
	received, _ := r.handovers.Load(owner)
	handover, _ := received.(Handover)
	return handover
}

// Owner returns the component's identity.
func (*Resource) Owner(step step) string { return step.State.Memory.Owner }

// Delete removes what failed runs made and never recorded, since nothing could find it afterwards.
func (r *Resource) Delete(ctx context.Context, step step) error {
	handover := r.Received(r.Owner(step))
	if !handover.Recorded {
		lb, err := survivor(ctx, step)
		switch {
		case errors.Is(err, cloud.ErrGone):
		case err != nil:
			return err
		case !unfinished(step, lb):
			step.Report.Warn(input.Meta{}, "load balancer %d is no longer in the stack, and stays with its DNS entries and certificates. "+
				"Delete it if you did not mean to keep it.", lb.ID)
			return nil
		default:
			if err := step.Project.DeleteLoadBalancer(ctx, lb); err != nil {
				return err
			}
		}
	}
	return step.Project.DeleteNames(ctx, r.Owner(step), step.State.Memory.Attempts.After(handover.SettledAttempt)...)
}

// survivor returns the load balancer with the owner label, or [cloud.ErrGone].
func survivor(ctx context.Context, step step) (*hcloud.LoadBalancer, error) {
	all, err := step.Project.LoadBalancers(ctx)
	if err != nil {
		return nil, err
	}
	own := step.State.Memory.Find(all, "")
	if own.Proof != Labelled {
		return nil, cloud.ErrGone
	}
	// The list may be as old as the run, and the hcloud provider does not wait for a deletion to end.
	return step.Project.AtRest(ctx, own.LoadBalancer)
}

// unfinished reports whether lb can only be one whose creation was never recorded.
func unfinished(step step, lb *hcloud.LoadBalancer) bool {
	m := step.State.Memory
	s, _ := spec.Parse(step.Inputs.Declared, m.Adopted)
	bareWhenFinished := s.CloudControllerManaged.Value && !s.SubnetID.Set
	adopted := m.Adopted != nil && m.Adopted.ID == lb.ID
	return cloud.Owns(m.Owner, lb.Labels) && cloud.Bare(lb) && !bareWhenFinished && !adopted && !lb.Protection.Delete
}
