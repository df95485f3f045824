package simulator

import (
	"fmt"
	"math"
	"net/netip"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/loopback"
)

// Backend says what answers on a port of the servers that match a label selector, for [Cloud.AddBackend].
type Backend struct {
	Selector string `json:"selector"`
	Port     int    `json:"port"`
	// Address is a loopback address with a port. Without it, a built-in backend answers HTTP with the server's name.
	Address string `json:"address"`
}

// AddBackend opens a port on the servers that match, now or later. It wins over earlier backends for that port.
// A server that has backends gets its health from real probes, and no longer from [Cloud.SetHealth].
//
// Backends belong to this machine and not to the project: [Cloud.Snapshot] leaves them out, and [Cloud.Restore] keeps them.
func (c *Cloud) AddBackend(b Backend) {
	c.edit("AddBackend", func(*project) error { return c.addBackend(b) })
}

// backend is a checked [Backend].
type backend struct {
	servers selector
	port    uint16
	address netip.AddrPort // The zero value for the built-in one.
}

func (c *Cloud) addBackend(b Backend) error {
	servers, selectorErr := parseSelector(b.Selector)
	address, isLoopback := loopback.Parse(b.Address)
	switch {
	case selectorErr != nil || b.Selector == "":
		return fieldError{"selector", fmt.Sprintf("%q is not a label selector. Give one such as role=worker", b.Selector)}
	case b.Port < 1 || b.Port > math.MaxUint16:
		return fieldError{"port", fmt.Sprintf("%d is not a port. Give the servers' port, between 1 and 65535", b.Port)}
	case b.Address != "" && (!isLoopback || address.Port() == 0):
		return fieldError{"address", fmt.Sprintf("%q is not a loopback address with a port, and the simulator dials nothing else. "+
			"Give one such as 127.0.0.1:8080, or leave it out for the built-in backend", b.Address)}
	}
	c.backends = append(c.backends, backend{servers, uint16(b.Port), address})
	return nil
}

// backendsOf returns a server's backends by port.
func (c *Cloud) backendsOf(s *server) map[uint16]netip.AddrPort {
	ports := map[uint16]netip.AddrPort{}
	for _, b := range c.backends {
		if b.servers.matches(s.Labels) {
			ports[b.port] = b.address
		}
	}
	return ports
}
