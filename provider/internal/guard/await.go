package guard

import (
	"context"
	"slices"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// changeOf is empty for the lock, which comes before the component has announced anything.
func changeOf(step step) cloud.Change {
	return step.Project.ChangeTo(spec.ID(step.Inputs.LoadBalancerID.Value))
}

// mustServe returns the ports that served before this run or a failed one, and that the run may have broken.
func mustServe(step step) []int {
	change := changeOf(step)
	stillDeclared := slices.DeleteFunc(slices.Clone(step.State.Broken), func(port int) bool { return !change.Declared.Value.Has(spec.ServiceOn(port)) })
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(change.MustServe, stillDeclared))))
}

// await waits for the ports that must serve, and with waitForHealthy for all.
func await(ctx context.Context, step step) error {
	want, change, served := step.Inputs, changeOf(step), mustServe(step)
	switch {
	case len(served) == 0 && (!want.Wait.Set || want.Revision.Value == step.State.Revision):
		return nil
	case want.HandedOver.Value && len(change.Leaving) > 0:
		step.Report.Note(want.Wait.Meta, "the run does not wait for healthy targets, since the cloud controller starts once the old services are gone.")
		return nil
	}
	condition := health.Condition{MinTargets: change.Wait.MinTargets.Value, Timeout: change.Wait.Timeout, ChangedAt: time.Unix(step.State.ReconfiguredAt, 0)}
	if !want.Wait.Set {
		condition.Ports = served
	}
	err := condition.Await(ctx, step.Project, spec.ID(want.LoadBalancerID.Value), step.Report.Redactor)
	return health.Explain(err, served, change)
}
