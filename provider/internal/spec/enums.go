package spec

// Role is what a load balancer does for its cluster.
type Role string

// The roles.
const (
	ControlPlane Role = "control-plane" // Serves the Kubernetes API from the control plane nodes.
	Ingress      Role = "ingress"       // Serves HTTP and HTTPS from the worker nodes.
	Combined     Role = "combined"      // Serves both. Each port uses the nodes that pass its health check.
)

// Distribution is a Kubernetes distribution whose control plane ports are known.
type Distribution string

// The distributions.
const (
	Kubeadm Distribution = "kubeadm" // Port 6443.
	K3s     Distribution = "k3s"     // Port 6443.
	Rke2    Distribution = "rke2"    // Ports 6443 and 9345. Both use the API's health check.
	K0s     Distribution = "k0s"     // Ports 6443, 8132 and 9443, and no wildcard in `certSans`.
	Talos   Distribution = "talos"   // Port 6443.
)

// Algorithm is a way to spread connections over targets.
type Algorithm string

// The algorithms.
const (
	RoundRobin       Algorithm = "round_robin"       // Each target in turn.
	LeastConnections Algorithm = "least_connections" // The target with the fewest open connections.
)

// Protocol is what a service or a health check speaks.
type Protocol string

// The protocols.
const (
	TCP   Protocol = "tcp"   // Plain TCP.
	HTTP  Protocol = "http"  // HTTP.
	HTTPS Protocol = "https" // HTTP over TLS.
)
