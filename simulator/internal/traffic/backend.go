package traffic

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/pires/go-proxyproto"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/loopback"
)

// errSilent stands for a connection that would time out. The simulator spares its caller the wait.
var errSilent = errors.New("no answer")

// forward connects a client to the member that was chosen for it.
func (n *Network) forward(ctx context.Context, l listener, client netip.AddrPort, m *member) (*conn, error) {
	t := n.current()
	service := t.Balancers[l.balancer].Services[l.servicePort]
	socket, err := t.dialBackend(ctx, m.Target, service.DestinationPort, proxyHeader(service, client, l.address))
	if err != nil {
		n.release(m)
		return nil, fmt.Errorf("server %q, port %d: %w", t.Servers[m.Server].Name, service.DestinationPort, err)
	}
	return n.open(socket, link{
		local: net.TCPAddrFromAddrPort(client), remote: net.TCPAddrFromAddrPort(l.address), member: m,
		lasts: func(t Topology) bool { return l.isIn(t) && t.connects(l.balancer, m.Target) },
	}), nil
}

// proxyHeader is nil unless the service speaks the PROXY protocol.
func proxyHeader(service Service, from, to netip.AddrPort) *proxyproto.Header {
	if !service.ProxyProtocol {
		return nil
	}
	return proxyproto.HeaderProxyFromAddrs(2, net.TCPAddrFromAddrPort(from), net.TCPAddrFromAddrPort(to))
}

// dialBackend connects to what answers on a port of the target, and sends the header, if any.
func (t Topology) dialBackend(ctx context.Context, target Target, port uint16, header *proxyproto.Header) (*net.TCPConn, error) {
	socket, err := t.Servers[target.Server].dial(ctx, target.From, port)
	if err != nil || header == nil {
		return socket, err
	}
	if _, err := header.WriteTo(socket); err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	return socket, nil
}

func (s Server) dial(ctx context.Context, from netip.Addr, port uint16) (*net.TCPConn, error) {
	address, open := s.Backends[port]
	switch {
	case !s.Running:
		return nil, fmt.Errorf("%w: the server is off", errSilent)
	case time.Now().Before(s.BootedAt):
		return nil, fmt.Errorf("%w: the server is booting", errSilent)
	case !s.Admits(from, port):
		return nil, fmt.Errorf("%w: no rule of the server's firewalls admits %s", errSilent, from)
	case !open:
		return nil, errors.New("no backend has this port")
	case address.IsValid():
		return new(net.Dialer).DialTCP(ctx, "tcp", netip.AddrPort{}, address)
	}
	near, far, err := loopback.Pair()
	if err == nil {
		go serveName(far, s.Name)
	}
	return near, err
}
