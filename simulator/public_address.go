package simulator

import "net/netip"

const (
	ipv4 = "ipv4"
	ipv6 = "ipv6"
)

// publicAddress is what Primary IPs and Floating IPs have in common.
type publicAddress struct {
	Range    netip.Prefix          `json:"ip"` // A /32 or a /64.
	Pointers map[netip.Addr]string `json:"dns_ptr,omitempty"`
}

func (ip *publicAddress) version() string {
	if ip.Range.Addr().Is4() {
		return ipv4
	}
	return ipv6
}

// host is the address that a load balancer answers on.
func (ip *publicAddress) host() netip.Addr {
	if ip.version() == ipv4 {
		return ip.Range.Addr()
	}
	return ip.Range.Addr().Next()
}

// String is the API's form: an IPv4 address or an IPv6 range.
func (ip *publicAddress) String() string {
	if ip.version() == ipv4 {
		return ip.Range.Addr().String()
	}
	return ip.Range.String()
}
