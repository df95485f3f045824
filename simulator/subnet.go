package simulator

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const (
	maxSubnets  = 50
	vSwitchType = "vswitch"
)

type subnet struct {
	IPRange   netip.Prefix `json:"ip_range"`
	Type      string       `json:"type"`
	Zone      string       `json:"network_zone"`
	VSwitchID int64        `json:"vswitch_id,omitempty"`
}

func (s subnet) isVSwitch() bool { return s.Type == vSwitchType }

func (n *network) subnetAt(ip netip.Addr) (subnet, bool) {
	return first(n.Subnets, func(s subnet) bool { return s.IPRange.Contains(ip) })
}

func (n *network) gatewayOf(s subnet) netip.Addr {
	if s.isVSwitch() {
		return s.IPRange.Addr().Next()
	}
	return n.gateway()
}

// isReserved reports whether no member may have an address of the subnet.
func (n *network) isReserved(s subnet, ip netip.Addr) bool {
	return ip == s.IPRange.Addr() || ip == lastAddress(s.IPRange) || ip == n.gatewayOf(s) || ip == publicGateway
}

func (n *network) renderSubnet(s subnet) schema.NetworkSubnet {
	return schema.NetworkSubnet{
		Type: s.Type, IPRange: s.IPRange.String(), NetworkZone: s.Zone, VSwitchID: s.VSwitchID,
		Gateway: n.gatewayOf(s).String(),
	}
}

func addSubnet(c *call, n *network, in schema.NetworkSubnet) (reply, error) {
	s, err := c.newSubnet(n, in)
	if err != nil {
		return reply{}, err
	}
	return c.act("add_subnet", func() { n.Subnets = append(n.Subnets, s) }, referTo(n))
}

func (p *project) newSubnet(n *network, in schema.NetworkSubnet) (subnet, error) {
	s := subnet{Type: in.Type, Zone: in.NetworkZone, VSwitchID: in.VSwitchID}
	_, zoneErr := firstLocationIn(s.Zone)
	err := cmp.Or(checkOneOf("type", s.Type, "cloud", "server", vSwitchType), zoneErr, p.checkVSwitch(n, s))
	switch {
	case err != nil:
	case len(n.Subnets) >= maxSubnets:
		err = overLimit("subnets_per_network", maxSubnets)
	case len(n.Subnets) > 0 && n.Subnets[0].Zone != s.Zone:
		err = invalid("network_zone", "the network's subnets are in %s", n.Subnets[0].Zone)
	case in.IPRange == "":
		s.IPRange, err = n.firstFreeRange()
	default:
		s.IPRange, err = n.parseSubnetRange(in.IPRange)
	}
	return s, err
}

func (p *project) checkVSwitch(n *network, s subnet) error {
	switch {
	case s.isVSwitch() != (s.VSwitchID != 0):
		return invalid("vswitch_id", "is required for a vswitch subnet and allowed for no other")
	case !s.isVSwitch():
		return nil
	case s.Zone != defaultNetworkZone:
		return invalid("network_zone", "vSwitches exist only in %s", defaultNetworkZone)
	case slices.ContainsFunc(n.Subnets, subnet.isVSwitch):
		return invalid("type", "the network already has a vswitch subnet")
	}
	for _, other := range p.Networks {
		if slices.ContainsFunc(other.Subnets, func(o subnet) bool { return o.VSwitchID == s.VSwitchID }) {
			return refuse("vswitch_id_already_used", "vSwitch %d is coupled to network %d", s.VSwitchID, other.ID)
		}
	}
	return nil
}

func (n *network) parseSubnetRange(text string) (netip.Prefix, error) {
	r, err := parseRange("ip_range", text)
	if err != nil {
		return r, err
	}
	if r.Bits() > 30 || !covers(n.IPRange, r) {
		return r, invalid("ip_range", "%s must be /30 or wider and lie within %s", r, n.IPRange)
	}
	return r, n.checkRangeFree("ip_range", r)
}

func (n *network) firstFreeRange() (netip.Prefix, error) {
	for start := n.IPRange.Addr(); n.IPRange.Contains(start); {
		r := netip.PrefixFrom(start, 24)
		if n.checkRangeFree("ip_range", r) == nil {
			return r, nil
		}
		start = lastAddress(r).Next()
	}
	return netip.Prefix{}, invalid("ip_range", "%s has no free /24", n.IPRange)
}

func deleteSubnet(c *call, n *network, in schema.NetworkActionDeleteSubnetRequest) (reply, error) {
	i := slices.IndexFunc(n.Subnets, func(s subnet) bool { return s.IPRange.String() == in.IPRange })
	if i < 0 {
		return reply{}, notFound("subnet", in.IPRange)
	}
	for ip := range c.heldAddresses(n) {
		if n.Subnets[i].IPRange.Contains(ip) {
			// Hetzner's provider recognises this refusal by its last four words.
			return reply{}, refuse("service_error", "cannot remove subnet %s: network has attached resources", in.IPRange)
		}
	}
	return c.act("delete_subnet", func() { n.Subnets = slices.Delete(n.Subnets, i, i+1) }, referTo(n))
}
