package guard

import (
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// changeOf is empty for the lock, which comes before the component has announced anything.
func changeOf(step step) cloud.Change {
	return step.Project.ChangeTo(spec.ID(step.Inputs.LoadBalancerID.Value))
}

// await waits for the ports that must serve, and with waitForHealthy for all.
func await(ctx context.Context, step step) error {
	want, change := step.Inputs, changeOf(step)
	switch {
	case len(change.MustServe) == 0 && (!want.Wait.Set || want.Revision.Value == step.State.Revision):
		return nil
	case want.HandedOver.Value && len(change.Leaving) > 0:
		step.Report.Note(want.Wait.Meta, "the run does not wait for healthy targets, since the cloud controller starts once the old services are gone.")
		return nil
	}
	condition := health.Condition{MinTargets: change.Wait.MinTargets.Value, Timeout: change.Wait.Timeout, Baselines: health.BaselinesFor(change, change.MustServe)}
	if !want.Wait.Set {
		condition.Ports = change.MustServe
	}
	err := condition.Await(ctx, step.Project, spec.ID(want.LoadBalancerID.Value), step.Report.Redactor)
	return health.Explain(err, change.MustServe, change)
}
