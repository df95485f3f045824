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
	// holders has the first claimant of each thing.
	holders sync.Map

	mu        sync.Mutex
	addresses []addressClaim
}

// A Round is a set of choices that must differ from each other.
type Round int

// The rounds.
const (
	// Counting is preflight finding out whether the subnet has room for all newcomers.
	Counting Round = iota
	// Attaching is each load balancer picking the address to ask for.
	Attaching
	// pinning is no choice: every round avoids its addresses.
	pinning
)

type addressClaim struct {
	round    Round
	claimant string
	network  int64
	addr     netip.Addr
}

// Exclusive claims thing for claimant, and reports whether nobody else was first.
func (c *Claims) Exclusive(thing, claimant string) bool {
	first, _ := c.holders.LoadOrStore(thing, claimant)
	return first == claimant
}

// Join adds claimant to those who want some of thing, and returns how many they are.
func (c *Claims) Join(thing, claimant string) int {
	place := 1
	for !c.Exclusive(fmt.Sprint(thing, " ", place), claimant) {
		place++
	}
	return place
}

// Holder returns who has claimed thing, or nothing.
func (c *Claims) Holder(thing string) string {
	first, _ := c.holders.Load(thing)
	claimant, _ := first.(string)
	return claimant
}

// Pin is [Claims.Exclusive] for an address, which choices avoid from then on.
func (c *Claims) Pin(network int64, addr netip.Addr, claimant string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addresses = append(c.addresses, addressClaim{pinning, claimant, network, addr})
	return c.Exclusive(fmt.Sprint("address ", network, addr), claimant)
}

// Chosen reports whether a load balancer has set out to attach at addr without having pinned it.
func (c *Claims) Chosen(network int64, addr netip.Addr) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.ContainsFunc(c.addresses, func(a addressClaim) bool { return a.round == Attaching && a.network == network && a.addr == addr })
}

// Choose is [address.Pool.Choose] among the addresses that no other claimant has pinned, or chosen
// in the same round. It replaces claimant's earlier choice.
func (c *Claims) Choose(round Round, claimant string, network int64, pool address.Pool, spareTop bool) (netip.Addr, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addresses = slices.DeleteFunc(c.addresses, func(a addressClaim) bool { return a.round == round && a.claimant == claimant })
	pool.Taken = slices.Clone(pool.Taken)
	for _, claim := range c.addresses {
		if claim.network == network && (claim.round == round || claim.round == pinning) {
			pool.Taken = append(pool.Taken, claim.addr)
		}
	}

	addr, ok := pool.Choose(spareTop)
	if ok {
		c.addresses = append(c.addresses, addressClaim{round, claimant, network, addr})
	}
	return addr, ok
}

// DropAttached drops the counting of those who have their address by now, so that none counts twice.
func (c *Claims) DropAttached(attached func(claimant string) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.addresses = slices.DeleteFunc(c.addresses, func(a addressClaim) bool { return a.round == Counting && attached(a.claimant) })
}
