package preflight

import (
	"context"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A run waits for new targets before it removes old ones. These checks refuse the changes that no wait could make safe.

const toStopTraffic = "If you mean to interrupt the traffic, set waitForHealthy to {minTargets: 0}."

// portsLostWithout returns the ports that would lose their last healthy target if the given targets and servers were
// removed. It ignores the ports that the run closes anyway.
func (c check) portsLostWithout(targets spec.Parts, servers ...int64) []int {
	lb, retiredServices := c.Own.LoadBalancer, c.Retired.Where(spec.Part.IsService)
	remaining := health.Serving(lb, targets, servers...)
	return slices.DeleteFunc(health.Serving(lb, retiredServices), func(port int) bool {
		return slices.Contains(remaining, port)
	})
}

// portsWeakenedWithout returns the ports that would have too few healthy servers if the given targets were removed
// before any new one is healthy. It ignores the ports that have none now, or that the run closes anyway.
func (c check) portsWeakenedWithout(targets spec.Parts, addsTargets bool) []int {
	lb := c.Own.LoadBalancer
	needed := func(port int) int {
		switch {
		case !c.Spec.KeepsBaseline:
			return min(max(1, c.Spec.WaitForHealthy.Value.MinTargets.Value), health.HealthyOn(lb, port, nil))
		case addsTargets:
			return health.HealthyOn(lb, port, nil)
		default:
			return health.NeededOn(lb, port, targets)
		}
	}
	return slices.DeleteFunc(health.Serving(lb, c.Retired.Where(spec.Part.IsService)), func(port int) bool {
		return len(targets) == 0 || health.HealthyOn(lb, port, targets) >= needed(port)
	})
}

// successors warns if the run removes a port's last healthy targets, and the declared targets match no server. It
// refuses if the load balancer is replaced too, since the old targets then cannot be kept.
func (c check) successors(ctx context.Context) error {
	s, retired, replaced := c.Spec, c.Retired, c.Replacing.Has(spec.TheLoadBalancer)
	if replaced {
		dropped := spec.ServicesAndTargetsOf(c.Own.LoadBalancer).Where(spec.Part.IsTarget).Without(c.Declared.Value)
		retired = dropped.Where(func(part spec.Part) bool { return c.IsRecorded(c.request.State, part) })
	}
	lost := c.portsLostWithout(retired)
	if c.request.Retained || len(s.Targets) == 0 && !replaced || len(lost) == 0 {
		return nil
	}
	for _, target := range s.Targets {
		if !target.Known() || target.Value.Kind != spec.SelectorTarget {
			return nil
		}
		if servers, err := c.project.Servers(ctx, target.Value.Value); err != nil || len(servers) > 0 {
			return err
		}
	}
	if replaced {
		serversMayCome := c.request.DependenciesPending || s.CloudControllerManaged.Value
		c.RefuseIf(s.KeepsServing() && !serversMayCome, s.Replacing(c.Own.LoadBalancer)[0].Meta,
			"the new load balancer would leave no target on port %s, since its targets match no server. "+
				"Change the targets in a run before this one. "+toStopTraffic, input.Enumerate(lost))
		return nil
	}
	outcome := "so removing them interrupts traffic."
	if s.KeepsServing() {
		outcome = "so they stay, and `pulumi up` fails unless new servers turn healthy within " +
			s.WaitForHealthy.Value.Timeout.Value + "."
	}
	c.Warn(s.Targets[0].Meta, "no server is there to take the place of the old targets, "+outcome)
	return nil
}

// targetsRemovedFirst refuses a run that must remove old targets before the new ones are healthy, if that leaves a port
// with too few healthy targets. It only warns if the user has said that traffic may stop.
func (c check) targetsRemovedFirst(ctx context.Context) error {
	s, first := c.Spec, c.Capacity.RemovedFirst.Where(spec.Part.IsTarget)
	ports, effect, otherwise := c.portsLostWithout(first), "interrupts traffic", toStopTraffic
	if len(ports) == 0 {
		ports, effect = c.portsWeakenedWithout(first, c.AddsTargets()), "leaves fewer healthy targets"
		otherwise = "If fewer are enough, set waitForHealthy.minTargets to their number."
	}
	refuse := s.KeepsServing() && !s.WaitForHealthy.Value.MinTargets.Unknown
	switch {
	case len(ports) == 0:
		return nil
	case !c.Capacity.Crowded:
		c.RefuseIf(refuse, s.PublicInterface.Meta, "false removes %s before any new target is healthy, which "+effect+
			" on port %s. Change the targets in a run before this one. "+otherwise,
			input.Enumerate(first), input.Enumerate(ports))
		return nil
	}
	remedy := "No type has room for both, so change a few targets in each run."
	larger, err := c.typeFor(ctx, c.Capacity.Need.With(c.Own.LoadBalancer, c.Retired.Where(spec.Part.IsTarget)))
	if larger != nil {
		remedy = c.setTypeTo(larger) + " for this run."
	}
	c.RefuseIf(refuse, s.Type.Meta, "%s has no room for the old and the new targets together, "+
		"so the old ones would go first, which "+effect+" on port %s. "+remedy+" "+otherwise,
		s.Type.Value, input.Enumerate(ports))
	return err
}

// reachability refuses a new route or network over which none of the servers that serve a port can be reached.
func (c check) reachability(ctx context.Context) error {
	s, lb := c.Spec, c.Own.LoadBalancer
	pathChanges := c.Routing.LeavesNetwork || len(c.Routing.Rerouted) > 0
	if !pathChanges || !s.KeepsServing() || s.WaitForHealthy.Value.MinTargets.Unknown || c.Declared.Unknown {
		return nil
	}
	targets := s.KnownTargets()
	for _, live := range spec.TargetsOf(lb) {
		if c.Undeclared().Has(live.Part()) { // A NodeTarget's server, for example.
			targets = append(targets, live.Rerouted(s.SubnetID.Set, s.PublicInterface.Value))
		}
	}
	if err := c.project.ExpectServers(ctx, plan.ServerIDs(targets)); err != nil {
		return err
	}
	var cutOff []int64
	var reason, remedy string
	for _, target := range targets {
		servers, err := plan.ServersOf(ctx, c.project, input.Of(target))
		isNew := !target.In(spec.TargetsOf(lb))
		if err != nil || isNew && target.Kind == spec.IPTarget || target.Private && c.request.SubnetFromStack {
			return err
		}
		for _, server := range servers {
			if why, fix := c.unreachable(target, server); why != "" {
				cutOff, reason, remedy = append(cutOff, server.ID), why, fix
			} else if isNew {
				return nil
			}
		}
	}
	if lost := c.portsLostWithout(c.Retired, cutOff...); len(cutOff) > 0 && len(lost) > 0 {
		at := s.SubnetID.Meta
		if spec.Is(s.PrivateTargets, false) {
			at = s.PrivateTargets.Meta
		}
		c.RefuseIf(!c.request.DependenciesPending, at, "this change would leave no target on port %s, "+
			"whose servers are "+reason+". "+remedy+" "+toStopTraffic, input.Enumerate(lost))
	}
	return nil
}
