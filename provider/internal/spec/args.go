package spec

import "github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"

// The type and field comments in this file, enums.go, outputs.go, gate.go, node.go and pool.go are user documentation:
// `make generate` copies them into schema.json, the SDKs and the reference.

// Args are the inputs of a ClusterLoadBalancer. A pool has them too, except for those tagged pool:"no".
type Args struct {
	// The cluster's identity, used in the default name, labels and selectors. It must be a valid Hetzner label value.
	ClusterName input.Field[string] `pulumi:"clusterName" required:"true"`
	// What the load balancer is for. It picks the default name, services and selector.
	Role input.Field[Role] `pulumi:"role" default:"control-plane"`
	// The Kubernetes distribution, which picks the control plane's ports and health check.
	Distribution input.Field[Distribution] `pulumi:"distribution"`
	// The name in Hetzner. Defaults to `<clusterName>-<role>`.
	Name input.Field[string] `pulumi:"name"`
	// The ID of an `hcloud.NetworkSubnet`, `<network>-<cidr>`. Without this or `network`, the load balancer has no
	// private address and reaches its targets over their public addresses.
	SubnetID input.Field[string] `pulumi:"subnetId"`
	// The name or ID of a network, in place of `subnetId`. The component picks a subnet once, and then stays in it. It
	// prefers the subnet that the load balancer is already in, and then the one with the most targets. Failing both,
	// the network must have only one subnet that can hold a load balancer. With `privateIp`, it is the subnet that
	// contains that address.
	Network input.Field[string] `pulumi:"network"`
	// A fixed private address. The run fails if the load balancer cannot have it. Defaults to the subnet's highest free
	// address.
	PrivateIP input.Field[string] `pulumi:"privateIp" pool:"no"`
	// Addresses, CIDRs and `a-b` ranges to avoid when the private address is chosen, such as room for future nodes.
	// At most 2,000.
	ExcludeIPs input.List[string] `pulumi:"excludeIps"`
	// The Hetzner location, such as `fsn1`. By default the component picks a location on the first deploy, and keeps
	// it. It prefers the location with the most targets, then the one with most of the cluster's servers, and then the
	// first one in the subnet's network zone. Changing it replaces the load balancer.
	Location input.Field[string] `pulumi:"location" pool:"no"`
	// The Hetzner load balancer type. Defaults to `lb11`.
	Type input.Field[string] `pulumi:"type"`
	// How connections are spread over the targets. Defaults to `round_robin`.
	Algorithm input.Field[Algorithm] `pulumi:"algorithm"`
	// Whether the load balancer answers on its public addresses. Defaults to true; false needs `subnetId` or `network`.
	PublicInterface input.Field[bool] `pulumi:"publicInterface"`
	// The ID of an unassigned Primary IPv4, so that the public address outlives the load balancer. Changing it replaces
	// the load balancer.
	PrimaryIPv4ID input.Field[string] `pulumi:"primaryIpv4Id" pool:"no"`
	// The ID of an unassigned Primary IPv6, so that the public address outlives the load balancer. Changing it replaces
	// the load balancer.
	PrimaryIPv6ID input.Field[string] `pulumi:"primaryIpv6Id" pool:"no"`
	// The load balancer's labels in Hetzner. They are added to the default labels `cluster` and `role`, and can
	// override those. At most 200.
	Labels input.Field[map[string]input.Field[string]] `pulumi:"labels"`
	// Whether to refuse deletion, in Pulumi and in Hetzner. Defaults to true for a load balancer that is adopted or
	// `cloudControllerManaged`, and otherwise to false.
	DeleteProtection input.Field[bool] `pulumi:"deleteProtection"`
	// The ports to listen on, in addition to the role's default services. An entry with the `listenPort` of a default
	// service changes that service. At most 100.
	Services input.List[Service] `pulumi:"services"`
	// Whether to include the role's default services: 6443 and the distribution's other ports for `control-plane`,
	// 80 and 443 for `ingress`, and all of those for `combined`.
	DefaultServices input.Field[bool] `pulumi:"defaultServices" default:"true"`
	// Selectors over Hetzner server labels whose servers become targets. At most 500. Giving any selector, server ID or
	// target IP turns the default selector off. That is `cluster=<clusterName>,role=control-plane` for the role
	// `control-plane`, and `cluster=<clusterName>,role=worker` for `ingress`. The role `combined` has both.
	LabelSelectors input.List[string] `pulumi:"labelSelectors"`
	// IDs of servers that become targets. At most 500.
	ServerIDs input.List[string] `pulumi:"serverIds"`
	// Addresses of dedicated servers that become targets: public, or in the network's vSwitch subnet. At most 500.
	TargetIPs input.List[string] `pulumi:"targetIps"`
	// Whether to use the role's default selector when no other target is given. Set it to false if a `NodeGroup` or
	// `NodeTarget`s provide the servers. Defaults to true.
	DefaultTargets input.Field[bool] `pulumi:"defaultTargets"`
	// Whether servers are reached over the private network instead of their public addresses. Defaults to true if there
	// is a subnet, except that an adopted target keeps the kind of address that it had. Changing this interrupts
	// traffic.
	PrivateTargets input.Field[bool] `pulumi:"privateTargets"`
	// Whether control planes take ingress traffic too. It does not apply to the role `control-plane`.
	IncludeControlPlanes input.Field[bool] `pulumi:"includeControlPlanes" default:"false"`
	// Ingress only: whether hcloud-cloud-controller-manager owns the services and targets. Put `serviceAnnotations` on
	// the Kubernetes Service.
	CloudControllerManaged input.Field[bool] `pulumi:"cloudControllerManaged" default:"false" pool:"no"`
	// The load balancer's DNS name, used in `endpoint`, `certSans` and reverse DNS.
	Hostname input.Field[string] `pulumi:"hostname"`
	// More DNS names, such as `*.apps.example.com` or the zone's own name. They are added to `certSans`, and get DNS
	// records if `dnsZone` is set. At most 50.
	AdditionalHostnames input.List[string] `pulumi:"additionalHostnames"`
	// A DNS name for the private address, used in `privateEndpoint`, `joinEndpoint` and `certSans`. With `dnsZone` it
	// gets an A record.
	PrivateHostname input.Field[string] `pulumi:"privateHostname"`
	// The name or ID of a Hetzner DNS zone in which to keep the A and AAAA records of `hostname`, `additionalHostnames`
	// and `privateHostname`.
	DNSZone input.Field[string] `pulumi:"dnsZone"`
	// How many seconds resolvers may cache the DNS records, at least 60. Defaults to 300. A load balancer that leaves a
	// pool is kept for this long before it is deleted, even if your DNS is hosted elsewhere.
	DNSTTL input.Field[int] `pulumi:"dnsTtl"`
	// Whether to overwrite a DNS name that points elsewhere, once the load balancer is healthy. Defaults to false,
	// which refuses such a name. If another stack's component owns the name, set `adoptFrom` too.
	OverwriteDNS input.Field[bool] `pulumi:"overwriteDns"`
	// The name or ID of an existing load balancer to take over. Inputs that are left unset keep its values.
	Adopt input.Field[string] `pulumi:"adopt" pool:"no"`
	// Consent to take a load balancer or a DNS name from its current owner. Give the value that the error message
	// shows: another component's `hcloudx/owner` label, or the name of this stack's `hcloud.LoadBalancer`. To take a
	// DNS name, set `overwriteDns` too.
	AdoptFrom input.Field[string] `pulumi:"adoptFrom"`
	// Makes `pulumi up` wait for healthy targets on every port. Without it, a change waits only for the ports that were
	// serving before. The outputs are available before the wait ends, so servers can use them to boot.
	WaitForHealthy input.Field[WaitForHealthy] `pulumi:"waitForHealthy"`
}

