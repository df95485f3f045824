// Package node has the internal resources of a NodeTarget.
package node

import (
	"cmp"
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
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// The resources' types.
const (
	ClaimToken  = "hcloudx:index:NodeClaim"
	MemberToken = "hcloudx:index:NodeMember"
)

// previewedResize is how long a resized server counts as away in a preview. The engine does not show dependsOn. But a member
// that it previews meanwhile does not wait for this one, so its server would be switched off at the same time.
const previewedResize = 2 * time.Second

// State is where the member may be. That is more than one place while a successor has yet to turn healthy.
type State struct {
	Places []spec.Place `pulumi:"places"`
	// Private is the target's route.
	Private bool `pulumi:"private"`
}

// Member is the one writer of a NodeTarget's target.
type Member struct {
	Departures *Departures
}

type step = custom.Step[spec.NodeArgs, State]

// Owner returns the label of the load balancer's component, and else its ID.
func (Member) Owner(step step) string {
	return cmp.Or(step.Inputs.Front.Value.Component.Value, step.Inputs.LoadBalancerID.Value)
}

// Diff compares the inputs with the cloud, so that a lost target comes back even without a refresh.
//
// Before the engine deletes a server to replace it, it asks with ServerStays unknown. An error then stops it before it has deleted anything.
func (m Member) Diff(ctx context.Context, step step) (custom.Diff, error) {
	in := step.Inputs
	if in.ServerStays.Unknown {
		return custom.Diff{Inputs: []string{"serverId"}, Replace: true}, m.Departures.request(ctx, step, step.State.Places...)
	}
	diff := custom.Diff{Inputs: input.Differences(in, step.OldInputs, "machines", "front", "drainTime", "minOthers", "timeout")}
	if in.Machines.Changed(step.OldInputs.Machines) {
		diff.Inputs = append(diff.Inputs, "machines")
	}
	if len(diff.Inputs) > 0 || step.Project == nil {
		return diff, nil
	}
	lb, err := step.Project.LoadBalancer(ctx, in.Place().LoadBalancerID)
	if lb == nil || slices.Contains(spec.TargetsOf(lb), in.Target(lb).Value) != in.InService.Value {
		return custom.Diff{Inputs: []string{"inService"}}, err
	}
	if former, err := formerPlaces(ctx, step); len(former) > 0 || err != nil {
		return custom.Diff{Inputs: []string{"loadBalancerId"}}, err
	}
	return diff, nil
}

// formerPlaces are the member's other places, on load balancers that exist.
func formerPlaces(ctx context.Context, step step) (places []spec.Place, err error) {
	for _, place := range step.State.Places {
		if place == step.Inputs.Place() {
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
func (m Member) Apply(ctx context.Context, step step) (State, error) {
	if step.Preview {
		return step.State, m.preview(ctx, step)
	}
	former, err := formerPlaces(ctx, step)
	if err != nil {
		return step.State, err
	}
	here := step.Inputs.Place()
	state := State{Places: append(former, here)}
	if !step.Inputs.InService.Value {
		if err := m.leave(ctx, step, state.Places...); err != nil {
			return state, err
		}
		return State{}, nil
	}
	if state.Private, err = m.join(ctx, step, here); err != nil {
		return state, err
	}
	m.Departures.end(step)
	leaving := m.toLeave(step, former)
	if err := m.leave(ctx, step, leaving...); err != nil {
		return state, err
	}
	state.Places = slices.DeleteFunc(state.Places, func(place spec.Place) bool { return slices.Contains(leaving, place) })
	return state, nil
}

// toLeave picks from places those to drain now. A component that leaves the program must serve until its names have moved.
func (m Member) toLeave(step step, places []spec.Place) []spec.Place {
	return slices.DeleteFunc(slices.Clone(places), func(place spec.Place) bool {
		id := place.LoadBalancerID
		goes := !step.Project.InProgram(id) && slices.ContainsFunc(m.Departures.Stack.Last().Of(id), stack.Resource.IsOurs)
		if goes && id != step.Inputs.Place().LoadBalancerID {
			step.Report.Note(input.Meta{}, "the server stays behind load balancer %d too, until that is deleted or until the next run.", id)
			return true
		}
		return place == step.Inputs.Place()
	})
}

// preview also refuses a resize. An update cannot: the engine has resized the server by the time it comes to this resource.
func (m Member) preview(ctx context.Context, step step) error {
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
	case in.LoadBalancerID.Known() && step.Project != nil:
		return m.Departures.requestWithSuccessor(ctx, step, m.toLeave(step, step.State.Places)...)
	}
	return nil
}

// join returns the route of the healthy target.
func (m Member) join(ctx context.Context, step step, here spec.Place) (private bool, err error) {
	in := step.Inputs
	lb, err := step.Project.Current(ctx, here.LoadBalancerID)
	if err != nil {
		return false, err
	}
	target := in.Target(lb).Value
	condition := health.Condition{Ports: input.Flatten(in.Ports).Value, MinTargets: 1, Timeout: in.Timeout, Servers: []spec.Target{target}}
	if step.Project.ChangeTo(lb.ID).Standby && len(health.Serving(lb, nil)) == 0 {
		condition.MinTargets = 0 // Its location is down, or new.
	}
	if !slices.Contains(spec.TargetsOf(lb), target) {
		if target.In(spec.TargetsOf(lb)) { // Hetzner changes a route only by way of removal.
			err = m.leave(ctx, step, here)
		}
		if err == nil {
			err = add(ctx, step.Project, lb.ID, target)
		}
	}
	if err == nil {
		err = condition.Await(ctx, step.Project, lb.ID, step.Report.Redactor)
	}
	if timeout, timedOut := errors.AsType[health.TimeoutError](err); timedOut {
		err = fmt.Errorf("%w\nThe roll stops here, and the next `pulumi up` waits again", err)
		if len(timeout.Dead) > 0 && len(timeout.Dead) < len(spec.ServicesOf(lb)) && !in.Ports.Set {
			err = fmt.Errorf("%w. If no server is meant to answer on port %s yet, set ports to the others", err, input.Enumerate(timeout.Dead))
		}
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
func (m Member) leave(ctx context.Context, step step, places ...spec.Place) error {
	defer m.Departures.end(step)
	if err := m.Departures.request(ctx, step, places...); err != nil {
		return err
	}
	return drain(ctx, step, places...)
}

// drain removes the targets, and leaves their open requests time to finish. It keeps no clock, so a run that follows an interrupted one waits in full.
func drain(ctx context.Context, step step, places ...spec.Place) error {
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
