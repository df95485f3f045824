package health

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Trial tests a health check on a temporary service, before a port that serves comes to depend on it.
type Trial struct {
	// Owner is the value of the load balancer's owner label.
	Owner string
	// Service is the temporary service. See [spec.Service.Trials].
	Service spec.Service
	Wait    spec.WaitForHealthy
	// Baseline is how well the port that is to change is served now. The temporary service must do as well.
	Baseline Baseline
}

// Run adds the service and waits until its targets are healthy. It removes the service however the wait ends.
func (t Trial) Run(ctx context.Context, watch Watch) error {
	project, id := watch.Project, watch.LoadBalancerID
	err := project.Edit(ctx, t.Owner, id, func(lb *cloud.Editor) error {
		return lb.AddService(ctx, t.Service.Request(nil))
	})
	if err != nil {
		err = fmt.Errorf("adding a temporary service: %w", err)
	} else {
		err = t.condition().Await(ctx, watch)
	}
	return errors.Join(err, project.RemoveTrials(context.WithoutCancel(ctx), t.Owner, id))
}

func (t Trial) condition() Condition {
	port := t.Service.ListenPort.Value
	return Condition{
		Ports: []int{port}, MinTargets: t.Wait.MinTargets.Value, Timeout: t.Wait.Timeout,
		Baselines: map[int]Baseline{port: t.Baseline}, probedPort: t.Service.HealthCheck.Value.Port.Value,
	}
}
