package traffic

import (
	"crypto/tls"
	"net/netip"
	"slices"
	"time"
)

// Topology is the part of a project that traffic depends on, at one moment. Nothing in it is ever changed.
type Topology struct {
	Balancers map[int64]Balancer
	Servers   map[int64]Server // Those that have backends.
}

// Balancer is a load balancer.
type Balancer struct {
	Name             string
	Addresses        []netip.Addr // Those that it answers on.
	LeastConnections bool
	Services         map[uint16]Service // By listen port.
	Targets          []Target           // Only servers that have backends, each once for each way to it.
}

// Target is a load balancer's way to a server: between their public addresses, or between their private ones.
type Target struct {
	Server   int64
	From, To netip.Addr
}

// Service is a port that a load balancer forwards.
type Service struct {
	DestinationPort uint16
	ProxyProtocol   bool
	HTTP            *HTTP // Nil for TCP.
	Check           Check
}

// HTTP is what a service needs to forward requests instead of bytes.
type HTTP struct {
	Certificates   []tls.Certificate // With any, TLS ends at the load balancer.
	Redirect       bool              // From port 80.
	StickyCookie   string            // Empty without sticky sessions.
	CookieLifetime time.Duration
	IdleTimeout    time.Duration
}

// Check is a service's health check.
type Check struct {
	Port              uint16
	Interval, Timeout time.Duration
	Retries           int
	HTTP              *HTTPCheck // Nil if a connection is enough.
}

// HTTPCheck is a request and the answer that it must get.
type HTTPCheck struct {
	TLS          bool
	Domain, Path string
	StatusCodes  []string // Patterns such as "2??".
	Response     string   // Must be part of the body.
}

// Server is a server that has backends.
type Server struct {
	Name      string
	Running   bool
	BootedAt  time.Time // Its backends answer from then on.
	Addresses []netip.Addr
	Admits    func(from netip.Addr, port uint16) bool // What its firewalls let in.
	// Backends holds a loopback address for each open port, or the zero value for the built-in backend.
	Backends map[uint16]netip.AddrPort
}

// connects reports whether the two ends of a target's way are there. It need not be a target any more.
func (t Topology) connects(balancer int64, way Target) bool {
	server := t.Servers[way.Server]
	return server.Running && slices.Contains(server.Addresses, way.To) &&
		slices.Contains(t.Balancers[balancer].Addresses, way.From)
}
