package node

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

const (
	// Token is the type of [Resource].
	Token = "hcloudx:index:NodeMember"
	// Suffix follows the NodeTarget's name in that of its [Resource].
	Suffix = "-member"
	// RetiredClaimToken is the type of a child that NodeTargets had in format 3. An update drops it from the state.
	RetiredClaimToken = "hcloudx:index:NodeClaim"
)

// State is where the server may be. That is more than one place while a successor has yet to turn healthy.
type State struct {
	Places []spec.Place `pulumi:"places"`
	// Private is the target's route.
	Private bool `pulumi:"private"`
}

// Resource is the one writer of a NodeTarget's target.
type Resource struct{}

type step = custom.Step[spec.NodeArgs, State]

// passiveInputs call for no step when they change. The engine stores them all the same, for the next one.
var passiveInputs = []string{"machines", "front", "staysBehind", "drainTime", "minOthers", "timeout"}

func nodeOf(step step) Node {
	in := step.Inputs
	return Node{
		URN: step.URN, Run: step.Run, Project: step.Project, Ports: input.Flatten(in.Ports).Value,
		MinOthers: in.MinOthers, DrainTime: spec.Duration(in.DrainTime), Timeout: in.Timeout,
	}
}

// Owner returns the owner label of the load balancer's component or pool. If the stack has neither, it returns the
// load balancer's ID.
func (Resource) Owner(step step) string {
	return cmp.Or(step.Inputs.Parent.Value.Component.Value, step.Inputs.LoadBalancerID.Value)
}

// Diff compares the inputs with the cloud, so that a lost target comes back even without a refresh.
//
// Before the engine deletes a server to replace it, it calls Diff with ServerStays unknown. An error then stops the run
// before anything is deleted.
func (Resource) Diff(ctx context.Context, step step) (custom.Diff, error) {
	in := step.Inputs
	if in.ServerStays.Unknown {
		_, err := nodeOf(step).MayLeave(ctx, run.Replacement, step.State.Places...)
		return custom.Diff{Inputs: []string{"serverId"}, Replace: true}, err
	}
	changed := input.Differences(in, step.OldInputs, passiveInputs...)
	if in.Fingerprints.Changed(step.OldInputs.Fingerprints) {
		changed = append(changed, "machines")
	}
	if len(changed) > 0 || step.Project == nil {
		return custom.Diff{Inputs: changed}, nil
	}
	lb, err := step.Project.LoadBalancer(ctx, in.Place().LoadBalancerID)
	if lb == nil || slices.Contains(spec.TargetsOf(lb), in.Target(lb).Value) != in.InService.Value {
		return custom.Diff{Inputs: []string{"inService"}}, err
	}
	if former, err := formerPlaces(ctx, step); len(former) > 0 || err != nil {
		return custom.Diff{Inputs: []string{"loadBalancerId"}}, err
	}
	return custom.Diff{}, nil
}

// formerPlaces are the stored places that nothing declares any more, on load balancers that still exist.
func formerPlaces(ctx context.Context, step step) (places []spec.Place, err error) {
	for _, place := range step.State.Places {
		if place == step.Inputs.Place() || isTakenOver(step, place) {
			continue
		}
		if _, err := step.Project.Current(ctx, place.LoadBalancerID); err == nil {
			places = append(places, place)
		} else if !errors.Is(err, cloud.ErrGone) {
			return step.State.Places, err
		}
	}
	return places, nil
}

// Apply adds the target and waits until it is healthy. Only then does it drain the server that this one succeeds.
func (Resource) Apply(ctx context.Context, step step) (State, error) {
	if step.Preview {
		return step.State, preview(ctx, step)
	}
	former, err := formerPlaces(ctx, step)
	if err != nil {
		return step.State, err
	}
	state := State{Places: append(slices.Clone(former), step.Inputs.Place())}
	if !step.Inputs.InService.Value {
		if err := rest(ctx, step, state.Places); err != nil {
			return state, err
		}
		return State{}, nil
	}
	if state.Private, err = join(ctx, step); err != nil {
		return state, err
	}
	// Another NodeTarget may have taken a former place over during the wait.
	former = slices.DeleteFunc(former, func(place spec.Place) bool { return isTakenOver(step, place) })
	state.Places = append(slices.Clone(former), step.Inputs.Place())
	permits, err := mayLeaveFormer(ctx, step, former)
	if err == nil {
		err = nodeOf(step).Drain(ctx, permits...)
	}
	if err != nil {
		return state, err
	}
	state.Places = slices.DeleteFunc(state.Places, func(place spec.Place) bool {
		return slices.ContainsFunc(permits, func(permit Permit) bool { return permit.Place == place })
	})
	return state, nil
}

// mayRest is [Node.MayLeave] for a rest. If the server has just been replaced, nobody waits for its successor.
func (n Node) mayRest(ctx context.Context, places ...spec.Place) ([]Permit, error) {
	if absence, found := n.Run.Nodes.Absences.Get(n.URN); found {
		absence.Reason = run.Rest
		n.Run.Nodes.Absences.Put(n.URN, absence)
	}
	return n.MayLeave(ctx, run.Rest, places...)
}

func rest(ctx context.Context, step step, places []spec.Place) error {
	node := nodeOf(step)
	permits, err := node.mayRest(ctx, places...)
	if err != nil {
		return err
	}
	// A server that is declared as resting from the start has never had a request.
	return node.Drain(ctx, slices.DeleteFunc(permits, func(permit Permit) bool {
		return !slices.Contains(step.State.Places, permit.Place) && !permit.departure.isTarget()
	})...)
}

// join returns the route of the healthy target.
func join(ctx context.Context, step step) (private bool, err error) {
	node, here := nodeOf(step), step.Inputs.Place()
	lb, err := step.Project.Current(ctx, here.LoadBalancerID)
	if err != nil {
		return false, err
	}
	target := step.Inputs.Target(lb).Value
	if hasOtherRoute := target.In(spec.TargetsOf(lb)) && !slices.Contains(spec.TargetsOf(lb), target); hasOtherRoute {
		// Hetzner changes a route only by way of removal.
		permits, err := node.MayLeave(ctx, run.Replacement, here)
		if err == nil {
			err = node.Drain(ctx, permits...)
		}
		if err == nil {
			lb, err = step.Project.Current(ctx, lb.ID)
		}
		if err != nil {
			return !target.Private, err
		}
	}
	return target.Private, node.PutBack(ctx, lb, target)
}

// mayLeaveFormer asks for the places that the NodeTarget had before, now that its new one is healthy.
func mayLeaveFormer(ctx context.Context, step step, former []spec.Place) ([]Permit, error) {
	in := step.Inputs
	var predecessors, elsewhere []spec.Place
	for _, place := range former {
		switch id := place.LoadBalancerID; {
		case id == in.Place().LoadBalancerID:
			predecessors = append(predecessors, place)
		case slices.Contains(in.StaysBehind, id):
			step.Report.Note(input.Meta{}, "the server stays behind load balancer %d too, until that is deleted. "+
				"If that load balancer stays in the program, give this NodeTarget dependsOn it.", id)
		default:
			elsewhere = append(elsewhere, place)
		}
	}
	replaced, err := nodeOf(step).MayLeave(ctx, run.Replacement, predecessors...)
	if err != nil {
		return nil, err
	}
	nodeOf(step).endAbsence() // The successor is there already.
	moved, err := mayBeRemoved(ctx, step, elsewhere)
	return append(replaced, moved...), err
}
