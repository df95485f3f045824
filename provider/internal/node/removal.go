package node

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Delete drains. For a replacement, Diff has asked already.
func (m Member) Delete(ctx context.Context, step step) error {
	places := slices.DeleteFunc(slices.Clone(step.State.Places), func(place spec.Place) bool {
		return step.Project.ChangeTo(place.LoadBalancerID).Declared.Value.Has(place.Target) // The component has taken it over.
	})
	if len(places) > 0 && !m.Departures.has(step) {
		if err := m.checkRemoval(ctx, step); err != nil && !errors.Is(err, cloud.ErrGone) {
			return err
		}
	}
	return drain(ctx, step, places...)
}

// checkRemoval stands in for the guard and the drain of the load balancer's component, which the engine asks too late or not at all.
func (m Member) checkRemoval(ctx context.Context, step step) error {
	place, front := step.Inputs.Place(), step.Inputs.Front.Value
	lb, err := step.Project.Current(ctx, place.LoadBalancerID)
	switch {
	case err != nil:
		return err
	// A node that is both declared and deleted goes in `destroy --run-program`.
	case step.Project.InProgram(lb.ID) && !m.Departures.declares(place):
		return m.awaitSuccessors(ctx, step, lb)
	case !front.Owner.Set:
		return nil
	case front.Retained:
		err = cloud.CheckOwner(front.Owner.Value, lb)
	default:
		err = guard.MayDelete(lb, front.Owner.Value)
	}
	if err != nil {
		return err
	}
	return m.Departures.onceFor(lb.ID, func() error {
		step.Project.ClearCache()
		names := dns.Names{Zone: front.Zone, Hostnames: front.Hostnames}
		return names.AwaitResolvers(ctx, step.Project, lb, front.TTL.Value, !names.Zone.Set && step.InProgram)
	})
}

// awaitSuccessors keeps a component's ports serving when NodeTargets leave the program. One alone may always go,
// unless the component declares a target in its place.
func (m Member) awaitSuccessors(ctx context.Context, step step, lb *hcloud.LoadBalancer) error {
	change, nodes := step.Project.ChangeTo(lb.ID), m.Departures.Stack.Last().NodesOn(lb.ID)
	removed := spec.PartsOf(lb).Without(change.Declared.Value).Where(func(part spec.Part) bool {
		isNode := func(node spec.Claim) bool { return node.Server.Value == part.Key }
		return part.IsTarget() && slices.ContainsFunc(nodes, isNode) && !m.Departures.declares(spec.Place{LoadBalancerID: lb.ID, Target: part})
	})
	served := health.Serving(lb, change.Leaving)
	servedByRemoved := health.Serving(lb, spec.PartsOf(lb).Where(spec.Part.IsTarget).Without(removed))
	hasSuccessors := slices.ContainsFunc(change.Declared.Value, spec.Part.IsTarget)
	losesPort := len(health.Serving(lb, slices.Concat(change.Leaving, removed))) < len(served)
	switch {
	case len(servedByRemoved) == 0, !hasSuccessors && !losesPort:
		return nil
	case !hasSuccessors && len(removed) < 2:
		step.Report.Warn(input.Meta{}, "this was the last healthy target on a port of load balancer %d, so removing it interrupts traffic.", lb.ID)
		return nil
	}
	return m.Departures.onceFor(lb.ID, func() error {
		change.Leaving = slices.Concat(change.Leaving, removed)
		ports := slices.DeleteFunc(served, func(port int) bool { return !slices.Contains(servedByRemoved, port) })
		condition := health.Condition{
			Ports: ports, MinTargets: change.Wait.MinTargets.Value, Timeout: change.Wait.Timeout,
			Without: removed, Baselines: health.BaselinesFor(change, ports),
		}
		if len(ports) == 0 {
			return nil
		}
		if err := condition.Await(ctx, step.Project, lb.ID, step.Report.Redactor); err != nil {
			return fmt.Errorf("%w. If your own target resources take the NodeTargets' place, forget each NodeTarget with "+
				"`pulumi state delete --target-dependents <its URN>`", health.Explain(err, ports, change))
		}
		return nil
	})
}
