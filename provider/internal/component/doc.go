// Package component constructs the package's components. Start at constructOne in build.go. A ClusterLoadBalancer goes:
//
//	inputs → spec → plan → preflight → record → children → outputs
//
// No child is registered inside an Apply. Inputs are decoded into plain values that are marked as
// unknown or secret, and turned back into Pulumi inputs only at the edge, so a preview lists every
// child whatever it knows.
//
// The children's names start with the component's and are keyed by what they are. They are stored
// in users' state, so they never change:
//
//	<name>-record                  recorder.Resource
//	<name>-certificate-<digest>    hcloud.ManagedCertificate, by domains
//	<name>                         hcloud.LoadBalancer
//	<name>-lock                    guard.Resource
//	<name>-address                 privateaddress.Resource
//	<name>-network                 hcloud.LoadBalancerNetwork
//	<name>-service-<port>          hcloud.LoadBalancerService
//	<name>-selector-<digest>       hcloud.LoadBalancerTarget
//	<name>-server-<ID>             hcloud.LoadBalancerTarget
//	<name>-ip-<digest>             hcloud.LoadBalancerTarget
//	<name>-rdns-ipv4, -rdns-ipv6   hcloud.Rdns
//	<name>-drain                   dns.Withdrawal
//	<name>-name-<digest>           dns.Name, by hostname and zone
//	<name>-guard                   guard.Resource, with a longer name while it is protected
//	<name>-dns                     dns.Publisher
//	<name>-dns-a, -aaaa, -<digest> hcloud.ZoneRrset, only where an earlier format had one
//
// A pool has the names and the publisher as well, and:
//
//	<name>-<location>              ClusterLoadBalancer
//	<name>-identity                identity.Resource
//	<name>-<location>-drain        dns.Withdrawal
//
// A HealthGate has <name>-wait, a gate.Wait. A NodeTarget has:
//
//	<name>-member                  node.Resource
//	<name>                         hcloud.LoadBalancerTarget
//
// A NodeGroup has:
//
//	<name>-identity                identity.Resource
//	<name>-<node>                  hcloud.Server
//	<name>-<node>-place            group.Place
//	<name>-<node>-target-<digest>  hcloud.LoadBalancerTarget, only where it has taken one over
//	<name>-drain                   group.Drain
//
// Names are never secret, so text that may be appears only as a digest.
package component