// Service is a port that the load balancer listens on.
type Service struct {
	// The port that clients connect to.
	ListenPort input.Field[int] `pulumi:"listenPort" required:"true"`
	// The port on the targets. Defaults to `listenPort`.
	DestinationPort input.Field[int] `pulumi:"destinationPort"`
	// The protocol that clients speak. Defaults to `tcp`. With `https`, TLS ends at the load balancer.
	Protocol input.Field[Protocol] `pulumi:"protocol"`
	// Whether to send the PROXY protocol header to the targets. Defaults to false.
	ProxyProtocol input.Field[bool] `pulumi:"proxyProtocol"`
	// How targets are probed. Each field that is left out keeps its default.
	HealthCheck input.Field[HealthCheck] `pulumi:"healthCheck"`
	// Settings for `http` and `https` services.
	HTTP input.Field[HTTPSettings] `pulumi:"http"`
	// For `https`: the IDs of existing certificates. At most 100.
	CertificateIDs input.List[string] `pulumi:"certificateIds"`
	// For `https`: the domains of one certificate that Hetzner issues and renews. They must be in Hetzner DNS. At most
	// 200.
	ManagedCertificateDomains input.List[string] `pulumi:"managedCertificateDomains"`
}

// HealthCheck is the probe that decides which targets get a service's traffic.
type HealthCheck struct {
	// The probe's protocol; `https` is `http` with `tls`. Defaults to `http` for the Kubernetes API, for HTTP services
	// and when an HTTP field is set, and otherwise to `tcp`.
	Protocol input.Field[Protocol] `pulumi:"protocol"`
	// The port to probe. Defaults to the service's `destinationPort`, except that rke2's port 9345 uses the Kubernetes
	// API's health check by default.
	Port input.Field[int] `pulumi:"port"`
	// Seconds between probes, from 3 to 60. Defaults to 5, or to `timeout` if that is longer.
	Interval input.Field[int] `pulumi:"interval"`
	// Seconds to wait for an answer, at most `interval`. Defaults to 5, or to `interval` if that is shorter.
	Timeout input.Field[int] `pulumi:"timeout"`
	// How many probes in a row change a target's health, from 1 to 5. Defaults to 3.
	Retries input.Field[int] `pulumi:"retries"`
	// The path to request. Defaults to `/readyz` for the Kubernetes API, and otherwise to `/`.
	Path input.Field[string] `pulumi:"path"`
	// The Host header to send. By default there is none.
	Domain input.Field[string] `pulumi:"domain"`
	// Text that the response body must contain.
	Response input.Field[string] `pulumi:"response"`
	// Status codes that count as healthy; `?` and `*` are wildcards. At most 20. Defaults to `200` and `401` for the
	// Kubernetes API, and otherwise to `2??` and `3??`.
	StatusCodes input.List[string] `pulumi:"statusCodes"`
	// Whether to probe over TLS. Defaults to true for the Kubernetes API, and otherwise to false.
	TLS input.Field[bool] `pulumi:"tls"`
}

