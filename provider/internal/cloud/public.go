package cloud

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"slices"
)

// PublicHolder describes the resource in the project that has the public address addr. It returns "" if there is none.
func (p *Project) PublicHolder(ctx context.Context, addr netip.Addr) (string, error) {
	// An IPv6 Primary IP or Floating IP is a whole range of addresses.
	holds := func(ip net.IP, ipRange *net.IPNet) bool {
		return Addr(ip) == addr || ipRange != nil && Prefix(ipRange).Contains(addr)
	}

	lbs, err := p.LoadBalancers(ctx)
	if err != nil {
		return "", err
	}
	for _, lb := range lbs {
		if slices.Contains(AddressesOf(lb), addr.String()) {
			return DescribeLoadBalancer(lb), nil
		}
	}
	primary, err := lookup(ctx, p, cacheKey{kind: "primary IPs"}, p.client.PrimaryIP.All)
	if err != nil {
		return "", err
	}
	for _, ip := range primary {
		switch {
		case !holds(ip.IP, ip.Network):
		case ip.AssigneeID != 0 && ip.AssigneeType == "server":
			return p.DescribeServer(ctx, ip.AssigneeID), nil
		default:
			return fmt.Sprintf("Primary IP %q (ID %d)", ip.Name, ip.ID), nil
		}
	}
	floating, err := lookup(ctx, p, cacheKey{kind: "floating IPs"}, p.client.FloatingIP.All)
	for _, ip := range floating {
		if holds(ip.IP, ip.Network) {
			return fmt.Sprintf("Floating IP %q (ID %d)", ip.Name, ip.ID), nil
		}
	}
	return "", err
}
