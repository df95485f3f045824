package node

import (
	"context"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Delete drains the server. The engine does not say why it deletes, so mayBeDeleted tells three cases apart: the
// server or its attachment is being replaced, the NodeTarget has left the program, or the stack is being destroyed.
// `destroy --target` and `up --replace` of this resource look like a destroy.
func (Resource) Delete(ctx context.Context, step step) error {
	places := slices.DeleteFunc(slices.Clone(step.State.Places), func(place spec.Place) bool {
		return isTakenOver(step, place)
	})
	if len(places) == 0 {
		return nil
	}
	permits, err := mayBeDeleted(ctx, step, places)
	if err != nil {
		return err
	}
	return nodeOf(step).Drain(ctx, permits...)
}

// isTakenOver reports whether the load balancer's component, a NodeGroup or another NodeTarget declares a place by now.
func isTakenOver(step step, place spec.Place) bool {
	declarer, declared := step.Run.Declarer(place)
	isOwn := declarer != "" && step.URN == resource.CreateURN(declarer.Name()+Suffix, Token, declarer, "", "")
	return declared && !isOwn
}

func mayBeDeleted(ctx context.Context, step step, places []spec.Place) ([]Permit, error) {
	node, nodes, here := nodeOf(step), &step.Run.Nodes, step.Inputs.Place()
	switch reason, letGo := nodes.LetGo.Get(places[0]); {
	case letGo && reason == run.Replacement: // Diff has asked. Drain needs a fresh answer.
		return node.MayLeave(ctx, run.Replacement, places...)
	// A NodeTarget that is still declared is being deleted by `destroy --run-program`.
	case step.Run.Keeps(here.LoadBalancerID) && !nodes.Declared.Has(here):
		return mayBeRemoved(ctx, step, places)
	default:
		return Unconditionally(places...), node.MayBeDestroyed(ctx, here.LoadBalancerID, step.Inputs.Parent.Value)
	}
}

// mayBeRemoved asks for places that the server leaves for good, on load balancers that stay.
func mayBeRemoved(ctx context.Context, step step, places []spec.Place) (permits []Permit, err error) {
	node, here := nodeOf(step), step.Inputs.Place()
	for _, place := range places {
		if place == here {
			if err := node.AwaitSuccessors(ctx, place.LoadBalancerID); err != nil {
				return nil, err
			}
		}
		reason := run.Removal
		if place.Target == here.Target && step.Run.Nodes.Declared.Has(here) {
			reason = run.Move
		}
		permit, err := node.MayLeaveForGood(ctx, reason, place)
		if err != nil {
			return nil, err
		}
		permits = append(permits, permit...)
	}
	return permits, nil
}
