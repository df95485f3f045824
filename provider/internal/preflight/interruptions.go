package preflight

import (
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// interruptions warns of what a new address, a new route or going private does to the traffic.
func (c check) interruptions() {
	s, lb, routing := c.Spec, c.SurvivingLoadBalancer(), c.Routing
	switch {
	case lb == nil:
		return
	case routing.Unknown && len(lb.PrivateNet) > 0:
		c.Warn(input.Meta{}, "the subnet or the pin is not known yet. If it changes, the load balancer is "+
			"detached and attached again, which interrupts traffic. A pin must lie in the new subnet.")
	case routing.Detaches:
		at := s.SubnetID.Meta
		if s.PrivateIP.Set {
			at = s.PrivateIP.Meta
		}
		c.Warn(at, "the load balancer is detached from its private address, which interrupts traffic until "+
			"its targets are back and healthy. Whatever uses the old address must be updated.")
	case len(routing.Rerouted) > 0:
		at, route := s.PrivateTargets.Meta, "the network"
		switch {
		case !routing.Rerouted[0].Private:
			route = "their public addresses"
		case len(lb.PrivateNet) == 0:
			at = s.SubnetID.Meta
		case s.PrivateOnly():
			at = s.PublicInterface.Meta
		}
		c.Warn(at, "the targets are removed and added again to reach them over "+route+", "+
			"which interrupts traffic until they are healthy: %s.", input.Enumerate(routing.Rerouted))
	}
	if routing.GoesPrivate {
		c.Warn(s.PublicInterface.Meta, "false interrupts all traffic to the public addresses. "+
			"They stay assigned, and answer again once it is true.")
	}
}
