// Package node has the internal resources of a NodeTarget.
package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// The resources' types.
const (
	ClaimToken  = "hcloudx:index:NodeClaim"
	MemberToken = "hcloudx:index:NodeMember"
)

// previewedResize is how long a resized server counts as away in a preview. The engine does not show dependsOn. But a member
// that it previews meanwhile does not wait for this one, so its server would be switched off at the same time.
const previewedResize = 2 * time.Second

// A Place is one target of one load balancer.
type Place struct {
	LoadBalancerID int64     `pulumi:"loadBalancerId"`
	Target         spec.Part `pulumi:"target"`
}

// State is where the member may be. That is more than one place while a successor has yet to turn healthy.
type State struct {
	Places []Place `pulumi:"places"`
	// Private is the target's route.
	Private bool `pulumi:"private"`
}

// Member is the one writer of a NodeTarget's target.
type Member struct {
	Departures *Departures
}

type step = custom.Step[spec.NodeArgs, State]

// Owner returns the load balancer's ID, since a target has no label.
func (Member) Owner(step step) string { return step.Inputs.LoadBalancerID.Value }

// Diff compares the inputs with the cloud, so that a lost target comes back even without a refresh.
//
// Before the engine deletes a server to replace it, it asks with ServerStays unknown. An error then stops it before it has deleted anything.
func (m Member) Diff(ctx context.Context, step step) (custom.Diff, error) {
	in := step.Inputs
	if in.ServerStays.Unknown {
		return custom.Diff{Inputs: []string{"serverId"}, Replace: true}, m.Departures.request(ctx, step, step.State.Places...)
	}
	diff := custom.Diff{Inputs: input.Differences(in, step.OldInputs, "machines", "drainTime", "minOthers", "timeout")}
	if in.Machines.Changed(step.OldInputs.Machines) {
		diff.Inputs = append(diff.Inputs, "machines")
	}
	if len(diff.Inputs) > 0 || step.Project == nil {
		return diff, nil
	}
	lb, err := step.Project.LoadBalancer(ctx, spec.ID(in.LoadBalancerID.Value))
	if lb == nil || slices.Contains(spec.TargetsOf(lb), in.Target(lb).Value) != in.InService.Value {
		diff.Inputs = []string{"inService"}
	}
	return diff, err
}

// Apply adds the target and waits until it is healthy. Only then does it drain the server that this one succeeds.
func (m Member) Apply(ctx context.Context, step step) (state State, err error) {
	in := step.Inputs
	here := Place{spec.ID(in.LoadBalancerID.Value), in.Target(nil).Value.Part()}
	elsewhere := slices.DeleteFunc(slices.Clone(step.State.Places), func(place Place) bool { return place == here })
	if step.Preview {
		return step.State, m.preview(ctx, step, elsewhere)
	}

	state = State{Places: append(elsewhere, here)}
	if !in.InService.Value {
		if err := m.leave(ctx, step, state.Places...); err != nil {
			return state, err
		}
		return State{}, nil
	}
	if state.Private, err = m.join(ctx, step, here); err != nil {
		return state, err
	}
	m.Departures.end(step)
	if err := m.leave(ctx, step, elsewhere...); err != nil {
		return state, err
	}
	return State{[]Place{here}, state.Private}, nil
}

// preview also refuses a resize. An update cannot: the engine has resized the server by the time it comes to this resource.
func (m Member) preview(ctx context.Context, step step, elsewhere []Place) (err error) {
	in := step.Inputs
	defer m.Departures.end(step)
	switch {
	case spec.Is(in.InService, false):
		return m.Departures.request(ctx, step, step.State.Places...)
	case in.Machines.Changed(step.OldInputs.Machines):
		if err := m.Departures.request(ctx, step, step.State.Places...); err != nil {
			return err
		}
		return cloud.Sleep(ctx, previewedResize)
	case in.LoadBalancerID.Known():
		return m.Departures.requestWithSuccessor(ctx, step, elsewhere...)
	}
	return nil
}

