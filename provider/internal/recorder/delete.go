package recorder

import (
	"context"
	"errors"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Delete makes sure that the load balancer is gone, and then removes the DNS record sets and certificates that have the
// component's owner label. Nothing could find them once the record is deleted.
func (Resource) Delete(ctx context.Context, step step) error {
	stored := step.State.Record.Upgraded()
	if stays, err := finishDeletion(ctx, step, stored); stays || err != nil {
		return err
	}
	if err := step.Project.Remove(ctx, stored.Owner, 0, stored.Parts.Where(spec.Part.Standalone)...); err != nil {
		return err
	}
	step.Project.ClearCache()
	kept, err := step.Project.Existing(ctx, stored.Owner, nil, stored.Parts)
	if len(kept) > 0 {
		step.Report.Warn(input.Meta{}, "%d of the component's DNS record sets and certificates stay, "+
			"since they are protected or in use. They have the label %s=%s. "+
			"Delete them if you did not mean to keep them.", len(kept), spec.OwnerLabel, stored.Owner)
	}
	return err
}

// finishDeletion reports whether the component's load balancer stays in Hetzner. It deletes one whose deletion has
// failed, or that a failed run created and never stored in the state.
func finishDeletion(ctx context.Context, step step, stored record.Record) (stays bool, err error) {
	step.Project.ClearCache()
	all, err := step.Project.LoadBalancers(ctx)
	own := stored.Find(all, 0)
	if own.Proof != record.Labelled && own.Proof != record.Unlabelled {
		return false, err
	}

	lb, err := step.Project.AfterDeletion(ctx, own.ID)
	declared, _ := spec.Parse(step.Inputs.Declared, nil)
	// A load balancer that is declared with no service and no subnet, for the cloud controller to fill in, looks unused
	// even when it is finished.
	shouldLookUsed := len(declared.Listeners) > 0 || declared.SubnetID.Set
	unfinished := lb.NeverUsed && shouldLookUsed && !stored.WasAdopted(lb.LoadBalancer)
	switch {
	case errors.Is(err, cloud.ErrGone):
		return false, nil
	case err != nil:
		return true, err
	case !lb.DeletionFailed && !unfinished:
		step.Report.Warn(input.Meta{}, "load balancer %d is no longer in the stack, and stays with its certificates. "+
			"Delete it if you did not mean to keep it.", lb.ID)
		return true, nil
	}
	return false, step.Project.DeleteLoadBalancer(ctx, stored.Owner, lb.ID)
}
