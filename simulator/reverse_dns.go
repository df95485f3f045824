package simulator

import (
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// pointerRequest is the body of change_dns_ptr. A null pointer restores the default.
type pointerRequest struct {
	IP      string  `json:"ip"`
	Pointer *string `json:"dns_ptr"`
}

// address is the zero Addr, which no range contains, if the request's is malformed.
func (in pointerRequest) address() netip.Addr {
	address, _ := netip.ParseAddr(in.IP)
	return address
}

// pointer is the reverse DNS name of an address. IPv4 has a default, and IPv6 none.
func (ip *publicAddress) pointer(address netip.Addr) string {
	if name, set := ip.Pointers[address]; set || address.Is6() {
		return name
	}
	return "static." + strings.ReplaceAll(address.String(), ".", "-") + ".simulator.invalid"
}

func (ip *publicAddress) renderPointers() []schema.PrimaryIPDNSPTR {
	addresses := []netip.Addr{ip.host()}
	if ip.version() == ipv6 {
		addresses = slices.SortedFunc(maps.Keys(ip.Pointers), netip.Addr.Compare)
	}
	return mapped(addresses, func(address netip.Addr) schema.PrimaryIPDNSPTR {
		return schema.PrimaryIPDNSPTR{IP: address.String(), DNSPtr: ip.pointer(address)}
	})
}

// changePointer sets the reverse DNS name of an address within one of the owner's ranges.
func (c *call) changePointer(owner reference, in pointerRequest, owned ...*publicAddress) (reply, error) {
	address := in.address()
	ip, found := first(owned, func(ip *publicAddress) bool { return ip.Range.Contains(address) })
	if !found {
		return reply{}, invalid("ip", "%q is not a public address of this %s", in.IP, owner.Type)
	}
	if in.Pointer == nil {
		return c.act("change_dns_ptr", func() { delete(ip.Pointers, address) }, owner)
	}
	if !isDomainName(*in.Pointer) {
		return reply{}, invalid("dns_ptr", "%q is not a fully qualified name without a trailing dot", *in.Pointer)
	}
	return c.act("change_dns_ptr", func() {
		if ip.Pointers == nil {
			ip.Pointers = map[netip.Addr]string{}
		}
		ip.Pointers[address] = *in.Pointer
	}, owner)
}
