// Package component constructs the package's components. A ClusterLoadBalancer goes:
//
//	inputs → spec → record → preflight → children → outputs
//
// No child is registered inside an Apply. Inputs are decoded into plain values that are marked as
// unknown or secret, and turned back into Pulumi inputs only at the edge, so a preview lists every
// child whatever it knows.
//
// The children's names start with the component's and are keyed by what they are. They are stored
// in users' state, so they never change:
//
//	<name>-record                  record.Resource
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
//	<name>-dns-a, -dns-aaaa        hcloud.ZoneRrset
//	<name>-name-<digest>           dns.Name, by hostname and zone
//	<name>-dns                     dns.Publisher
//	<name>-guard                   guard.Resource
//
// A pool has the two from package dns as well, and:
//
//	<name>-identity                dns.Identity
//	<name>-<location>              ClusterLoadBalancer
//	<name>-<location>-drain        dns.Drain
//
// A HealthGate has <name>-wait, a health.Wait.
//
// Names are never secret, so text that may be appears only as a digest.
package component
