// Package gate has the internal resource of a HealthGate.
package gate

import (
	"context"
	"errors"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the type of a HealthGate's one child.
const Token = "hcloudx:index:HealthWait"

// Wait is the resource whose creation or update is a HealthGate's wait. It has no state: the engine
// tries a failed update again by itself.
type Wait struct{}

type step = custom.Step[spec.GateArgs, struct{}]

// Owner is empty, since a gate has nothing in the cloud.
func (Wait) Owner(step) string { return "" }

// Diff compares only the inputs. It ignores health, so a target that turns unhealthy later does not block other work.
func (Wait) Diff(_ context.Context, step step) (custom.Diff, error) {
	diff := custom.Diff{Inputs: input.Differences(step.Inputs, step.OldInputs, "machines")}
	if step.Inputs.Fingerprints.Changed(step.OldInputs.Fingerprints) {
		diff.Inputs = append(diff.Inputs, "machines")
	}
	return diff, nil
}

// Apply waits until the gate's condition is met, except in a preview.
func (Wait) Apply(ctx context.Context, step step) (struct{}, error) {
	if step.Preview {
		return struct{}{}, nil
	}
	gate := step.Inputs
	condition := health.Condition{
		Ports: input.Flatten(gate.Ports).Value, MinTargets: gate.MinTargets.Value, Timeout: gate.Timeout,
		Servers: awaitedServers(gate),
	}
	err := condition.Await(ctx, step.Run.Watch(step.Project, spec.ID(gate.LoadBalancerID.Value)))
	if _, timedOut := errors.AsType[health.TimeoutError](err); timedOut {
		err = fmt.Errorf("%w\nNothing is torn down, and the next `pulumi up` waits again", err)
	}
	return struct{}{}, err
}

func awaitedServers(gate spec.GateArgs) []spec.Target {
	return slice.Map(gate.ServerIDs.Value, func(id input.Field[string]) spec.Target {
		return spec.Target{Kind: spec.ServerTarget, Value: id.Value}
	})
}

// Delete has nothing to do, and so needs no token.
func (Wait) Delete(context.Context, step) error { return nil }
