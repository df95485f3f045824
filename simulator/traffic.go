package simulator

import (
	"context"
	"net"
	"net/http"
)

// DialContext connects to a load balancer by one of its addresses, or by a name in one of the project's zones.
// It fits [http.Transport.DialContext]. Nothing outside the project is ever dialed or looked up.
//
// The error is [syscall.ECONNREFUSED] if no load balancer listens there, and a [*net.DNSError] for an unknown name.
// A TCP service without a healthy target fails the dial too, with another error.
func (c *Cloud) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return c.traffic.DialContext(ctx, network, address)
}

// Proxy returns an HTTP proxy, for CONNECT and plain requests, that reaches what [Cloud.DialContext] does.
// Serve it on loopback: it asks for no token.
func (c *Cloud) Proxy() http.Handler { return c.traffic }

// ForgetNames makes the next connection to each name read its records again, as if its TTL had passed.
func (c *Cloud) ForgetNames() { c.traffic.ForgetNames() }
