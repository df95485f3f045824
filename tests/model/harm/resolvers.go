package harm

import (
	"slices"
	"strings"
	"time"
)

// Resolvers follows what DNS has answered, through all the runs of a pool. Its rule is that an address which a resolver
// may still hold belongs to a load balancer that exists. The zero value has seen no record.
//
// The rule has these limits:
//   - It is not for a single ClusterLoadBalancer, whose replacement loses its addresses by design.
//   - Nothing waits for a name that is deleted or no longer declared, so a destroy does not wait. Its records must
//     still go before the load balancers.
//   - The TTL is the one that the record had when the address left it. Whoever lowers a TTL has to let the old one pass.
type Resolvers struct {
	sets map[Part]*answers
}

// answers is what one record set has said.
type answers struct {
	addresses []string
	ttl       time.Duration
	// heldUntil has the addresses that have left.
	heldUntil map[string]time.Time
}

// A PoolRun is one Pulumi command on a pool.
type PoolRun struct {
	Declared  Parts              // The record sets. Empty in a destroy.
	Addresses map[int64][]string // By load balancer.
	Sick      bool               // No target was healthy at any time.
	Writes    []Write
}

// Judge returns the harm that a run did. It must be given every run, in order.
func (r *Resolvers) Judge(run PoolRun) (found []Violation) {
	for i, w := range run.Writes {
		if rule := r.brokenBy(w, run); rule != "" {
			found = append(found, Violation{rule, i, w.Part})
		}
		if w.Part.Kind == Record && w.Outcome == Done {
			r.follow(w)
		}
	}
	return found
}

func (r *Resolvers) brokenBy(w Write, run PoolRun) Rule {
	switch {
	case w.Outcome == Refused:
		return ""
	case w.Part == whole && w.Effect == Removes:
		return r.brokenByLosing(run.Addresses[w.ID], w.Time, run.Declared)
	case run.Sick && r.addsLoadBalancer(w, run.Addresses):
		return PointedAtSick
	default:
		return ""
	}
}

func (r *Resolvers) brokenByLosing(addresses []string, at time.Time, declared Parts) (rule Rule) {
	for part, set := range r.sets {
		if overlap(set.addresses, addresses) {
			return StillPointedTo
		}
		if declared.Has(part) && slices.ContainsFunc(addresses, func(address string) bool { return at.Before(set.heldUntil[address]) }) {
			rule = StillHeld
		}
	}
	return rule
}

// addsLoadBalancer reports whether a write gives a name that has records a load balancer which none of them points to.
func (r *Resolvers) addsLoadBalancer(w Write, loadBalancers map[int64][]string) bool {
	var current []string
	for part, set := range r.sets {
		if part.Name() == w.Part.Name() {
			current = append(current, set.addresses...)
		}
	}
	for _, addresses := range loadBalancers {
		if len(current) > 0 && overlap(w.Addresses, addresses) && !overlap(current, addresses) {
			return true
		}
	}
	return false
}

// Assume takes note of a record set that no run made.
func (r *Resolvers) Assume(set Part, address string) {
	r.follow(Write{Part: set, Addresses: []string{address}})
}

// Forget takes note that a record set is gone.
func (r *Resolvers) Forget(set Part) { delete(r.sets, set) }

func (r *Resolvers) follow(w Write) {
	if w.Effect == Removes {
		r.Forget(w.Part)
		return
	}
	if r.sets == nil {
		r.sets = map[Part]*answers{}
	}
	if r.sets[w.Part] == nil {
		r.sets[w.Part] = &answers{heldUntil: map[string]time.Time{}}
	}
	set := r.sets[w.Part]
	if w.Addresses != nil {
		for _, address := range set.addresses {
			if until := w.Time.Add(set.ttl); !slices.Contains(w.Addresses, address) && until.After(set.heldUntil[address]) {
				set.heldUntil[address] = until
			}
		}
		set.addresses = w.Addresses
	}
	if w.TTL != 0 {
		set.ttl = w.TTL
	}
}

// Name returns the name of a record set within its zone.
func (p Part) Name() string {
	name, _, _ := strings.Cut(p.Key, "/")
	return name
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(address string) bool { return slices.Contains(b, address) })
}
