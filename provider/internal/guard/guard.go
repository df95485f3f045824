// Package guard is the component's last child. Coming last in an update, it waits for healthy
// targets before the engine deletes anything old. Going first in a destroy, it stops the removal of
// a protected load balancer while that is still whole.
package guard

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the resource's type.
const Token = "hcloudx:index:Guard"

// Inputs describe the finished load balancer.
type Inputs struct {
	LoadBalancerID input.Field[string]              `pulumi:"loadBalancerId"`
	Ports          input.Field[[]int]               `pulumi:"ports"`
	Wait           input.Field[spec.WaitForHealthy] `pulumi:"waitForHealthy"`
	// Revision changes whenever health has to be shown anew. It is set only beside Wait.
	Revision input.Field[string] `pulumi:"revision"`
	// Retired targets are about to be removed, so their health does not count.
	Retired input.Field[[]spec.Target] `pulumi:"retired"`
}

// State is what the last update finished.
type State struct {
	Ports    []int  `pulumi:"ports"`
	Revision string `pulumi:"revision"`
}

// Resource guards load balancers.
type Resource struct{ expected sync.Map }

type step = custom.Step[Inputs, State]

// Expect returns a channel that is closed once the engine has the guard of a load balancer.
func (r *Resource) Expect(loadBalancerID string) <-chan struct{} {
	registered := make(chan struct{})
	r.expected.Store(loadBalancerID, registered)
	return registered
}

// Registered answers [Resource.Expect].
func (r *Resource) Registered(inputs Inputs) {
	if registered, ok := r.expected.LoadAndDelete(inputs.LoadBalancerID.Value); ok {
		close(registered.(chan struct{}))
	}
}

// Changes never looks at health: a target that falls ill later is no reason to hold up other work.
func (*Resource) Changes(_ context.Context, step step) ([]string, error) {
	var changes []string
	if want := step.Inputs.Ports; want.Unknown || !slices.Equal(want.Value, step.State.Ports) {
		changes = append(changes, "ports")
	}
	if want := step.Inputs.Revision; want.Unknown || want.Value != step.State.Revision {
		changes = append(changes, "revision")
	}
	return changes, nil
}

// Apply waits for health, and then removes the services that are no longer declared. Their child
// resources would do that next, but they take any failed read for "already gone".
func (*Resource) Apply(ctx context.Context, step step) (State, error) {
	want := step.Inputs
	retired := slices.DeleteFunc(slices.Clone(step.State.Ports), func(port int) bool { return slices.Contains(want.Ports.Value, port) })
	done := State{Ports: want.Ports.Value, Revision: want.Revision.Value}
	if step.Preview {
		if len(retired) > 0 && want.Ports.Known() {
			step.Report.Warn(input.Meta{Path: "services"}, "port %s is no longer served, which interrupts its traffic.", input.Enumerate(retired))
		}
		return done, nil
	}

	if want.Wait.Set {
		if err := awaitHealth(ctx, step, retired); err != nil {
			return State{Ports: slices.Concat(retired, done.Ports)}, err
		}
	}
	if err := step.Project.Remove(ctx, spec.ID(want.LoadBalancerID.Value), retired, nil); err != nil {
		return State{Ports: slices.Concat(retired, done.Ports)}, err
	}
	return done, nil
}

// Delete refuses while Hetzner protects the load balancer. The hcloud provider would find that out
// only after it had taken the load balancer apart.
func (*Resource) Delete(ctx context.Context, step step) error {
	lb, err := step.Project.LoadBalancer(ctx, spec.ID(step.Inputs.LoadBalancerID.Value))
	if lb != nil && lb.Protection.Delete {
		return fmt.Errorf("%s is protected against deletion: set deleteProtection to false, run `pulumi up --refresh`, "+
			"and then delete it", cloud.DescribeLoadBalancer(lb))
	}
	return err
}
