package simulator

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

const maxRoutes = 100

type networkRoute struct {
	Destination netip.Prefix `json:"destination"`
	Gateway     netip.Addr   `json:"gateway"`
}

func (r networkRoute) render() schema.NetworkRoute {
	return schema.NetworkRoute{Destination: r.Destination.String(), Gateway: r.Gateway.String()}
}

func addRoute(c *call, n *network, in schema.NetworkRoute) (reply, error) {
	r, err := n.newRoute(in)
	if err != nil {
		return reply{}, err
	}
	return c.act("add_route", func() { n.Routes = append(n.Routes, r) }, referTo(n))
}

func (n *network) newRoute(in schema.NetworkRoute) (networkRoute, error) {
	destination, destinationErr := parseRange("destination", in.Destination)
	gateway, gatewayErr := parseIPv4("gateway", in.Gateway)
	gatewaySubnet, _ := n.subnetAt(gateway)
	err := cmp.Or(destinationErr, gatewayErr)
	switch {
	case err != nil:
	case len(n.Routes) >= maxRoutes:
		err = overLimit("routes_per_network", maxRoutes)
	case destination != everywhere && (!isPrivateRange(destination) || destination.Contains(publicGateway)):
		err = invalid("destination", "%s must be %s or a private range without %s", destination, everywhere, publicGateway)
	case gateway == n.gateway() || gateway == publicGateway || gatewaySubnet.isVSwitch():
		err = invalid("gateway", "%s is reserved or behind a vSwitch", gateway)
	default:
		err = n.checkRangeFree("destination", destination)
	}
	return networkRoute{destination, gateway}, err
}

func deleteRoute(c *call, n *network, in schema.NetworkRoute) (reply, error) {
	i := slices.IndexFunc(n.Routes, func(r networkRoute) bool { return r.render() == in })
	if i < 0 {
		return reply{}, notFound("route to", in.Destination)
	}
	return c.act("delete_route", func() { n.Routes = slices.Delete(n.Routes, i, i+1) }, referTo(n))
}
