package cloud

import (
	"fmt"
	"net/netip"
	"slices"
	"sync"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
)

// Claims keep the components of one stack from wanting the same thing. The cloud cannot tell them:
// in a preview nothing has been made yet, and in an update they would find out by colliding.
type Claims struct {
	mu      sync.Mutex
	holders map[string]string
	pins    []addressClaim
	choices map[Round][]addressClaim
}

// A Round is a set of choices that must differ from each other.
type Round int

// The rounds.
const (
	// Counting is preflight finding out whether the subnet has room for all newcomers.
	Counting Round = iota
	// Attaching is each load balancer picking the address to ask for.
	Attaching
)

type addressClaim struct {
	claimant string
	network  int64
	addr     netip.Addr
}

// Exclusive claims thing for claimant. It returns the one that was first if that is someone else.
func (c *Claims) Exclusive(thing, claimant string) (rival string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if first, claimed := c.holders[thing]; claimed && first != claimant {
		return first
	}
	if c.holders == nil {
		c.holders = map[string]string{}
	}
	c.holders[thing] = claimant
	return ""
}

// Pin is [Claims.Exclusive] for an address, which choices avoid from then on.
func (c *Claims) Pin(network int64, addr netip.Addr, claimant string) (rival string) {
	rival = c.Exclusive(fmt.Sprint("address ", network, addr), claimant)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pins = append(c.pins, addressClaim{claimant, network, addr})
	return rival
}

// Chosen reports whether a load balancer has set out to attach at addr without having pinned it.
func (c *Claims) Chosen(network int64, addr netip.Addr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.choices[Attaching], func(claim addressClaim) bool { return claim.network == network && claim.addr == addr })
}

// Choose is [address.Pool.Choose] among the addresses that no other claimant has pinned, or chosen
// in the same round. It replaces claimant's earlier choice.
func (c *Claims) Choose(round Round, claimant string, network int64, pool address.Pool, spareTop bool) (netip.Addr, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	others := slices.DeleteFunc(c.choices[round], func(claim addressClaim) bool { return claim.claimant == claimant })
	pool.Taken = slices.Clone(pool.Taken)
	for _, claim := range slices.Concat(c.pins, others) {
		if claim.network == network {
			pool.Taken = append(pool.Taken, claim.addr)
		}
	}

	addr, ok := pool.Choose(spareTop)
	if ok {
		others = append(others, addressClaim{claimant, network, addr})
	}
	if c.choices == nil {
		c.choices = map[Round][]addressClaim{}
	}
	c.choices[round] = others
	return addr, ok
}

// DropAttached drops the counting of those who have their address by now, so that none counts twice.
func (c *Claims) DropAttached(attached func(claimant string) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if counted, ok := c.choices[Counting]; ok {
		c.choices[Counting] = slices.DeleteFunc(counted, func(claim addressClaim) bool { return attached(claim.claimant) })
	}
}
