package traffic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
)

const firstClientPort = 49152

// DialContext connects to a load balancer by its simulated address, or by a name in a simulated zone.
func (n *Network) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	c, err := n.dial(ctx, network, address, n.clientPort())
	if err != nil {
		return nil, err
	}
	return c, nil
}

// clientPort makes up the source port of a connection that starts inside the simulator.
func (n *Network) clientPort() uint16 { return firstClientPort | uint16(n.lastPort.Add(1)) }

func (n *Network) dial(ctx context.Context, network, address string, clientPort uint16) (c *conn, err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("dial %s: %w", address, err)
		}
	}()
	destinations, err := n.destinations(network, address)
	if err != nil {
		return nil, err
	}
	l, err := n.current().firstListener(destinations)
	if err != nil {
		return nil, err
	}

	client := netip.AddrPortFrom(netip.IPv6Loopback(), clientPort)
	if l.address.Addr().Is4() {
		client = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), clientPort)
	}
	if l.protocol != protocolTCP {
		return n.acceptHTTP(l, client)
	}
	// A TCP service only passes bytes on, so the client can have the connection to the backend itself.
	m, err := n.choose(l, "")
	if err != nil {
		return nil, err
	}
	return n.forward(ctx, l, client, m)
}

// firstListener tries the next address of a name if one refuses, as curl and Go do.
// A load balancer that accepts and has no healthy target is not passed over.
func (t Topology) firstListener(destinations []netip.AddrPort) (listener, error) {
	var firstErr error
	for _, destination := range destinations {
		l, err := t.listenerAt(destination)
		if err == nil {
			return l, nil
		}
		firstErr = cmp.Or(firstErr, err)
	}
	return listener{}, firstErr
}

// destinations returns at least one, or an error.
func (n *Network) destinations(network, address string) ([]netip.AddrPort, error) {
	recordTypes, known := map[string][]string{"tcp": {"A", "AAAA"}, "tcp4": {"A"}, "tcp6": {"AAAA"}}[network]
	if !known {
		return nil, fmt.Errorf("load balancers carry tcp, not %s", network)
	}
	host, portText, splitErr := net.SplitHostPort(address)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || portErr != nil {
		return nil, errors.New("give a host and a port, such as api.example.com:6443")
	}
	if ip, err := netip.ParseAddr(host); err == nil {
		return []netip.AddrPort{netip.AddrPortFrom(ip.Unmap(), uint16(port))}, nil
	}

	var destinations []netip.AddrPort
	for _, recordType := range recordTypes {
		for _, ip := range n.names.resolve(host, recordType) {
			destinations = append(destinations, netip.AddrPortFrom(ip, uint16(port)))
		}
	}
	if len(destinations) == 0 {
		return nil, &net.DNSError{Name: host, Err: "no simulated zone has an address for this name", IsNotFound: true}
	}
	return destinations, nil
}
