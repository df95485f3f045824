package traffic

import (
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"
)

// Zones answers a question for the A or AAAA records of a lower-case name that has no trailing dot.
// If there are none, ttl is how long that may be remembered.
type Zones func(name, recordType string) (addresses []netip.Addr, ttl time.Duration)

// resolver keeps each answer for its TTL. It remembers that a name was missing too, as real resolvers do (RFC 2308).
type resolver struct {
	zones Zones

	mu    sync.Mutex
	cache map[question]*cached
}

type question struct{ name, recordType string }

type cached struct {
	addresses []netip.Addr
	expires   time.Time
	uses      int
}

// resolve starts with another address each time, so that clients spread over all of them.
func (r *resolver) resolve(name, recordType string) []netip.Addr {
	q := question{strings.ToLower(strings.TrimSuffix(name, ".")), recordType}
	r.mu.Lock()
	defer r.mu.Unlock()
	answer := r.cache[q]
	if answer == nil || !time.Now().Before(answer.expires) {
		addresses, ttl := r.zones(q.name, q.recordType)
		answer = &cached{addresses: addresses, expires: time.Now().Add(ttl)}
		r.cache[q] = answer
	}
	if len(answer.addresses) == 0 {
		return nil
	}
	start := answer.uses % len(answer.addresses)
	answer.uses++
	return slices.Concat(answer.addresses[start:], answer.addresses[:start])
}

// ForgetNames empties the resolver's cache.
func (n *Network) ForgetNames() {
	n.names.mu.Lock()
	defer n.names.mu.Unlock()
	clear(n.names.cache)
}
