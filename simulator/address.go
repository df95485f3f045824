package simulator

import (
	"encoding/binary"
	"net/netip"
)

var (
	// publicGateway is the next hop of every server's public interface, so no network may use it.
	publicGateway = netip.MustParseAddr("172.31.1.1")
	everywhere    = netip.MustParsePrefix("0.0.0.0/0")

	// Public addresses come from ranges reserved for benchmarks and documentation, which lead to nobody.
	publicIPv4Pool = netip.MustParsePrefix("198.18.0.0/15")
	publicIPv6Pool = netip.MustParsePrefix("2001:db8::/32")
)

func covers(outer, inner netip.Prefix) bool {
	return outer.Bits() <= inner.Bits() && outer.Contains(inner.Addr())
}

func isPrivateRange(r netip.Prefix) bool { return r.Addr().IsPrivate() && lastAddress(r).IsPrivate() }

// hostMask has a bit set for each bit that varies within an IPv4 range.
func hostMask(r netip.Prefix) uint32 { return ^uint32(0) >> r.Bits() }

// nthAddress counts from the start of an IPv4 range, and wraps round at its end.
func nthAddress(r netip.Prefix, n uint32) netip.Addr {
	bytes := r.Addr().As4()
	binary.BigEndian.PutUint32(bytes[:], binary.BigEndian.Uint32(bytes[:])|n&hostMask(r))
	return netip.AddrFrom4(bytes)
}

func lastAddress(r netip.Prefix) netip.Addr { return nthAddress(r, hostMask(r)) }

// publicRange derives a Primary IP's addresses from its ID: a /32 for ipv4, a /64 for ipv6.
func publicRange(version string, id int64) netip.Prefix {
	serial := uint32(id - idFloor)
	if version == ipv4 {
		return netip.PrefixFrom(nthAddress(publicIPv4Pool, serial), 32)
	}
	bytes := publicIPv6Pool.Addr().As16()
	binary.BigEndian.PutUint32(bytes[4:], serial)
	return netip.PrefixFrom(netip.AddrFrom16(bytes), 64)
}
