package node

import (
	"context"
	"errors"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Unconditionally returns permits that no rule has been asked for.
func Unconditionally(places ...spec.Place) []Permit {
	return slice.Map(places, func(place spec.Place) Permit { return Permit{Place: place} })
}

// MayLeaveForGood is [Node.MayLeave] for a place that is no longer declared. The load balancer's component lifts the
// rules if the user has told it that the traffic may stop.
func (n Node) MayLeaveForGood(ctx context.Context, reason run.Reason, place spec.Place) ([]Permit, error) {
	if n.Run.MayStopServing(place.LoadBalancerID) {
		return Unconditionally(place), nil
	}
	return n.MayLeave(ctx, reason, place)
}

// AwaitSuccessors keeps a component's ports serving when NodeTargets or NodeGroups leave the program. It judges all of
// them together, before the first one goes. The component's guard cannot, since it runs before anyone knows which have
// left.
func (n Node) AwaitSuccessors(ctx context.Context, loadBalancerID int64) error {
	announced, inProgram := n.Run.Announcements.Get(loadBalancerID)
	if !inProgram || n.Run.MayStopServing(loadBalancerID) {
		return nil
	}
	return n.Run.Nodes.BeforeFirstRemoval(loadBalancerID, func() error {
		return n.awaitSuccessors(ctx, loadBalancerID, announced.Plan)
	})
}

func (n Node) awaitSuccessors(ctx context.Context, id int64, planned plan.Plan) error {
	lb, err := n.Project.Current(ctx, id)
	if err != nil {
		return ignoreGone(err)
	}
	removed := planned.NodeTargets.Without(planned.Declared.Value).Where(func(target spec.Part) bool {
		return !n.Run.Nodes.Declared.Has(spec.Place{LoadBalancerID: id, Target: target})
	})
	targets, leaving := spec.PartsOf(lb).Where(spec.Part.IsTarget), n.Run.Leaving(id)
	gone := slices.Concat(leaving, removed)
	affected := health.Serving(lb, slices.Concat(leaving, targets.Without(removed)))
	slices.Sort(affected)
	stillServing := health.Serving(lb, gone)
	lost := slices.DeleteFunc(slices.Clone(affected), func(port int) bool {
		return slices.Contains(stillServing, port)
	})

	successors := targets.Without(gone).Without(planned.NodeTargets)
	// A group that is added beside an idle port is not waited for, so its health may not have lasted yet.
	isUnproven := slices.ContainsFunc(planned.Declared.Value, spec.Part.IsTarget) || n.InGroup && len(successors) > 0
	switch {
	case len(lost) > 0 && len(successors) == 0:
		return n.lastTargets(id, lost)
	case len(affected) == 0, len(lost) == 0 && !isUnproven:
		return nil
	}
	wait, watch := planned.Spec.WaitForHealthy.Value, n.Run.Watch(n.Project, id)
	condition := health.Condition{
		Ports: affected, MinTargets: wait.MinTargets.Value, Timeout: wait.Timeout,
		Without: removed, Baselines: planned.Baselines(gone),
	}
	return watch.Explain(condition.Await(ctx, watch), affected, removed)
}

// MayBeDestroyed checks what the guard and the DNS withdrawal of the load balancer's component would. The engine comes
// to those only after the nodes, when the traffic has already stopped.
func (n Node) MayBeDestroyed(ctx context.Context, loadBalancerID int64, parent spec.ParentLoadBalancer) error {
	if !parent.Owner.Set {
		return nil
	}
	lb, err := n.Project.Current(ctx, loadBalancerID)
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
	return n.Run.Nodes.BeforeFirstRemoval(lb.ID, func() error {
		n.Project.ClearCache()
		names := dns.Names{Zone: parent.Zone, Hostnames: parent.Hostnames}
		// The user's own DNS records outlive one member of a pool that stays in the program.
		livesOn := !names.Zone.Set && n.Run.Connections.Has(parent.Component.Value)
		return names.AwaitResolvers(ctx, n.Run, n.Project, lb, parent.TTL.Value, livesOn)
	})
}

func ignoreGone(err error) error {
	if errors.Is(err, cloud.ErrGone) {
		return nil
	}
	return err
}
