// Package recorder has the component's first child, which stores its [record.Record]. The engine writes this child
// before all the others, and deletes it after them.
package recorder

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the resource's type.
const Token = "hcloudx:index:Record"

// requestsToReplace is how many API requests the hcloud provider may need to delete and create a load balancer or a
// service, polling included.
const requestsToReplace = 40

// Inputs hold the component's inputs, as the program gave them.
type Inputs struct {
	Declared property.Map `pulumi:"declared"`
}

// State is the resource's one output.
type State struct {
	Record record.Record `pulumi:"memory"`
}

// Resource stores a component's record.
type Resource struct{}

type step = custom.Step[Inputs, State]

// Owner returns the component's owner label.
func (Resource) Owner(step step) string { return step.State.Record.Owner }

// Diff reports a change only if the run creates something, or has a decision to store before its first write.
func (Resource) Diff(_ context.Context, step step) (custom.Diff, error) {
	planner, constructed := step.Run.Planners.Get(step.URN) // A refresh constructs no component.
	if !constructed || step.Project == nil {
		return custom.Diff{}, nil
	}
	planned, _ := planner.Plan(step.State.Record, step.SecretState)
	if !mustStore(step.State.Record.Upgraded(), planned) {
		return custom.Diff{}, nil
	}
	return custom.Diff{Inputs: []string{"declared"}}, nil
}

func mustStore(old record.Record, planned plan.Plan) bool {
	next, declared := planned.Record, planned.Declared.Value
	makesSomething := len(declared.Without(planned.Existing))+len(planned.Replacing) > 0
	hasDecided := next.Location != old.Location || next.Network != old.Network || next.SubnetID != old.SubnetID ||
		next.Adopt != old.Adopt || (next.Adopted == nil) != (old.Adopted == nil)
	hasNewParts := len(declared.Without(old.Parts)) > 0
	return old.Owner == "" || makesSomething || hasDecided || hasNewParts || planned.HasLeftoverTrial()
}

// Apply stores the plan's record if preflight accepts the plan, so a refused run leaves no trace.
func (Resource) Apply(ctx context.Context, step step) (State, error) {
	planner, constructed := step.Run.Planners.Get(step.URN)
	if step.Preview || !constructed {
		return step.State, nil
	}
	planned, report := planner.Plan(step.State.Record, step.SecretState)
	if err := report.Err(); err != nil {
		step.Report.Merge(report)
		return State{}, custom.Refuse(err)
	}
	next := planned.Record
	if next.Owner == "" {
		next.Owner = spec.NewOwner()
	}
	if err := prepare(ctx, step, planned, next.Owner); err != nil {
		return State{}, custom.Refuse(err)
	}
	return State{next}, nil
}

// prepare does what must precede the run's other writes. It removes a leftover trial service. Then it checks that the
// token may write, adopts the load balancer, or waits until the rate limit has room for a replacement.
func prepare(ctx context.Context, step step, planned plan.Plan, owner string) error {
	if planned.HasLeftoverTrial() {
		// The trial service may hold a slot that the run needs, so it goes first.
		if err := step.Project.RemoveTrials(ctx, planned.Own.Labels[spec.OwnerLabel], planned.Own.ID); err != nil {
			return err
		}
	}
	switch own := planned.Own; {
	case own.Proof == record.Absent:
		return step.Project.CheckWritable(ctx)
	case own.Proof == record.Adopting:
		// The engine may delete whatever it has imported, so the load balancer gets its owner label and its protection
		// before the import.
		return step.Project.Adopt(ctx, owner, own.LoadBalancer, planned.Spec.DeleteProtection.Value)
	case len(planned.Replacing)+len(planned.Capacity.RemovedFirst) > 0:
		return step.Project.WaitForRequests(ctx, requestsToReplace+3*len(planned.Declared.Value))
	}
	return nil
}
