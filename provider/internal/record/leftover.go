package record

import (
	"context"
	"errors"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
)

// Owner returns the component's identity.
func (*Resource) Owner(step step) string { return step.State.Memory.Owner }

// Delete comes after the load balancer's deletion. One that is still there and bare was made by a
// run that never learnt of it, and would be paid for with nothing left to find it by.
func (r *Resource) Delete(ctx context.Context, step step) error {
	all, err := step.Project.LoadBalancers(ctx)
	own := step.State.Memory.Find(all, "")
	if own.Proof != Labelled || !cloud.Bare(own.LoadBalancer) {
		return err
	}
	// The list may be as old as the run.
	switch lb, err := step.Project.Current(ctx, own.ID); {
	case errors.Is(err, cloud.ErrGone):
		return nil
	case err != nil || !cloud.Owns(r.Owner(step), lb.Labels) || !cloud.Bare(lb):
		return err
	default:
		return step.Project.DeleteLoadBalancer(ctx, lb)
	}
}
