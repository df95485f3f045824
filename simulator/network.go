package simulator

import (
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

var networkRoutes = []route{
	{"GET /networks", listNetworks},
	{"POST /networks", with(createNetwork)},
	{"GET /networks/*", on(pathNetwork, getNetwork)},
	{"PUT /networks/*", onWith(pathNetwork, updateNetwork)},
	{"DELETE /networks/*", on(pathNetwork, deleteNetwork)},
	{"GET /networks/*/members", on(pathNetwork, listMembers)},
	{"POST /networks/*/actions/add_subnet", onWith(pathNetwork, addSubnet)},
	{"POST /networks/*/actions/delete_subnet", onWith(pathNetwork, deleteSubnet)},
	{"POST /networks/*/actions/add_route", onWith(pathNetwork, addRoute)},
	{"POST /networks/*/actions/delete_route", onWith(pathNetwork, deleteRoute)},
	{"POST /networks/*/actions/change_ip_range", onWith(pathNetwork, widenNetwork)},
	{"POST /networks/*/actions/change_protection", onWith(pathNetwork, protectNetwork)},
}

type network struct {
	identity
	IPRange      netip.Prefix   `json:"ip_range"`
	Subnets      []subnet       `json:"subnets,omitempty"`
	Routes       []networkRoute `json:"routes,omitempty"`
	ExposeRoutes bool           `json:"expose_routes_to_vswitch,omitempty"`
	Protected    bool           `json:"protected,omitempty"`
}

func (*network) kind() string { return "network" }

func pathNetwork(c *call) (*network, error) { return c.Networks.findInPath(c.args[0]) }

// gateway is the first host of the whole network. All its cloud subnets share it.
func (n *network) gateway() netip.Addr { return n.IPRange.Addr().Next() }

func (p *project) renderNetwork(n *network) schema.Network {
	return schema.Network{
		ID: n.ID, Name: n.Name, Labels: wireLabels(n.Labels), Created: n.Created,
		IPRange:               n.IPRange.String(),
		Subnets:               mapped(n.Subnets, n.renderSubnet),
		Routes:                mapped(n.Routes, networkRoute.render),
		Servers:               idsOf(p.serversIn(n)),
		LoadBalancers:         idsOf(p.loadBalancersIn(n)),
		Protection:            schema.NetworkProtection{Delete: n.Protected},
		ExposeRoutesToVSwitch: n.ExposeRoutes,
	}
}

func listNetworks(c *call) (reply, error) { return list(c, c.Networks, c.renderNetwork) }

func getNetwork(c *call, n *network) (reply, error) { return ok(object{"network": c.renderNetwork(n)}) }

func createNetwork(c *call, in schema.NetworkCreateRequest) (reply, error) {
	n, err := c.addNetwork(in)
	if err != nil {
		return reply{}, err
	}
	return created(object{"network": c.renderNetwork(n)})
}

func (p *project) addNetwork(in schema.NetworkCreateRequest) (*network, error) {
	if err := p.Networks.checkNew(in.Name, valueOf(in.Labels)); err != nil {
		return nil, err
	}
	ipRange, err := parseNetworkRange(in.IPRange)
	if err != nil {
		return nil, err
	}
	n := &network{IPRange: ipRange, ExposeRoutes: in.ExposeRoutesToVSwitch}
	for _, wanted := range in.Subnets {
		s, err := p.newSubnet(n, wanted)
		if err != nil {
			return nil, err
		}
		n.Subnets = append(n.Subnets, s)
	}
	for _, wanted := range in.Routes {
		r, err := n.newRoute(wanted)
		if err != nil {
			return nil, err
		}
		n.Routes = append(n.Routes, r)
	}
	n.identity = p.newIdentity(in.Name, valueOf(in.Labels))
	p.Networks.add(n)
	return n, nil
}

func parseNetworkRange(text string) (netip.Prefix, error) {
	r, err := parseRange("ip_range", text)
	if err == nil && (!isPrivateRange(r) || r.Bits() > 24) {
		err = invalid("ip_range", "%s must be a private range of /24 or wider", r)
	}
	return r, err
}

type networkUpdate struct {
	identityUpdate
	ExposeRoutes *bool `json:"expose_routes_to_vswitch"`
}

func updateNetwork(c *call, n *network, in networkUpdate) (reply, error) {
	if err := c.Networks.update(n, in.identityUpdate); err != nil {
		return reply{}, err
	}
	n.ExposeRoutes = valueOr(in.ExposeRoutes, n.ExposeRoutes)
	return getNetwork(c, n)
}

func deleteNetwork(c *call, n *network) (reply, error) {
	if n.Protected {
		return reply{}, protected("network")
	}
	for _, s := range c.serversIn(n) {
		c.disconnectServer(s, n)
	}
	for _, lb := range c.loadBalancersIn(n) {
		lb.disconnect()
	}
	c.Networks.remove(n)
	return noContent()
}

func widenNetwork(c *call, n *network, in schema.NetworkActionChangeIPRangeRequest) (reply, error) {
	wider, err := parseNetworkRange(in.IPRange)
	if err != nil {
		return reply{}, err
	}
	if wider.Addr() != n.IPRange.Addr() || !covers(wider, n.IPRange) {
		return reply{}, invalid("ip_range", "%s can only be widened, keeping its first address", n.IPRange)
	}
	return c.act("change_ip_range", func() { n.IPRange = wider }, referTo(n))
}

func protectNetwork(c *call, n *network, in schema.NetworkActionChangeProtectionRequest) (reply, error) {
	return c.act("change_protection", func() { n.Protected = valueOr(in.Delete, n.Protected) }, referTo(n))
}

// checkRangeFree refuses a range that overlaps a subnet or a route's destination. A default route is in nobody's way.
func (n *network) checkRangeFree(field string, r netip.Prefix) error {
	taken := slices.Concat(
		mapped(n.Subnets, func(s subnet) netip.Prefix { return s.IPRange }),
		mapped(n.Routes, func(r networkRoute) netip.Prefix { return r.Destination }),
	)
	for _, other := range taken {
		if r == other || (r.Overlaps(other) && r != everywhere && other != everywhere) {
			return invalid(field, "%s overlaps %s", r, other)
		}
	}
	return nil
}
