package spec

import (
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A Subnet is a parsed subnet ID.
type Subnet struct {
	NetworkID int64
	// Range is invalid if the user gave a network's ID by mistake. Preflight then refuses it and lists the network's
	// subnets.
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

// ID parses an ID that has already been validated. It returns zero for an empty or non-numeric one.
func ID(text string) int64 {
	id, _ := ParseID(text)
	return id
}

// FormatID writes a Hetzner ID the way Pulumi resources give it.
func FormatID(id int64) string { return strconv.FormatInt(id, 10) }

// deferSubnetChoice marks subnetId as unknown if only network is given, until [Spec.UseSubnet] sets it. It rejects
// inputs that give both.
func (s *Spec) deferSubnetChoice(report *input.Report) {
	const both = "%q is given beside %s. Keep subnetId to name the subnet yourself, or network to have one picked."
	switch {
	case !s.Network.Set:
	case !s.SubnetID.Set:
		s.SubnetID.Meta, s.SubnetID.Unknown = s.Network.Meta, true
	case s.Network.Known():
		report.Reject(&s.Network.Meta, both, s.Network.Value, s.SubnetID.Path)
	case s.SubnetID.Known():
		report.Reject(&s.SubnetID.Meta, both, s.SubnetID.Value, s.Network.Path)
	}
}

// UseSubnet sets the subnet that was picked for the network input, and checks the inputs that depend on it.
func (s *Spec) UseSubnet(subnet Subnet, report *input.Report) {
	s.SubnetID.Value, s.SubnetID.Unknown = subnet.String(), false
	if s.SubnetID.Secret {
		report.Conceal(s.SubnetID.Value)
	}
	s.checkInSubnet(subnet.Range, report)
}
