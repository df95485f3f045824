// Package loopback keeps the simulator on this machine: it listens on and dials nothing else.
package loopback

import (
	"errors"
	"net"
	"net/netip"
)

// Parse reads a loopback address with a port. It takes localhost for 127.0.0.1, and looks up no name.
func Parse(text string) (address netip.AddrPort, ok bool) {
	if host, port, err := net.SplitHostPort(text); err == nil && host == "localhost" {
		text = net.JoinHostPort("127.0.0.1", port)
	}
	address, err := netip.ParseAddrPort(text)
	return address, err == nil && address.Addr().IsLoopback()
}

// Pair returns the two ends of a new TCP connection. Unlike [net.Pipe] it buffers, and each end can stop writing alone.
func Pair() (near, far *net.TCPConn, err error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = listener.Close() }()
	if near, err = net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr)); err != nil {
		return nil, nil, err
	}
	for {
		if far, err = listener.AcceptTCP(); err != nil {
			return nil, nil, errors.Join(err, near.Close())
		}
		if far.RemoteAddr().String() == near.LocalAddr().String() {
			return near, far, nil
		}
		_ = far.Close() // Another program was looking for the port's last owner.
	}
}
