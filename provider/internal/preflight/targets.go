package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// targets checks that the load balancer can reach its declared targets. A problem with a selector is only a warning,
// since the nodes may come later.
func (c check) targets(ctx context.Context) error {
	for _, part := range c.Undeclared().Where(spec.Part.IsTarget) {
		if part.Target().NeedsPublicInterface() && c.Spec.PrivateOnly() {
			c.Refuse(c.Spec.PublicInterface.Meta,
				"false would cut off %s, an undeclared target. Remove that target first.", part)
		}
	}
	c.route()
	c.controllerRoute()
	toCheck := slices.DeleteFunc(c.Spec.KnownTargets(), c.reaches)
	if err := c.project.ExpectServers(ctx, plan.ServerIDs(toCheck)); err != nil {
		return err
	}
	for _, target := range c.Spec.Targets {
		var err error
		switch {
		case !target.Known():
		case target.Value.Kind == spec.SelectorTarget:
			err = c.selector(ctx, target)
		case c.reaches(target.Value):
		case target.Value.Kind == spec.ServerTarget:
			err = c.server(ctx, target)
		default:
			err = c.dedicatedServer(ctx, target)
		}
		if err != nil {
			return err
		}
	}
	return c.successors(ctx)
}

// route checks privateTargets. [check.interruptions] warns of each target whose route is known to change.
func (c check) route() {
	s, private, lb := c.Spec, c.Spec.PrivateTargets, c.SurvivingLoadBalancer()
	// Removing privateTargets can change the route too. But if it is unset while the load balancer joins or leaves a
	// network, or goes private, then subnetId or publicInterface is the cause.
	if lb == nil || !private.Set && (len(lb.PrivateNet) == 0 || !s.SubnetID.Known() || s.PrivateOnly()) {
		return
	}
	live := spec.TargetsOf(lb)
	for _, target := range s.KnownTargets() {
		switch option := c.request.BlockingOption(); {
		case !target.In(live) || target.Kind == spec.IPTarget:
		case private.Unknown:
			c.Warn(private.Meta, "is not known yet. "+
				"If it changes the route, the targets are removed and added again, which interrupts traffic.")
		case option != "" && target.In(c.Routing.Rerouted):
			c.Refuse(private.Meta, "a new route removes the targets and adds them again, which the "+option+
				" option forbids. Set privateTargets to %t to keep the route, "+
				"or remove that option and run `pulumi up` before this change.", !target.Private)
		}
	}
}

// controllerRoute warns if the serviceAnnotations output asks the cloud controller for another route than the live
// targets have. That can follow from privateTargets, or from an adoption.
func (c check) controllerRoute() {
	s, lb, private := c.Spec, c.SurvivingLoadBalancer(), c.Spec.ControllerRoute()
	mayChangeRoute := s.PrivateTargets.Set || c.Own.Proof == record.Adopting
	if lb == nil || !spec.Is(s.CloudControllerManaged, true) || private.Unknown || !mayChangeRoute {
		return
	}
	moved := slices.DeleteFunc(spec.TargetsOf(lb), func(t spec.Target) bool {
		return t.Kind == spec.IPTarget || t.Private == private.Value
	})
	if len(moved) > 0 {
		c.Warn(private.Meta, "once its Service has serviceAnnotations, the cloud controller removes these targets and "+
			"adds them again over the other route, which interrupts traffic: %s. "+
			"Set privateTargets to %t to keep their route.", input.Enumerate(moved), !private.Value)
	}
}

// reaches reports whether the load balancer has target already, over the network that it stays in.
func (c check) reaches(target spec.Target) bool {
	lb := c.SurvivingLoadBalancer()
	if lb == nil || !slices.Contains(spec.TargetsOf(lb), target) {
		return false
	}
	subnet, ok := c.Spec.Subnet()
	return !ok || lb.PrivateNetFor(&hcloud.Network{ID: subnet.NetworkID}) != nil
}

// unreachable says why the load balancer cannot reach server through target, and what to do about it. Both results are
// empty if it can, or if that is not known yet.
func (c check) unreachable(target spec.Target, server *hcloud.Server) (reason, remedy string) {
	subnet, known := c.Spec.Subnet()
	inNetwork := func(attached hcloud.ServerPrivateNet) bool { return attached.Network.ID == subnet.NetworkID }
	const noAddress = "without a public IPv4 address"
	switch {
	case c.Spec.PrivateTargets.Unknown:
		return "", ""
	case target.Private && known && !slices.ContainsFunc(server.PrivateNet, inNetwork):
		return c.Sprintf("outside network %d", subnet.NetworkID), "Attach servers to the network to make them targets."
	case target.Private || !server.PublicNet.IPv4.IsUnspecified():
		return "", ""
	case c.Spec.SubnetID.Set:
		return noAddress, "Set privateTargets to true to reach servers over the network."
	case c.Spec.PrivateTargets.Set:
		return noAddress, "Set subnetId and remove privateTargets to reach servers over a network."
	default:
		return noAddress, "Set subnetId to reach servers over a network."
	}
}

func (c check) selector(ctx context.Context, target input.Field[spec.Target]) error {
	servers, err := c.project.Servers(ctx, target.Value.Value)
	if err != nil {
		return err
	}
	hasUndeclaredTargets := len(c.Undeclared().Where(spec.Part.IsTarget)) > 0
	if len(servers) == 0 && !c.Spec.MayMatchNothing(target.Value) && !hasUndeclaredTargets {
		c.Warn(target.Meta, "%q matches no server. That is fine if the nodes come later; otherwise note that "+
			"selectors see Hetzner's server labels, not Kubernetes node labels.", target.Value.Value)
	}
	var missed []string
	var reason, remedy string
	for _, server := range servers {
		if why, fix := c.unreachable(target.Value, server); why != "" {
			missed, reason, remedy = append(missed, server.Name), why, fix
		}
	}
	if len(missed) > 0 {
		c.Warn(target.Meta, "%q matches servers "+reason+", which get no traffic: %s. "+remedy,
			target.Value.Value, input.Enumerate(missed))
	}
	return nil
}

func (c check) server(ctx context.Context, target input.Field[spec.Target]) error {
	server, err := c.project.Server(ctx, spec.ID(target.Value.Value))
	if err != nil {
		return err
	}
	if server == nil {
		c.Refuse(target.Meta, "the project has no server with ID %s. "+
			"Remove or correct it, or run `pulumi up --refresh` if this stack is to make it again.", target.Value.Value)
	} else if reason, remedy := c.unreachable(target.Value, server); reason != "" {
		c.RefuseIf(!c.request.DependenciesPending, target.Meta, "server %q (ID %d) is "+reason+". "+remedy,
			server.Name, server.ID)
	}
	return nil
}
