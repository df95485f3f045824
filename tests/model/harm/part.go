package harm

import (
	"fmt"
	"net/netip"
	"strings"
)

// A Part is something that a run can make or remove.
type Part struct {
	Kind Kind
	Key  string // It tells apart those of one kind.
}

// Kind is a sort of [Part].
type Kind string

// The kinds, each with its key and what [Parts] holds for it.
const (
	LoadBalancer Kind = "load balancer" // No key; the location.
	Attachment   Kind = "attachment"    // No key; the address if live, the range of those allowed if declared.
	Service      Kind = "service"       // The listen port; the protocol.
	Target       Kind = "target"        // The selector, server ID or address; Private or Public.
	Record       Kind = "record"        // Such as "api/A"; Current or Stale.
	Pointer      Kind = "pointer"       // The address that has reverse DNS; nothing.
	Certificate  Kind = "certificate"   // The ID; nothing.
)

// How a target is reached, and whether a record points at the load balancer.
const (
	Private = "private"
	Public  = "public"

	Current = "current"
	Stale   = "stale"
)

// Of returns the part of this kind that has the key.
func (k Kind) Of(key any) Part { return Part{k, fmt.Sprint(key)} }

func (p Part) String() string { return strings.TrimSpace(string(p.Kind) + " " + p.Key) }

// Parts holds, for each part, the one property that cannot change unless the part is removed and made again.
// A declaration may leave it empty to accept any.
type Parts map[Part]string

// Has reports whether the part is among these.
func (ps Parts) Has(p Part) bool {
	_, has := ps[p]
	return has
}

// accepts reports whether a declaration is met by the part as it is live.
func (ps Parts) accepts(p Part, live string) bool {
	switch want, declared := ps[p]; {
	case want == "":
		return declared
	case p.Kind == Attachment:
		return netip.MustParsePrefix(want).Contains(netip.MustParseAddr(live))
	default:
		return want == live
	}
}

func compareParts(a, b Part) int { return strings.Compare(a.String(), b.String()) }
