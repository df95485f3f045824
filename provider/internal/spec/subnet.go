package spec

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"
)

// A Subnet is a parsed subnet ID.
type Subnet struct {
	NetworkID int64
	// Range is invalid if a network's ID was given instead, which preflight answers with its subnets.
	Range netip.Prefix
}

// ParseSubnet reads `<network>-<cidr>`, or a network's ID alone.
func ParseSubnet(id string) (Subnet, bool) {
	network, cidr, hasRange := strings.Cut(strings.Join(strings.Fields(id), ""), "-")
	networkID, ok := ParseID(network)
	if !ok || !hasRange {
		return Subnet{NetworkID: networkID}, ok
	}
	prefix, err := netip.ParsePrefix(cidr)
	return Subnet{networkID, prefix.Masked()}, err == nil && prefix.Addr().Is4()
}

func (s Subnet) String() string {
	if !s.Range.IsValid() {
		return FormatID(s.NetworkID)
	}
	return fmt.Sprintf("%d-%s", s.NetworkID, s.Range)
}

// ParseID reads a Hetzner ID, which lies between 1 and 2^53-1.
func ParseID(text string) (int64, bool) {
	id, err := strconv.ParseInt(text, 10, 54)
	return id, err == nil && id > 0
}

// ID returns the number in an ID that is known to be clean, and zero for anything else.
func ID(text string) int64 {
	id, _ := ParseID(text)
	return id
}

// FormatID writes a Hetzner ID the way Pulumi resources give it.
func FormatID(id int64) string { return strconv.FormatInt(id, 10) }
