package node

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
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

// isTakenOver reports whether the load balancer's component or another NodeTarget declares a place by now.
func isTakenOver(step step, place spec.Place) bool {
	announced, _ := step.Run.Announcements.Get(place.LoadBalancerID)
	if declarer, declared := step.Run.Nodes.Declared.Get(place); declared {
		return step.URN != resource.CreateURN(declarer.Name()+Suffix, Token, declarer, "", "")
	}
	return announced.Declared.Value.Has(place.Target)
}

func mayBeDeleted(ctx context.Context, step step, places []spec.Place) ([]Permit, error) {
	nodes, here := &step.Run.Nodes, step.Inputs.Place()
	loadBalancerStays := step.Run.Announcements.Has(here.LoadBalancerID) || nodes.DeclaresAnyOn(here.LoadBalancerID)
	switch reason, letGo := nodes.LetGo.Get(places[0]); {
	case letGo && reason == run.Replacement: // Diff has asked. Drain needs a fresh answer.
		return nodeOf(step).MayLeave(ctx, run.Replacement, places...)
	case loadBalancerStays && !nodes.Declared.Has(here): // One that is declared is deleted by `destroy --run-program`.
		return mayBeRemoved(ctx, step, places)
	default:
		return unconditionally(places), mayBeDestroyed(ctx, step)
	}
}

func unconditionally(places []spec.Place) []Permit {
	return slice.Map(places, func(place spec.Place) Permit { return Permit{Place: place} })
}

// mayBeRemoved asks for places that the server leaves for good, on load balancers that stay.
func mayBeRemoved(ctx context.Context, step step, places []spec.Place) (permits []Permit, err error) {
	for _, place := range places {
		announced, inProgram := step.Run.Announcements.Get(place.LoadBalancerID)
		if inProgram && !announced.Spec.KeepsServing() {
			permits = append(permits, Permit{Place: place})
			continue
		}
		if isOwnPlace := place == step.Inputs.Place(); inProgram && isOwnPlace {
			check := func() error { return awaitSuccessors(ctx, step, place.LoadBalancerID, announced.Plan) }
			if err := step.Run.Nodes.BeforeFirstRemoval(place.LoadBalancerID, check); err != nil {
				return nil, err
			}
		}
		reason := run.Removal
		if here := step.Inputs.Place(); place.Target == here.Target && step.Run.Nodes.Declared.Has(here) {
			reason = run.Move
		}
		permit, err := nodeOf(step).MayLeave(ctx, reason, place)
		if err != nil {
			return nil, err
		}
		permits = append(permits, permit...)
	}
	return permits, nil
}

// awaitSuccessors keeps a component's ports serving when NodeTargets leave the program. It judges all of them together,
// before the first one goes. The component's guard cannot, since it runs before anyone knows which have left.
func awaitSuccessors(ctx context.Context, step step, id int64, planned plan.Plan) error {
	lb, err := step.Project.Current(ctx, id)
	if err != nil {
		return ignoreGone(err)
	}
	removed := planned.NodeTargets.Without(planned.Declared.Value).Where(func(target spec.Part) bool {
		return !step.Run.Nodes.Declared.Has(spec.Place{LoadBalancerID: id, Target: target})
	})
	targets, leaving := spec.PartsOf(lb).Where(spec.Part.IsTarget), step.Run.Leaving(id)
	gone := slices.Concat(leaving, removed)
	affected := health.Serving(lb, slices.Concat(leaving, targets.Without(removed)))
	slices.Sort(affected)
	stillServing := health.Serving(lb, gone)
	lost := slices.DeleteFunc(slices.Clone(affected), func(port int) bool {
		return slices.Contains(stillServing, port)
	})

	switch successors := targets.Without(gone).Without(planned.NodeTargets); {
	case len(lost) > 0 && len(successors) == 0:
		return fmt.Errorf("removing these NodeTargets would leave load balancer %d with no healthy target "+
			"on port %s. If you mean to stop the traffic, "+stopTraffic+". If your own target resources take "+
			"their place, forget each NodeTarget with `pulumi state delete --target-dependents <its URN>`",
			id, input.Enumerate(lost))
	case len(affected) == 0, len(lost) == 0 && !slices.ContainsFunc(planned.Declared.Value, spec.Part.IsTarget):
		return nil
	}
	wait, watch := planned.Spec.WaitForHealthy.Value, step.Run.Watch(step.Project, id)
	condition := health.Condition{
		Ports: affected, MinTargets: wait.MinTargets.Value, Timeout: wait.Timeout,
		Without: removed, Baselines: planned.Baselines(gone),
	}
	return watch.Explain(condition.Await(ctx, watch), affected, removed)
}

// mayBeDestroyed checks what the component's guard and DNS withdrawal would. The engine comes to those only after the
// NodeTargets, when the traffic has already stopped.
func mayBeDestroyed(ctx context.Context, step step) error {
	parent := step.Inputs.Parent.Value
	if !parent.Owner.Set {
		return nil
	}
	lb, err := step.Project.Current(ctx, step.Inputs.Place().LoadBalancerID)
	switch {
	case err != nil:
		return ignoreGone(err)
	case parent.Retained:
		err = cloud.CheckOwner(parent.Owner.Value, lb)
	default:
		err = guard.MayDelete(lb, parent.Owner.Value)
	}
	if err != nil {
		return err
	}
	return step.Run.Nodes.BeforeFirstRemoval(lb.ID, func() error {
		step.Project.ClearCache()
		names := dns.Names{Zone: parent.Zone, Hostnames: parent.Hostnames}
		livesOn := !names.Zone.Set && step.InProgram // The user's own DNS records outlive one member of a pool.
		return names.AwaitResolvers(ctx, step.Run, step.Project, lb, parent.TTL.Value, livesOn)
	})
}

func ignoreGone(err error) error {
	if errors.Is(err, cloud.ErrGone) {
		return nil
	}
	return err
}
