package guard

import (
	"context"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// planToAwait returns the plan that the load balancer's component has announced. It returns an empty plan for the lock
// (see the package comment), which waits for nothing.
func planToAwait(step step) plan.Plan {
	if step.Inputs.Settings.Set {
		return plan.Plan{}
	}
	announcement, _ := step.Run.Announcements.Get(spec.ID(step.Inputs.LoadBalancerID.Value))
	return announcement.Plan
}

// await waits for healthy targets on the ports that this run may break, or on every port if waitForHealthy is set.
func await(ctx context.Context, step step, planned plan.Plan) error {
	want, mustServe := step.Inputs, planned.MustServe()
	switch {
	case len(mustServe) == 0 && (!want.Wait.Set || want.Revision.Value == step.State.Revision):
		return nil
	case want.HandedOver.Value && len(planned.Leaving) > 0:
		step.Report.Note(want.Wait.Meta, "the run does not wait for healthy targets, "+
			"since the cloud controller starts once the old services are gone.")
		return nil
	}
	wait := planned.Spec.WaitForHealthy.Value
	condition := health.Condition{MinTargets: wait.MinTargets.Value, Timeout: wait.Timeout}
	if slices.ContainsFunc(planned.Leaving, spec.Part.IsTarget) {
		condition.Baselines = planned.Baselines(planned.Leaving)
	}
	if !want.Wait.Set {
		condition.Ports = mustServe
	}
	watch := step.Run.Watch(step.Project, spec.ID(want.LoadBalancerID.Value))
	return watch.Explain(condition.Await(ctx, watch), mustServe, watch.Leaving())
}
