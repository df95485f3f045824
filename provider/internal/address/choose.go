// Package address chooses a load balancer's private address. It is pure, and its cost grows with
// the number of taken addresses and exclusions, never with the size of the subnet.
//
// The rule is part of the state format: a different answer would move real infrastructure.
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
	// Excluded addresses are avoided for good, so they lower the pool's top.
	Excluded []Range
	// Taken addresses belong to members and route gateways, which come and go.
	Taken []netip.Addr
}

// Assignable reports whether Hetzner would give addr to a member if nothing held it.
func (p Pool) Assignable(addr netip.Addr) bool {
	return Hosts(p.Subnet).Contains(addr) && !slices.Contains(p.gateways(), addr)
}

// Choose returns the highest assignable address that is neither excluded nor taken, and false if
// there is none. With spareTop, the pool's top address is the last resort instead of the first
// choice, which leaves it to a load balancer that comes later.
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

// gateways are reserved. Only the network has one: the first host of other subnets is assignable.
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
