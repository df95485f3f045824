package traffic

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
)

// Network runs the load balancers of one project. It is safe for concurrent use.
type Network struct {
	probing  Probing
	names    resolver
	lastPort atomic.Uint32 // Of the clients that have no port of their own.
	probes   sync.WaitGroup

	mu       sync.Mutex
	closed   bool
	topology Topology
	members  map[memberKey]*member
	turns    uint64 // Counts the choices of a member.
	conns    map[*conn]struct{}
}

// New returns a Network without load balancers.
func New(zones Zones, probing Probing) *Network {
	return &Network{
		probing: probing,
		names:   resolver{zones: zones, cache: map[question]*cached{}},
		members: map[memberKey]*member{},
		conns:   map[*conn]struct{}{},
	}
}

// Update makes the Network follow a new topology. It does not wait for anything.
func (n *Network) Update(t Topology) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if !n.closed {
		n.follow(t)
	}
}

// Close ends every probe and connection for good.
func (n *Network) Close() {
	n.mu.Lock()
	n.closed = true
	n.follow(Topology{})
	n.mu.Unlock()
	n.probes.Wait()
}

func (n *Network) follow(t Topology) {
	n.topology = t
	wanted := t.memberKeys()
	for key, m := range n.members {
		if !wanted[key] {
			m.stopProbing()
			delete(n.members, key)
		}
	}
	for key := range wanted {
		if n.members[key] == nil {
			ctx, stop := context.WithCancel(context.Background())
			m := &member{memberKey: key, health: n.initialHealth(), stopProbing: stop}
			n.members[key] = m
			n.probes.Go(func() { n.keepProbing(ctx, m) })
		}
	}
	for c := range n.conns {
		if !c.lasts(t) {
			n.cut(c)
		}
	}
}

func (n *Network) current() Topology {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.topology
}

// conn is a real connection that stands for a simulated one, and is cut when that cannot last.
type conn struct {
	*net.TCPConn
	network *Network
	link
	ended chan struct{}
}

// link is the simulated side of a conn.
type link struct {
	local, remote net.Addr
	lasts         func(Topology) bool
	member        *member // The one whose load it counts towards, if any.
}

// open registers a connection. If the topology changed while it was being made, it may be cut at once.
func (n *Network) open(socket *net.TCPConn, l link) *conn {
	c := &conn{TCPConn: socket, network: n, link: l, ended: make(chan struct{})}
	n.mu.Lock()
	defer n.mu.Unlock()
	n.conns[c] = struct{}{}
	if !c.lasts(n.topology) {
		n.cut(c)
	}
	return c
}

// cut needs the lock.
func (n *Network) cut(c *conn) {
	if _, open := n.conns[c]; !open {
		return
	}
	delete(n.conns, c)
	if c.member != nil {
		c.member.load--
	}
	_ = c.TCPConn.Close() // Nothing is left to do about a socket that will not close.
	close(c.ended)
}

func (c *conn) LocalAddr() net.Addr  { return c.local }
func (c *conn) RemoteAddr() net.Addr { return c.remote }

func (c *conn) Close() error {
	c.network.mu.Lock()
	defer c.network.mu.Unlock()
	c.network.cut(c)
	return nil
}
