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

// A Handover is where a component that drops a DNS name meets one that takes it, whichever comes first.
type Handover struct {
	mu      sync.Mutex
	taken   bool
	release func() error
}

// Handover returns the one for a name.
func (c *Claims) Handover(hostname string) *Handover {
	handover, _ := c.holders.LoadOrStore("handover "+hostname, &Handover{})
	return handover.(*Handover)
}

// Offer has release called if the name is taken in this run.
func (h *Handover) Offer(release func() error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.release = release; h.taken {
		return release()
	}
	return nil
}

// Take returns once the name has been released, if it has been offered.
func (h *Handover) Take() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.taken = true; h.release != nil {
		return h.release()
	}
	return nil
}
