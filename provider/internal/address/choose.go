// Package address chooses a load balancer's private address. It is pure, and its cost grows with
// the number of taken addresses and exclusions, never with the size of the subnet.
//
// The rule must never change: a different answer would give real load balancers different addresses.
package address

import (
	"net/netip"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
)

// publicGateway is the gateway of every server's public interface.
var publicGateway = netip.AddrFrom4([4]byte{172, 31, 1, 1})

// A Pool is a cloud subnet and everything that keeps its addresses from being chosen.
type Pool struct {
	Network, Subnet netip.Prefix
	// Excluded addresses are never chosen, and do not count as the top address that [Pool.Choose] may spare.
	Excluded []Range
	// Taken addresses are in use by network members and route gateways. They may be freed, so one of them can be the
	// top address.
	Taken []netip.Addr
}

// Assignable reports whether Hetzner would give addr to a network member if it were not taken.
func (p Pool) Assignable(addr netip.Addr) bool {
	return Hosts(p.Subnet).Contains(addr) && !slices.Contains(p.gateways(), addr)
}

// Preferred returns the address that a load balancer in subnet should get if it is free: the pinned one, or else the
// one that it had last, if that lies in the subnet. With neither, it returns the zero address.
func Preferred(pin, last string, subnet netip.Prefix) netip.Addr {
	if pinned, err := netip.ParseAddr(pin); err == nil {
		return pinned
	}
	if addr, err := netip.ParseAddr(last); err == nil && subnet.Contains(addr) {
		return addr
	}
	return netip.Addr{}
}

// Choose returns the highest assignable address that is neither excluded nor taken, and false if there is none.
//
// With spareTop, the top address (the highest that is assignable and not excluded) is chosen only if no other is free.
// An ingress load balancer leaves it to the API's in this way, whichever is created first.
func (p Pool) Choose(spareTop bool) (netip.Addr, bool) {
	hosts := Hosts(p.Subnet)
	blocked := slices.Concat(p.Excluded, slice.Map(p.gateways(), Single))
	top, ok := highestOutside(hosts, blocked)
	if !ok {
		return netip.Addr{}, false
	}

	blocked = append(blocked, slice.Map(p.Taken, Single)...)
	if spareTop {
		if addr, ok := highestOutside(Range{hosts.First, top.Prev()}, blocked); ok {
			return addr, true
		}
	}
	return highestOutside(hosts, blocked)
}

// gateways returns the addresses that Hetzner reserves. It reserves the first host of the network, but not the first
// host of each subnet.
func (p Pool) gateways() []netip.Addr {
	return []netip.Addr{Hosts(p.Network).First, publicGateway}
}

// highestOutside returns the highest address of within that no blocked range holds. It reorders blocked.
func highestOutside(within Range, blocked []Range) (netip.Addr, bool) {
	slices.SortFunc(blocked, func(a, b Range) int { return b.Last.Compare(a.Last) })
	candidate := within.Last
	for _, r := range blocked {
		if r.Contains(candidate) {
			candidate = r.First.Prev()
		}
	}
	if !within.Contains(candidate) {
		return netip.Addr{}, false
	}
	return candidate, true
}
