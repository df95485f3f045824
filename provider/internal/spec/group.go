package spec

import (
	"slices"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// GroupArgs are the inputs of a NodeGroup.
type GroupArgs struct {
	// The group's nodes, in any order. The list may be empty. A node may override any of the group's server inputs.
	Nodes input.List[NodeGroupNode] `pulumi:"nodes" required:"true"`
	// The IDs of the load balancers to which every node is added as a target. For a pool, give the IDs of all of its
	// load balancers.
	LoadBalancerIDs input.List[string] `pulumi:"loadBalancerIds" required:"true"`
	// How many nodes may be out at once. A node is out while it is draining, booting, unhealthy or missing, or has
	// `inService` set to false. The group takes fewer nodes out if a port would otherwise have no healthy target, or
	// etcd would lose its majority. Defaults to 1.
	MaxUnavailable input.Field[int] `pulumi:"maxUnavailable"`
	// Whether a node may be taken out even if that exceeds `maxUnavailable`, leaves a port with no healthy target, or
	// costs etcd its majority. Set it for a cluster with one or two control planes, or one that you shut down on
	// purpose. Defaults to false.
	AllowDowntime input.Field[bool] `pulumi:"allowDowntime"`
	// The time between taking a node off the load balancers and changing its server, such as `0s` or `2m`. Defaults to
	// `30s`.
	DrainTime input.Field[string] `pulumi:"drainTime"`
	// How long to wait for a node to be healthy, as a duration such as `90s` or `10m`. `0s` does not wait. Defaults to
	// `5m`.
	Timeout input.Field[string] `pulumi:"timeout"`
	// The listen ports on which a node must be healthy. Defaults to those on which any of the group's nodes is healthy
	// when the run begins.
	Ports input.List[int] `pulumi:"ports"`
	ServerArgs
}

// NodeGroupNode is one node of a NodeGroup. A server input that it leaves out has the group's value.
type NodeGroupNode struct {
	// The server's name in Hetzner, which also identifies the node. If you change it, the group adds a new node and
	// removes the old one.
	Name input.Field[string] `pulumi:"name" required:"true"`
	// The server's address in `subnetId`. Without it, Hetzner picks one for each new server.
	PrivateIP input.Field[string] `pulumi:"privateIp"`
	// False drains the node and keeps it off the load balancers, for maintenance. Defaults to true.
	InService input.Field[bool] `pulumi:"inService"`
	// A number that replaces the server when it changes. Raise it to replace a server that has died. Defaults to 0.
	Generation input.Field[int] `pulumi:"generation"`
	ServerArgs
}

// ServerArgs are the inputs of a group's servers.
type ServerArgs struct {
	// The server type, such as `cpx22`. The group or the node must have one. Changing it resizes the server.
	ServerType input.Field[string] `pulumi:"serverType"`
	// The name or ID of an image, such as `ubuntu-24.04`. The group or the node must have one. Changing it replaces the
	// server.
	Image input.Field[string] `pulumi:"image"`
	// The location, such as `fsn1`. Changing it replaces the server. Without it, Hetzner picks one.
	Location input.Field[string] `pulumi:"location"`
	// The user data that cloud-init runs at the first boot, up to 32 KiB. Changing it replaces the server.
	UserData input.Field[input.Verbatim] `pulumi:"userData"`
	// The `id` output of an `hcloud.NetworkSubnet` in the load balancers' network. The load balancers then reach the
	// server over that network.
	SubnetID input.Field[string] `pulumi:"subnetId"`
	// The names or IDs of SSH keys for the user root. Changing them replaces the server.
	SSHKeys input.List[string] `pulumi:"sshKeys"`
	// The IDs of up to five firewalls. Emptying this list has no effect on an existing server, because the hcloud
	// provider does not remove its last firewall.
	FirewallIDs input.List[string] `pulumi:"firewallIds"`
	// The ID of a placement group. Hetzner cannot move a running server to another placement group, so when you change
	// this, also change the node's `generation` to replace the server.
	PlacementGroupID input.Field[string] `pulumi:"placementGroupId"`
	// The server's labels. A node's labels are added to the group's, and win where the keys are the same.
	Labels input.Field[map[string]input.Field[string]] `pulumi:"labels"`
	// Whether the server has a public IPv4 address. Defaults to true.
	PublicIPv4 input.Field[bool] `pulumi:"publicIpv4"`
	// Whether the server has public IPv6 addresses. Defaults to true.
	PublicIPv6 input.Field[bool] `pulumi:"publicIpv6"`
	// True keeps the disk's size in a resize, so that the server can go back to a smaller type. Defaults to false.
	KeepDisk input.Field[bool] `pulumi:"keepDisk"`
	// Whether Hetzner makes daily backups of the server, which cost extra. Defaults to false.
	Backups input.Field[bool] `pulumi:"backups"`
}

// GroupOutputs are the outputs of a NodeGroup.
type GroupOutputs struct {
	// The servers' IDs in Hetzner, by node name.
	ServerIDs input.Field[map[string]input.Field[string]] `pulumi:"serverIds"`
	// The public IPv4 addresses, by node name. A node without one has an empty string.
	IPv4s input.Field[map[string]input.Field[string]] `pulumi:"ipv4s"`
	// The public IPv6 addresses, by node name. A node without one has an empty string.
	IPv6s input.Field[map[string]input.Field[string]] `pulumi:"ipv6s"`
	// The private addresses, by node name. A node without one has an empty string.
	PrivateIPs input.Field[map[string]input.Field[string]] `pulumi:"privateIps"`
}

// Key returns the node's name in the form by which it is recognised. Host names ignore case.
func (n NodeGroupNode) Key() string { return strings.ToLower(n.Name.Value) }

// Subnet returns the server's subnet, and false if it has none or that is not known yet.
func (a ServerArgs) Subnet() (Subnet, bool) {
	subnet, ok := ParseSubnet(a.SubnetID.Value)
	return subnet, ok && a.SubnetID.Known()
}

// NamesAreKnown is false in a preview that does not know which nodes the group has.
func (g GroupArgs) NamesAreKnown() bool {
	return !g.Nodes.Unknown &&
		!slices.ContainsFunc(g.Nodes.Value, func(n input.Field[NodeGroupNode]) bool { return !n.Value.Name.Known() })
}
