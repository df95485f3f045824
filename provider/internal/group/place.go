package group

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// PlaceToken is the type of [Place].
const PlaceToken = "hcloudx:index:NodePlace"

// PlaceInputs say where one node's server belongs.
type PlaceInputs struct {
	Node            input.Field[string] `pulumi:"node"`
	ServerID        input.Field[string] `pulumi:"serverId"`
	LoadBalancerIDs input.List[string]  `pulumi:"loadBalancerIds"`
	InService       input.Field[bool]   `pulumi:"inService"`
	Generation      input.Field[int]    `pulumi:"generation"`
	// Machine is the server's [MachineOf].
	Machine input.Field[string] `pulumi:"machine"`
	Exit    Exit                `pulumi:"exit"`
	// ServerStays depends on the server's resource. It is unknown only when the engine is about to delete the server
	// for a replacement, and calls Diff to find the dependents that it must delete first.
	ServerStays input.Field[bool] `pulumi:"serverStays"`
}

// PlaceState is what the next run needs to know of a node. It can read outputs from the state, but no inputs.
type PlaceState struct {
	Owner      string `pulumi:"owner"`
	Node       string `pulumi:"node"`
	ServerID   string `pulumi:"serverId"`
	Generation int    `pulumi:"generation"`
	Machine    string `pulumi:"machine"`
	// Places are where the server may be a target. A resting node has none.
	Places []spec.Place `pulumi:"places"`
	// Unproven is true if the node was to be waited for, and has not been seen healthy.
	Unproven bool `pulumi:"unproven"`
}

// Place is the resource that follows a node's server. It hands each of the engine's steps to the [Node].
type Place struct{}

type placeStep = custom.Step[PlaceInputs, PlaceState]

// PlaceInputs returns the inputs of the node's [Place]. outputs are those of its server after this run's change.
func (n *Node) PlaceInputs(outputs property.Map) PlaceInputs {
	machine := MachineOf(outputs)
	// A preview does not know all that a change brings with it, such as the size of the disk after a resize.
	machine.Unknown = machine.Unknown || n.roll.Preview && n.disturbed
	return PlaceInputs{
		Node: input.Of(n.id(), input.Mark{Secret: n.Name.Secret}), ServerID: n.serverID, Machine: machine,
		LoadBalancerIDs: n.roll.Args.LoadBalancerIDs, InService: n.InService, Generation: n.Generation,
		Exit: n.roll.Exit(),
	}
}

// declaredNode returns nil if the node or its group has left the program.
func declaredNode(step placeStep) run.RollingNode {
	if roll, inProgram := step.Run.Rolls.Get(step.Inputs.Exit.Owner.Value); inProgram {
		return roll.Node(step.Inputs.Node.Value)
	}
	return nil
}

// Owner returns the group's owner label.
func (Place) Owner(step placeStep) string { return step.Inputs.Exit.Owner.Value }

// Diff also reports a node that has lost a target, so that it comes back even without a refresh. If the engine is
// asking about a replacement, an error stops the run before anything is deleted.
func (Place) Diff(ctx context.Context, step placeStep) (diff custom.Diff, err error) {
	n := declaredNode(step)
	if step.Inputs.ServerStays.Unknown {
		if n != nil {
			err = n.MayBeReplaced(ctx)
		}
		return custom.Diff{Inputs: []string{"serverId"}, Replace: true}, err
	}
	diff.Inputs = input.Differences(step.Inputs, step.OldInputs, "exit")
	if len(diff.Inputs) == 0 && n != nil && n.NeedsSettling() {
		diff.Inputs = []string{"inService"}
	}
	return diff, nil
}

// Apply puts the node behind its load balancers and waits for it, or drains it for a rest.
func (Place) Apply(ctx context.Context, step placeStep) (state PlaceState, err error) {
	in, n := step.Inputs, declaredNode(step)
	if step.Preview || n == nil {
		return step.State, nil
	}
	state = PlaceState{
		Owner: in.Exit.Owner.Value, Node: in.Node.Value, ServerID: in.ServerID.Value,
		Generation: in.Generation.Value, Machine: in.Machine.Value,
	}
	if state.Unproven, err = n.Settle(ctx); err != nil || in.InService.Value {
		for _, id := range in.LoadBalancerIDs.Value {
			target := serverTarget(in.ServerID.Value).Part()
			state.Places = append(state.Places, spec.Place{LoadBalancerID: spec.ID(id.Value), Target: target})
		}
	}
	return state, err
}

// Delete drains the node before its server is replaced or deleted. A node that leaves the program has normally been
// drained already, together with the others, by the group's [Drain].
func (Place) Delete(ctx context.Context, step placeStep) error {
	switch n := declaredNode(step); {
	case n != nil && n.IsSettled(): // --replace has made this resource's successor.
		return nil
	case n != nil && n.IsLetGo():
		return n.Drain(ctx)
	default:
		return step.Inputs.Exit.leave(ctx, step.Run, step.Project, step.State.Places)
	}
}