// join returns the route of the healthy target.
func (m Member) join(ctx context.Context, step step, here Place) (private bool, err error) {
	in, before := step.Inputs, step.OldInputs
	lb, err := step.Project.Current(ctx, here.LoadBalancerID)
	if err != nil {
		return false, err
	}
	target := in.Target(lb).Value
	condition := health.Condition{Ports: input.Flatten(in.Ports).Value, MinTargets: 1, Timeout: in.Timeout, Servers: []spec.Target{target}}
	if !slices.Contains(spec.TargetsOf(lb), target) {
		if target.In(spec.TargetsOf(lb)) { // Hetzner changes a route only by way of removal.
			err = m.leave(ctx, step, here)
		}
		if err == nil {
			err = add(ctx, step.Project, lb.ID, target)
		}
	} else if before.LoadBalancerID.Set && (in.Machines.Changed(before.Machines) || slices.Contains(input.Differences(in, before), "triggers")) {
		condition.ChangedAt = time.Now()
	}
	if err == nil {
		err = condition.Await(ctx, step.Project, lb.ID, step.Report.Redactor)
	}
	if _, timedOut := errors.AsType[health.TimeoutError](err); timedOut {
		err = fmt.Errorf("%w\nThe roll stops here, and the next `pulumi up` waits again", err)
	}
	return target.Private, err
}

func add(ctx context.Context, project *cloud.Project, id int64, target spec.Target) error {
	return project.Edit(ctx, cloud.AnyOwner, id, func(lb *cloud.Editor) error {
		if target.In(spec.TargetsOf(lb.LoadBalancer)) {
			return nil
		}
		return errors.Join(lb.StartTarget(ctx, target), lb.AwaitTargets(ctx))
	})
}

// leave drains some places, if the other targets can do without them.
func (m Member) leave(ctx context.Context, step step, places ...Place) error {
	defer m.Departures.end(step)
	if err := m.Departures.request(ctx, step, places...); err != nil {
		return err
	}
	return drain(ctx, step, places...)
}

// Delete drains. For a replacement, Diff has asked already, and one node may always leave the program.
func (m Member) Delete(ctx context.Context, step step) error {
	if !step.InProgram && !m.Departures.has(step) {
		if err := m.awaitSuccessors(ctx, step); err != nil {
			return err
		}
	}
	return drain(ctx, step, step.State.Places...)
}

// awaitSuccessors keeps a component's ports serving when all of its NodeTargets leave the program, which its guard cannot see.
func (m Member) awaitSuccessors(ctx context.Context, step step) error {
	id := spec.ID(step.Inputs.LoadBalancerID.Value)
	change, nodes := step.Project.ChangeTo(id), m.Departures.Stack.Last().NodesOn(id)
	if !change.Declared.Set || len(nodes) < 2 && !slices.ContainsFunc(change.Declared.Value, spec.Part.IsTarget) {
		return nil
	}
	lb, err := step.Project.Current(ctx, id)
	if err != nil {
		return err
	}
	condition := health.Condition{Ports: health.Serving(lb, change.Leaving), MinTargets: min(1, change.Wait.MinTargets.Value), Timeout: change.Wait.Timeout}
	if len(condition.Ports) == 0 {
		return nil
	}
	condition.Without = spec.PartsOf(lb).Without(change.Declared.Value).Where(func(part spec.Part) bool {
		return part.IsTarget() && slices.ContainsFunc(nodes, func(node spec.Claim) bool { return node.Server.Value == part.Key })
	})
	if err := condition.Await(ctx, step.Project, id, step.Report.Redactor); err != nil {
		change.Leaving = condition.Without
		return fmt.Errorf("%w. If your own target resources take the NodeTargets' place, forget each NodeTarget with "+
			"`pulumi state delete --target-dependents <its URN>`", health.Explain(err, condition.Ports, change))
	}
	return nil
}

// drain removes the targets, and leaves their open requests time to finish. It keeps no clock, so a run that follows an interrupted one waits in full.
func drain(ctx context.Context, step step, places ...Place) error {
	var wait time.Duration
	for _, place := range places {
		err := step.Project.Edit(ctx, cloud.AnyOwner, place.LoadBalancerID, func(lb *cloud.Editor) error {
			if spec.PartsOf(lb.LoadBalancer).Has(place.Target) || slices.Contains(step.State.Places, place) {
				wait = spec.Duration(step.Inputs.DrainTime)
			}
			return lb.Remove(ctx, place.Target)
		})
		if err != nil && !errors.Is(err, cloud.ErrGone) {
			return err
		}
	}
	return cloud.Countdown(ctx, wait, "the server may still be answering requests")
}
