package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// Departures decides which members may leave their load balancer. The cloud cannot tell alone: in a preview
// nobody has left yet, and in an update two members may ask at the same moment.
type Departures struct {
	// Stack has the state, once a component has read it. That is before any server whose inputs come from a component.
	Stack *stack.Reader

	mu sync.Mutex
	// all has the places that each member has been let go from in this run.
	all map[resource.URN]*departure
	// declared has the place of each NodeTarget in the program, and waits has what [Departures.onceFor] has begun.
	declared, waits sync.Map
}

type departure struct {
	places []spec.Place
	// over is true in a preview once the member is back or has a successor. moved is true if it has another load balancer now.
	over, resting, moved bool
}

// Declare notes that the program has a NodeTarget for place.
func (d *Departures) Declare(place spec.Place) { d.declared.Store(place, true) }

func (d *Departures) declares(place spec.Place) bool {
	_, declared := d.declared.Load(place)
	return declared
}

// onceFor lets the members of a load balancer share one wait.
func (d *Departures) onceFor(loadBalancerID int64, wait func() error) error {
	first, _ := d.waits.LoadOrStore(loadBalancerID, sync.OnceValue(wait))
	return first.(func() error)()
}

// request fails unless enough of the other targets are healthy. Otherwise the member counts as unhealthy until [Departures.end].
func (d *Departures) request(ctx context.Context, step step, places ...spec.Place) error {
	return d.decide(ctx, step, places, false)
}

// requestWithSuccessor is for a preview, in which the server that is to take over is not healthy yet.
func (d *Departures) requestWithSuccessor(ctx context.Context, step step, places ...spec.Place) error {
	return d.decide(ctx, step, places, true)
}

func (d *Departures) end(step step) {
	d.mu.Lock()
	defer d.mu.Unlock()
	own := d.all[step.URN]
	if own == nil {
		return
	}
	id := step.Inputs.LoadBalancerID
	own.over, own.resting, own.moved = true, spec.Is(step.Inputs.InService, false), id.Known() && spec.ID(id.Value) != own.places[0].LoadBalancerID
	if !step.Preview && !own.resting && !own.moved {
		delete(d.all, step.URN) // From here on the cloud tells.
	}
}

func (d *Departures) decide(ctx context.Context, step step, places []spec.Place, hasSuccessor bool) error {
	if step.Project == nil || len(places) == 0 {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, place := range places {
		lb, err := step.Project.Current(ctx, place.LoadBalancerID)
		if errors.Is(err, cloud.ErrGone) {
			continue
		} else if err != nil {
			return err
		}
		leaving, healthy := places, 0
		if hasSuccessor && lb.ID == step.Inputs.Place().LoadBalancerID {
			leaving, healthy = step.State.Places, 1
		}
		if err := d.judge(ctx, step, lb, place, leaving, healthy); err != nil {
			return err
		}
	}
	if d.all == nil {
		d.all = map[resource.URN]*departure{}
	}
	d.all[step.URN] = &departure{places: places}
	return nil
}

func (d *Departures) judge(ctx context.Context, step step, lb *hcloud.LoadBalancer, own spec.Place, leaving []spec.Place, healthy int) error {
	standings, expected, resting := d.fellows(step, lb)
	if !standings[own.Target].Healthy {
		return nil
	}
	var unwell []string
	for part, standing := range standings {
		switch {
		case slices.Contains(leaving, spec.Place{LoadBalancerID: lb.ID, Target: part}):
		case standing.Healthy:
			healthy++
		default:
			unwell = append(unwell, step.Project.DescribeTarget(ctx, standing.Server)+": "+standing.Reasons)
		}
	}
	slices.Sort(unwell)
	for range expected - 1 - healthy - len(unwell) {
		unwell = append(unwell, "a NodeTarget of this stack has no target, since an earlier run stopped halfway")
	}
	// A control plane that rests may be switched off, so etcd's majority must not need it.
	if step.Inputs.InService.Value && cloud.ServiceOn(lb, spec.APIPort) != nil && 2*healthy <= healthy+1+resting {
		unwell = append(unwell, slices.Repeat([]string{"a control plane is resting: set its inService to true in a run of its own"}, resting)...)
	}

	needed := step.Inputs.MinOthers.Or(max(1, healthy+len(unwell)))
	if healthy >= needed.Value || needed.Unknown {
		return nil
	}
	return fmt.Errorf("minOthers: %s stays behind load balancer %d, since %d other targets must be healthy and %d are.%s\n"+
		"Repair an unhealthy server first: start it, or make or replace it in a run that changes no other server. "+
		"To go on regardless, set minOthers to %d in a `pulumi up` before this change",
		step.Project.DescribeTarget(ctx, own.Target.Target()), lb.ID, needed.Value, healthy, strings.Join(append([]string{""}, unwell...), "\n  - "), healthy)
}

// fellows returns how the servers stand that do the same job as this member, itself included. It also counts the NodeTargets
// for that job that should be in service, and those that rest.
func (d *Departures) fellows(step step, lb *hcloud.LoadBalancer) (standings map[spec.Part]health.Standing, expected, resting int) {
	ports, retired := input.Flatten(step.Inputs.Ports).Value, step.Project.ChangeTo(lb.ID).Leaving
	claims := slices.DeleteFunc(d.Stack.Last().NodesOn(lb.ID), func(claim spec.Claim) bool { return !claim.Shares(ports) })
	resting = len(slices.DeleteFunc(slices.Clone(claims), func(claim spec.Claim) bool { return claim.InService.Value }))

	standings, expected = map[spec.Part]health.Standing{}, len(claims)
	onAnyPort := health.Standings(lb, nil, retired)
	for i, standing := range health.Standings(lb, ports, retired) {
		claimed := slices.ContainsFunc(claims, func(claim spec.Claim) bool { return claim.Server.Value == standing.Server.Value })
		if standing.Healthy || claimed || !onAnyPort[i].Healthy { // A sound worker is no fellow of a control plane.
			standings[standing.Server.Part()] = standing
		}
	}
	for _, other := range d.all {
		for _, place := range other.places {
			switch _, isFellow := standings[place.Target]; {
			case place.LoadBalancerID != lb.ID:
			case other.moved:
				delete(standings, place.Target)
				expected--
			case other.resting:
				delete(standings, place.Target)
				resting++
			case isFellow || !other.over:
				standings[place.Target] = health.Standing{Server: place.Target.Target(), Healthy: other.over, Reasons: "leaves at the same time. " +
					"Give each server dependsOn the NodeTarget of the one before it, and delete nothing first that they all use"}
			}
		}
	}
	return standings, expected - resting, resting
}

// has reports whether the member has been let go in this run.
func (d *Departures) has(step step) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.all[step.URN] != nil
}
