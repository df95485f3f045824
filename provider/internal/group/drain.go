package group

import (
	"context"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// DrainToken is the type of [Drain].
const DrainToken = "hcloudx:index:GroupDrain"

// DrainInputs list the targets of the whole group.
type DrainInputs struct {
	Places input.Field[[]spec.Place] `pulumi:"places"`
	// Lingering are the targets on load balancers that are no longer declared, and that the group stays behind for now.
	Lingering []spec.Place `pulumi:"lingering"`
	// Option is the group's [plan.Options.BlockingOption].
	Option   string   `pulumi:"option"`
	Deletion Deletion `pulumi:"deletion"`
}

// DrainState has every target that the group may have.
type DrainState struct {
	Owner  string       `pulumi:"owner"`
	Places []spec.Place `pulumi:"places"`
	Option string       `pulumi:"option"`
}

// Drain is a group's last child, and the first to be deleted. It drains all nodes that leave at once. If each [Place]
// did so, a large group would take many times the drain time, since the engine runs only a few steps side by side.
type Drain struct{}

type drainStep = custom.Step[DrainInputs, DrainState]

// DrainInputs returns the inputs of the group's [Drain], once every node has its server.
func (r *Roll) DrainInputs() DrainInputs {
	ids := input.Flatten(r.Args.LoadBalancerIDs)
	in := DrainInputs{
		Places: input.Of([]spec.Place{}, ids.Mark), Option: r.Options.BlockingOption(), Deletion: r.Deletion(),
	}
	for _, n := range r.Nodes {
		in.Places.Mark = input.Join(in.Places.Mark, n.serverID.Mark, input.Mark{Unknown: r.Project == nil})
		for _, lb := range r.loadBalancers {
			switch place := lb.place(n.serverID.Value); {
			case n.rests():
			case lb.membership == declared:
				in.Places.Value = append(in.Places.Value, place)
			case lb.membership == lingering && n.serverID.Known():
				in.Lingering = append(in.Lingering, place)
			}
		}
	}
	return in
}

// Owner returns the group's owner label.
func (Drain) Owner(step drainStep) string { return step.Inputs.Deletion.Owner.Value }

// Diff reports a change if the targets have changed, or if any are to leave.
func (Drain) Diff(_ context.Context, step drainStep) (custom.Diff, error) {
	changed := input.Differences(step.Inputs, step.OldInputs, "deletion", "lingering")
	if roll, inProgram := step.Run.Rolls.Get(step.Inputs.Deletion.Owner.Value); inProgram && roll.HasLeavers() {
		changed = []string{"places"}
	}
	return custom.Diff{Inputs: changed}, nil
}

// Apply drains the nodes that are no longer declared, before the engine deletes their servers.
func (Drain) Apply(ctx context.Context, step drainStep) (DrainState, error) {
	in := step.Inputs
	roll, inProgram := step.Run.Rolls.Get(in.Deletion.Owner.Value)
	if step.Preview || !inProgram {
		return step.State, nil
	}
	state := DrainState{in.Deletion.Owner.Value, slices.Concat(in.Places.Value, in.Lingering), in.Option}
	err := roll.DrainLeavers(ctx)
	if err != nil {
		state.Places = append(state.Places, without(step.State.Places, state.Places)...)
	}
	return state, err
}

// Delete drains the whole group.
func (Drain) Delete(ctx context.Context, step drainStep) error {
	if roll, inProgram := step.Run.Rolls.Get(step.Inputs.Deletion.Owner.Value); inProgram && roll.IsFinished() {
		return nil // --replace has made this resource's successor.
	}
	return step.Inputs.Deletion.leave(ctx, step.Run, step.Project, step.State.Places)
}
