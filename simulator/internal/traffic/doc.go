// Package traffic carries connections through simulated load balancers.
//
// It knows nothing of Hetzner's API. After each change the simulator hands the
// [Network] a new [Topology]; the Network then starts and stops probes, and cuts
// the connections that have lost their way.
//
//	client -> Proxy -> Dial -> resolver -> listener -> member -> backend
//
// A listener is an address and port of a load balancer. A member is one target
// of one service, with its health. A backend is what answers on a server's port.
//
// Simulated addresses are only keys. The one place that opens a connection to
// another program is backend.go, and it dials nothing but a backend's address.
package traffic
