package health

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Trial tests a health check on a temporary service, before a port that serves comes to depend on it.
type Trial struct {
	Owner          string
	LoadBalancerID int64
	// Service is the temporary one. See [spec.Service.Trials].
	Service spec.Service
	Wait    spec.WaitForHealthy
	// Baseline is that of the port that is to change.
	Baseline Baseline
	// Without are the targets that the run removes.
	Without spec.Parts
}

// Run adds the service and waits until its targets are healthy. It removes the service however the wait ends.
func (t Trial) Run(ctx context.Context, project *cloud.Project, redactor input.Redactor) error {
	err := project.Edit(ctx, t.Owner, t.LoadBalancerID, func(lb *cloud.Editor) error {
		return lb.AddService(ctx, t.Service.Request(nil))
	})
	if err != nil {
		err = fmt.Errorf("adding a temporary service: %w", err)
	} else {
		err = t.condition().Await(ctx, project, t.LoadBalancerID, redactor)
	}
	return errors.Join(err, project.RemoveTrials(context.WithoutCancel(ctx), t.Owner, t.LoadBalancerID))
}

func (t Trial) condition() Condition {
	port := t.Service.ListenPort.Value
	return Condition{
		Ports: []int{port}, MinTargets: t.Wait.MinTargets.Value, Timeout: t.Wait.Timeout, Without: t.Without,
		Baselines: map[int]Baseline{port: t.Baseline}, probedPort: t.Service.HealthCheck.Value.Port.Value,
	}
}
