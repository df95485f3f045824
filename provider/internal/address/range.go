package address

import (
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

// A Range is the IPv4 addresses from First to Last, both included.
type Range struct{ First, Last netip.Addr }

// Single returns the range that holds only addr.
func Single(addr netip.Addr) Range { return Range{addr, addr} }

// Whole returns the range that an IPv4 prefix covers.
func Whole(prefix netip.Prefix) Range {
	first := prefix.Masked().Addr()
	last := first.As4()
	hostBits := ^uint32(0) >> prefix.Bits()
	binary.BigEndian.PutUint32(last[:], binary.BigEndian.Uint32(last[:])|hostBits)
	return Range{first, netip.AddrFrom4(last)}
}

// Hosts returns a subnet without its network and broadcast addresses.
// It is empty for subnets narrower than /30, which Hetzner does not have.
func Hosts(subnet netip.Prefix) Range {
	whole := Whole(subnet)
	return Range{whole.First.Next(), whole.Last.Prev()}
}

// Contains reports whether addr lies in r.
func (r Range) Contains(addr netip.Addr) bool {
	return r.First.Compare(addr) <= 0 && addr.Compare(r.Last) <= 0
}

// Overlaps reports whether r and other share an address.
func (r Range) Overlaps(other Range) bool {
	return r.Contains(other.First) || other.Contains(r.First)
}

// String returns a form that [ParseRange] reads.
func (r Range) String() string {
	if r.First == r.Last {
		return r.First.String()
	}
	return r.First.String() + "-" + r.Last.String()
}

var errNotARange = errors.New("is not an IPv4 address, CIDR or range")

// ParseRange reads an IPv4 address, a CIDR, or two addresses joined by a hyphen in either order.
// Its errors are written to follow the quoted text, as in `"x" is not an IPv4 address, CIDR or range`.
func ParseRange(text string) (Range, error) {
	text = strings.Join(strings.Fields(text), "")
	if prefix, err := netip.ParsePrefix(text); err == nil && prefix.Addr().Is4() {
		if prefix != prefix.Masked() {
			return Range{}, fmt.Errorf("has host bits set, so it could mean the address %s or all of %s",
				prefix.Addr(), prefix.Masked())
		}
		return Whole(prefix), nil
	}

	from, to, isRange := strings.Cut(text, "-")
	if !isRange {
		to = from
	}
	first, firstErr := netip.ParseAddr(from)
	last, lastErr := netip.ParseAddr(to)
	if firstErr != nil || lastErr != nil || !first.Is4() || !last.Is4() {
		return Range{}, errNotARange
	}
	if last.Less(first) {
		first, last = last, first
	}
	return Range{first, last}, nil
}
