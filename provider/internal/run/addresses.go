package run

import (
	"net/netip"
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
)

// AddressClaims keep the load balancers of one stack from pinning or choosing the same private address.
type AddressClaims struct {
	pins Claims[addressInNetwork]

	mu           sync.Mutex
	reservations []reservation
}

type addressInNetwork struct {
	network int64
	addr    netip.Addr
}

// A Round is a stage of the run in which addresses are chosen. No two choices in one round get the same address.
type Round int

// The rounds.
const (
	// Counting is the dry run in which preflight finds out whether the subnet has room for every load balancer that
	// needs a new address.
	Counting Round = iota
	// Attaching is the real choice, in which each load balancer picks the address that it asks Hetzner for.
	Attaching
	// pinning marks the addresses that are given as privateIp. Every other round avoids them.
	pinning
)

// A reservation sets an address aside for one load balancer during this run. Hetzner knows nothing of it.
type reservation struct {
	round   Round
	holder  string
	network int64
	addr    netip.Addr
}

// Pin reserves a component's privateIp, so that later choices avoid it. It returns false if another component has
// pinned the same address.
func (c *AddressClaims) Pin(network int64, addr netip.Addr, component resource.URN) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reservations = append(c.reservations, reservation{pinning, string(component), network, addr})
	return c.pins.Claim(addressInNetwork{network, addr}, component)
}

// Chosen reports whether a load balancer without a pin has already picked addr to attach at.
func (c *AddressClaims) Chosen(network int64, addr netip.Addr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.reservations, func(a reservation) bool {
		return a.round == Attaching && a.network == network && a.addr == addr
	})
}

// Choose picks an address with [address.Pool.Choose], and reserves it for holder in place of holder's earlier choice in
// the round. It avoids the addresses that are pinned, or that others have chosen in the same round.
func (c *AddressClaims) Choose(
	round Round, holder string, network int64, pool address.Pool, spareTop bool,
) (netip.Addr, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reservations = slices.DeleteFunc(c.reservations, func(a reservation) bool {
		return a.round == round && a.holder == holder
	})
	pool.Taken = slices.Clone(pool.Taken)
	for _, reserved := range c.reservations {
		if reserved.network == network && (reserved.round == round || reserved.round == pinning) {
			pool.Taken = append(pool.Taken, reserved.addr)
		}
	}

	addr, ok := pool.Choose(spareTop)
	if ok {
		c.reservations = append(c.reservations, reservation{round, holder, network, addr})
	}
	return addr, ok
}

// DropAttached releases the [Counting] reservations of load balancers that have been attached since. Hetzner now lists
// their addresses as taken, so each would otherwise use up two.
func (c *AddressClaims) DropAttached(attached func(holder string) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reservations = slices.DeleteFunc(c.reservations, func(a reservation) bool {
		return a.round == Counting && attached(a.holder)
	})
}
