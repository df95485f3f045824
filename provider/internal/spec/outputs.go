package spec

import "github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"

// Outputs are the outputs of a ClusterLoadBalancer.
type Outputs struct {
	// The load balancer's ID in Hetzner.
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
	// The load balancer's name in Hetzner.
	Name input.Field[string] `pulumi:"name"`
	// The location that the load balancer is in.
	Location input.Field[string] `pulumi:"location"`
	// The public IPv4 address. Empty while `publicInterface` is false.
	IPv4 input.Field[string] `pulumi:"ipv4"`
	// The public IPv6 address. Empty while `publicInterface` is false.
	IPv6 input.Field[string] `pulumi:"ipv6"`
	// The private address. Empty without a subnet.
	PrivateIP input.Field[string] `pulumi:"privateIp"`
	// The URL for clients: `https://<host>:6443` for the Kubernetes API, and `https://<host>` for the role `ingress`.
	// If the load balancer has no service on that port, the URL has a port that it does serve. The host is `hostname`,
	// else the public IPv4 address, else the private address.
	Endpoint input.Field[string] `pulumi:"endpoint"`
	// The URL for the cluster's own nodes. It is like `endpoint`, but its host is `privateHostname`, or the private
	// address if that is not set. Empty without a subnet.
	PrivateEndpoint input.Field[string] `pulumi:"privateEndpoint"`
	// The URL at which new nodes join the cluster. Its port is 9345 for rke2, 9443 for k0s, and otherwise that of the
	// API. Its host is that of `privateEndpoint`, or that of `endpoint` if there is no subnet. Empty for the role
	// `ingress`.
	JoinEndpoint input.Field[string] `pulumi:"joinEndpoint"`
	// The network's ID, for the cloud controller's `HCLOUD_NETWORK`. Empty without a subnet.
	NetworkID input.Field[string] `pulumi:"networkId"`
	// Every name and address of the load balancer, for the API server's certificate. For k0s, wildcards are left out.
	CertSans input.Field[[]string] `pulumi:"certSans"`
	// With `cloudControllerManaged`: the annotations that make a Kubernetes Service take this load balancer.
	ServiceAnnotations input.Field[map[string]string] `pulumi:"serviceAnnotations"`
	// Kubernetes labels for control plane nodes: `node.kubernetes.io/exclude-from-external-load-balancers: "true"`, or
	// no label if `includeControlPlanes` is true. Put them on the control planes' Node objects, so that the cloud
	// controller follows that input.
	ControlPlaneNodeLabels input.Field[map[string]string] `pulumi:"controlPlaneNodeLabels"`
}