// HTTPSettings are the options of a service that speaks HTTP.
type HTTPSettings struct {
	// Whether a cookie keeps each client on one target. Defaults to false.
	StickySessions input.Field[bool] `pulumi:"stickySessions"`
	// The name of that cookie. Defaults to `HCLBSTICKY`.
	CookieName input.Field[string] `pulumi:"cookieName"`
	// That cookie's lifetime in seconds, from 30 to 86,400. Defaults to 300.
	CookieLifetime input.Field[int] `pulumi:"cookieLifetime"`
	// For `https`: whether to redirect requests on port 80, which can then have no service. Defaults to false.
	RedirectHTTP input.Field[bool] `pulumi:"redirectHttp"`
	// Seconds after which an idle connection is closed, from 30 to 300. Defaults to 50.
	TimeoutIdle input.Field[int] `pulumi:"timeoutIdle"`
}

// WaitForHealthy is the condition that `pulumi up` waits for.
type WaitForHealthy struct {
	// How many targets must be healthy on each port. They need not be the same targets on every port. By default one is
	// enough, but a run that removes targets or changes a service needs as many as were healthy before, or all that
	// remain if those are fewer. With 0, the run neither waits nor tries a changed service first, so a change may stop
	// the traffic.
	MinTargets input.Field[int] `pulumi:"minTargets"`
	// How long to wait, as a duration such as `90s` or `10m`. Defaults to `5m`.
	Timeout input.Field[string] `pulumi:"timeout"`
}
