package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A run waits for new targets before it removes old ones. These checks refuse the changes that no wait could make safe.

const toStopTraffic = "If you mean to interrupt the traffic, set waitForHealthy to {minTargets: 0}."

// portsLostWithout returns the ports that serve and stay, and would not serve without some targets and servers.
func (p *Plan) portsLostWithout(targets spec.Parts, servers ...int64) []int {
	lb, retiredServices := p.Own.LoadBalancer, p.Retired.Where(spec.Part.IsService)
	remaining := health.Serving(lb, targets, servers...)
	return slices.DeleteFunc(health.Serving(lb, retiredServices), func(port int) bool { return slices.Contains(remaining, port) })
}

// portsWeakenedWithout returns the ports that serve and stay, and would have too few healthy servers if some targets
// went before any new one is healthy.
func (p *Plan) portsWeakenedWithout(targets spec.Parts, addsTargets bool) []int {
	lb := p.Own.LoadBalancer
	needed := func(port int) int {
		switch {
		case !p.Spec.KeepsBaseline:
			return min(max(1, p.Spec.WaitForHealthy.Value.MinTargets.Value), health.HealthyOn(lb, port, nil))
		case addsTargets:
			return health.HealthyOn(lb, port, nil)
		default:
			return health.NeededOn(lb, port, targets)
		}
	}
	return slices.DeleteFunc(health.Serving(lb, p.Retired.Where(spec.Part.IsService)), func(port int) bool {
		return len(targets) == 0 || health.HealthyOn(lb, port, targets) >= needed(port)
	})
}

// successors speaks up if the old targets are to go, and no server is there to take their place.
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
		c.refuseIf(s.KeepsServing() && !c.request.DependenciesPending && !s.CloudControllerManaged.Value, s.Replacing(c.Own.LoadBalancer)[0].Meta,
			"the new load balancer would leave no target on port %s, since its targets match no server. Change the targets in a run before this one. "+
				toStopTraffic, input.Enumerate(lost))
		return nil
	}
	outcome := "so removing them interrupts traffic."
	if s.KeepsServing() {
		outcome = "so they stay, and `pulumi up` fails unless new servers turn healthy within " + s.WaitForHealthy.Value.Timeout.Value + "."
	}
	c.Warn(s.Targets[0].Meta, "no server is there to take the place of the old targets, "+outcome)
	return nil
}

// targetsGoFirst judges old targets that cannot stay until the new ones are healthy. both is the load of old and new together.
func (c check) targetsGoFirst(ctx context.Context, crowded bool, both load) error {
	s, first := c.Spec, c.Obstacles.Where(spec.Part.IsTarget)
	ports, effect, otherwise := c.portsLostWithout(first), "interrupts traffic", toStopTraffic
	if len(ports) == 0 {
		ports, effect = c.portsWeakenedWithout(first, c.addsTargets()), "leaves fewer healthy targets"
		otherwise = "If fewer are enough, set waitForHealthy.minTargets to their number."
	}
	refuse := s.KeepsServing() && !s.WaitForHealthy.Value.MinTargets.Unknown
	switch {
	case len(ports) == 0:
		return nil
	case !crowded:
		c.refuseIf(refuse, s.PublicInterface.Meta, "false removes %s before any new target is healthy, which "+effect+" on port %s. "+
			"Change the targets in a run before this one. "+otherwise, input.Enumerate(first), input.Enumerate(ports))
		return nil
	}
	remedy := "No type has room for both, so change a few targets in each run."
	larger, err := c.typeFor(ctx, both)
	if larger != nil {
		remedy = c.setTypeTo(larger) + " for this run."
	}
	c.refuseIf(refuse, s.Type.Meta, "%s has no room for the old and the new targets together, so the old ones would go first, "+
		"which "+effect+" on port %s. "+remedy+" "+otherwise, s.Type.Value, input.Enumerate(ports))
	return err
}

// reachability refuses a new route or network over which none of the servers that serve a port can be reached.
func (c check) reachability(ctx context.Context) error {
	s, lb := c.Spec, c.Own.LoadBalancer
	if lb == nil || !s.KeepsServing() || s.WaitForHealthy.Value.MinTargets.Unknown || c.Declared.Unknown || !c.reroutes(lb) {
		return nil
	}
	targets := s.KnownTargets()
	for _, live := range spec.TargetsOf(lb) {
		if c.undeclared().Has(live.Part()) { // Such as a NodeTarget's.
			targets = append(targets, live.Rerouted(s.SubnetID.Set, s.PublicInterface.Value))
		}
	}
	if err := c.project.ExpectServers(ctx, serverIDs(targets)); err != nil {
		return err
	}
	var cutOff []int64
	var reason, remedy string
	for _, target := range targets {
		servers, err := serversOf(ctx, c.project, input.Of(target))
		isNew := !target.In(spec.TargetsOf(lb))
		if err != nil || isNew && target.Kind == spec.IPTarget || target.Private && c.request.Stack.MakesNetwork {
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
		c.refuseIf(!c.request.DependenciesPending, at, "this change would leave no target on port %s, whose servers are "+reason+". "+remedy+" "+toStopTraffic,
			input.Enumerate(lost))
	}
	return nil
}

// reroutes reports whether the run takes lb out of its network, or reaches one of its targets in another way.
func (c check) reroutes(lb *hcloud.LoadBalancer) bool {
	subnet, _ := c.Spec.Subnet()
	leavesNetwork := len(lb.PrivateNet) > 0 && lb.PrivateNetFor(&hcloud.Network{ID: subnet.NetworkID}) == nil
	return !c.Spec.SubnetID.Unknown && (leavesNetwork ||
		slices.ContainsFunc(c.Spec.KnownTargets(), func(t spec.Target) bool { return t.In(spec.TargetsOf(lb)) && !c.reaches(t) }))
}
