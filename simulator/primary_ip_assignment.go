package simulator

import (
	"cmp"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

func assignPrimaryIP(c *call, ip *primaryIP, in schema.PrimaryIPActionAssignRequest) (reply, error) {
	s, err := c.Servers.find(in.AssigneeID)
	switch err = cmp.Or(checkOneOf("assignee_type", in.AssigneeType, "server"), err); {
	case err != nil:
	case ip.Assignee != 0 && ip.Assignee != s.ID:
		err = refuse("primary_ip_already_assigned", "Primary IP %d is already assigned", ip.ID)
	default:
		err = s.checkCanTake(ip.version(), ip.Location)
	}
	if err != nil {
		return reply{}, err
	}
	return c.giveTo(s, ip)
}

// checkCanTake checks that the server can be given a Primary IP.
func (s *server) checkCanTake(version, location string) error {
	switch {
	case s.Status != statusOff:
		return errNotStopped
	case *s.slot(version) != 0:
		return refuse("server_has_"+version, "the server already has an %s address", version)
	case s.Location != location:
		return refuse("primary_ip_location_mismatch", "the Primary IP is in %s, and the server in %s", location, s.Location)
	}
	return nil
}

func (c *call) giveTo(s *server, ip *primaryIP) (reply, error) {
	return c.act("assign_primary_ip", func() { ip.Assignee, *s.slot(ip.version()) = s.ID, ip.ID }, referTo(ip), referTo(s))
}

func unassignPrimaryIP(c *call, ip *primaryIP) (reply, error) {
	s := c.Servers.get(ip.Assignee)
	switch {
	case ip.Assignee == 0:
		return c.act("unassign_primary_ip", func() {}, referTo(ip))
	case s == nil:
		return reply{}, refuse("unsupported_error", "a load balancer keeps its Primary IPs for life")
	case s.Status != statusOff:
		return reply{}, errNotStopped
	case ip.version() == ipv4 && c.isPublicTarget(s):
		return reply{}, refuse("server_is_load_balancer_target", "the server's IPv4 address is a load balancer target")
	}
	return c.act("unassign_primary_ip", func() { ip.Assignee, *s.slot(ip.version()) = 0, 0 }, referTo(ip), referTo(s))
}

func (p *project) isPublicTarget(s *server) bool {
	return slices.ContainsFunc(p.LoadBalancers, func(lb *loadBalancer) bool {
		return slices.ContainsFunc(lb.Targets, func(t target) bool { return !t.Private && lb.reaches(t, s) })
	})
}
