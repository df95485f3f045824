package traffic

import (
	"fmt"
	"net/netip"
	"slices"
	"syscall"
)

const (
	httpPort  = 80
	httpsPort = 443
)

type protocol int

const (
	protocolTCP protocol = iota
	protocolHTTP
	protocolHTTPS
	protocolRedirect
)

// listener is an address and port on which a load balancer accepts connections.
type listener struct {
	balancer    int64
	address     netip.AddrPort
	servicePort uint16 // Differs from the address's port for a redirect.
	protocol    protocol
}

// listenerAt finds who accepts a connection. If nobody does, the error is [syscall.ECONNREFUSED].
func (t Topology) listenerAt(address netip.AddrPort) (listener, error) {
	var owners []string
	var owner int64
	for id, b := range t.Balancers {
		if slices.Contains(b.Addresses, address.Addr()) {
			owner, owners = id, append(owners, b.Name)
		}
	}
	switch l, listens := t.listenerOf(owner, address); {
	case len(owners) == 0:
		return l, fmt.Errorf("%w: no load balancer of the simulated project answers on %s", syscall.ECONNREFUSED, address.Addr())
	case len(owners) > 1:
		slices.Sort(owners)
		return l, fmt.Errorf("load balancers %q have %s in different networks: use a public address", owners, address.Addr())
	case !listens:
		return l, fmt.Errorf("%w: load balancer %q has no service on port %d", syscall.ECONNREFUSED, owners[0], address.Port())
	default:
		return l, nil
	}
}

func (t Topology) listenerOf(balancer int64, address netip.AddrPort) (listener, bool) {
	b := t.Balancers[balancer]
	if !slices.Contains(b.Addresses, address.Addr()) {
		return listener{}, false
	}
	for port, s := range b.Services {
		switch {
		case port == address.Port():
			return listener{balancer, address, port, s.protocol()}, true
		case address.Port() == httpPort && s.HTTP != nil && s.HTTP.Redirect:
			return listener{balancer, address, port, protocolRedirect}, true
		}
	}
	return listener{}, false
}

// isIn reports whether the listener is still there, and speaks the same protocol.
func (l listener) isIn(t Topology) bool {
	now, _ := t.listenerOf(l.balancer, l.address)
	return now == l
}

func (s Service) protocol() protocol {
	switch {
	case s.HTTP == nil:
		return protocolTCP
	case len(s.HTTP.Certificates) == 0:
		return protocolHTTP
	default:
		return protocolHTTPS
	}
}
