// Package record is the component's first child, which stores its [memory.Memory]. It is written
// before anything else is, and deleted after everything else has been.
package record

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// Token is the resource's type.
const Token = "hcloudx:index:Record"

// requestsToReplace is enough for hcloud's resources to delete and make a load balancer or service, polling included.
const requestsToReplace = 40

// Inputs are the component's own, and its options.
type Inputs struct {
	Declared property.Map      `pulumi:"declared"`
	Options  preflight.Options `pulumi:"options"`
	Stack    preflight.Stack   `pulumi:"stack"`
}

// State is the resource's one output.
type State struct {
	Memory memory.Memory `pulumi:"memory"`
}

// Resource keeps a component's memory.
type Resource struct {
	// Stack has the state that the component has read.
	Stack *stack.Reader
}

type step = custom.Step[Inputs, State]

func (r Resource) request(step step) preflight.Request {
	return preflight.Request{
		Project: step.Project, Inputs: step.Inputs.Declared, Options: step.Inputs.Options, Stack: step.Inputs.Stack, State: r.Stack.Last(),
		Memory: step.State.Memory, SecretMemory: step.SecretState, Claimant: string(step.URN),
	}
}

// Owner returns the component's owner label.
func (Resource) Owner(step step) string { return step.State.Memory.Owner }

// Diff reports a change only if the run makes something, or has something to write down first.
func (r Resource) Diff(ctx context.Context, step step) (custom.Diff, error) {
	if step.Project == nil {
		return custom.Diff{}, nil
	}
	plan, _, err := preflight.Observe(ctx, r.request(step))
	if err != nil || !mustStore(step.State.Memory.Upgraded(), plan) {
		return custom.Diff{}, err
	}
	return custom.Diff{Inputs: []string{"declared"}}, nil
}

func mustStore(old memory.Memory, plan preflight.Plan) bool {
	next, declared := plan.Memory, plan.Declared.Value
	makesSomething := len(declared.Without(plan.Live))+len(plan.Replacing) > 0
	return old.Owner == "" || makesSomething || plan.HasLeftoverTrial() || len(declared.Without(old.Parts)) > 0 ||
		next.Location != old.Location || next.Network != old.Network || next.SubnetID != old.SubnetID ||
		next.Adopt != old.Adopt || (next.Adopted == nil) != (old.Adopted == nil)
}

// Apply stores the plan's memory if preflight accepts it, so a refused run leaves no trace.
func (r Resource) Apply(ctx context.Context, step step) (State, error) {
	if step.Preview {
		return step.State, nil
	}
	plan, report, err := preflight.Run(ctx, r.request(step))
	if err == nil && report.Err() != nil {
		step.Report.Merge(report)
		err = report.Err()
	}
	next := plan.Memory
	if next.Owner == "" {
		next.Owner = spec.NewOwner()
	}
	if err == nil {
		err = prepare(ctx, step, plan, next.Owner)
	}
	if err != nil {
		return State{}, custom.Refuse(err)
	}
	return State{next}, nil
}

// prepare makes sure that the run can do what it sets out to.
func prepare(ctx context.Context, step step, plan preflight.Plan, owner string) error {
	if plan.HasLeftoverTrial() {
		// It may take up room that the run needs, so it goes first.
		if err := step.Project.RemoveTrials(ctx, plan.Own.Labels[spec.OwnerLabel], plan.Own.ID); err != nil {
			return err
		}
	}
	switch own := plan.Own; {
	case own.Proof == memory.Absent:
		return step.Project.CheckWritable(ctx)
	case own.Proof == memory.Adopting:
		// The engine deletes whatever it has imported, so the load balancer must be ours and protected by then.
		return step.Project.Adopt(ctx, owner, own.LoadBalancer, plan.Spec.DeleteProtection.Value)
	case len(plan.Replacing)+len(plan.Obstacles) > 0:
		return step.Project.WaitForRequests(ctx, requestsToReplace+3*len(plan.Declared.Value))
	}
	return nil
}
