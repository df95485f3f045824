package record

import (
	"context"
	"errors"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Delete sees the load balancer's deletion through, and then removes what has the component's label, since nothing could find that afterwards.
func (Resource) Delete(ctx context.Context, step step) error {
	m := step.State.Memory.Upgraded()
	if stays, err := finishDeletion(ctx, step, m); stays || err != nil {
		return err
	}
	if err := step.Project.Remove(ctx, m.Owner, 0, m.Parts.Where(spec.Part.Standalone)...); err != nil {
		return err
	}
	step.Project.ClearCache()
	staying, err := step.Project.Existing(ctx, m.Owner, nil, m.Parts)
	if len(staying) > 0 {
		step.Report.Warn(input.Meta{}, "%d of the component's DNS record sets and certificates stay, since they are protected or in use. "+
			"They have the label %s=%s. Delete them if you did not mean to keep them.", len(staying), spec.OwnerLabel, m.Owner)
	}
	return err
}

// finishDeletion reports whether the component's load balancer stays. It deletes one that a failed run made and never recorded.
func finishDeletion(ctx context.Context, step step, m memory.Memory) (stays bool, err error) {
	step.Project.ClearCache()
	all, err := step.Project.LoadBalancers(ctx)
	own := m.Find(all, 0)
	if own.Proof != memory.Labelled && own.Proof != memory.Unlabelled {
		return false, err
	}

	lb, err := step.Project.AfterDeletion(ctx, own.ID)
	declared, _ := spec.Parse(step.Inputs.Declared, nil)
	// One that waits for the cloud controller outside any network is unused even when it is finished.
	unfinished := lb.NeverUsed && !m.WasAdopted(lb.LoadBalancer) && (len(declared.Listeners) > 0 || declared.SubnetID.Set)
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
	return false, step.Project.DeleteLoadBalancer(ctx, m.Owner, lb.ID)
}
