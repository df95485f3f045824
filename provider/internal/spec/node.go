package spec

import (
	"cmp"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// NodeArgs are the inputs of a NodeTarget.
type NodeArgs struct {
	// The ID of any load balancer in the project.
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId" required:"true"`
	// The ID of a cloud server. Give this or `ip`.
	ServerID input.Field[string] `pulumi:"serverId"`
	// The address of a dedicated server: public, or in the network's vSwitch subnet. Give this or `serverId`.
	IP input.Field[string] `pulumi:"ip"`
	// Whether a cloud server is reached over the network. Defaults to true if the load balancer is in one.
	UsePrivateIP input.Field[bool] `pulumi:"usePrivateIp"`
	// The time between removing the target and letting the server be deleted, such as `0s` or `2m`. Defaults to `30s`.
	DrainTime input.Field[string] `pulumi:"drainTime"`
	// How many other targets must be healthy before this one leaves for a replacement or a rest. Defaults to all that
	// the load balancer has, and at least one. A server that is unhealthy itself may always leave.
	MinOthers input.Field[int] `pulumi:"minOthers"`
	// False drains the server and keeps it out, for maintenance. Defaults to true.
	InService input.Field[bool] `pulumi:"inService"`
	// The listen ports on which the server must be healthy. Defaults to all of the load balancer's.
	Ports input.List[int] `pulumi:"ports"`
	// How long to wait for that, as a duration such as `90s` or `10m`. Defaults to `5m`.
	Timeout input.Field[string] `pulumi:"timeout"`
	// Any texts. When they change, it waits again, for health that is newer than the change. It does that by itself when
	// the server is resized or rebuilt.
	Triggers input.List[string] `pulumi:"triggers"`

	Machines Machines           `pulumi:"machines" internal:"true"`
	Front    input.Field[Front] `pulumi:"front" internal:"true"`
	// ServerStays depends on the server's resource. It is unknown only when the engine asks what must go before that can.
	ServerStays input.Field[bool] `pulumi:"serverStays" internal:"true"`
}

// A Front is the component that a NodeTarget stands behind, and is empty if the stack has none. The engine deletes
// NodeTargets first, so they must check what its guard and its drain would.
type Front struct {
	// Owner is the load balancer's label, and Component that of its names. They differ in a pool.
	Owner     input.Field[string] `pulumi:"owner"`
	Component input.Field[string] `pulumi:"component"`
	Zone      input.Field[string] `pulumi:"zone"`
	Hostnames input.List[string]  `pulumi:"hostnames"`
	TTL       input.Field[int]    `pulumi:"ttl"`
	Retained  bool                `pulumi:"retained"`
}

// NodeOutputs are the outputs of a NodeTarget.
type NodeOutputs struct {
	// The load balancer's ID. Whatever uses it waits until the server is healthy, or has been drained.
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
}

// ParseNode reads a NodeTarget's inputs, and returns them clean and with their defaults.
func ParseNode(inputs property.Map) (NodeArgs, *input.Report) {
	node, report := input.Decode[NodeArgs](inputs)
	c := cleaner{report}
	c.loadBalancerID(&node.LoadBalancerID)
	c.text(&node.ServerID, hetznerID)
	c.text(&node.IP, anyIP)
	c.text(&node.DrainTime, durationOrZero)
	c.text(&node.Timeout, duration)
	c.between(&node.MinOthers, 0, maxTargets)
	c.ports(&node.Ports)
	limit(c, &node.Triggers, maxTargets)
	switch {
	case node.ServerID.Set && node.IP.Set:
		c.Reject(&node.IP.Meta, "is given beside serverId. Keep serverId for a cloud server, or ip for a dedicated one.")
	case !node.ServerID.Set && !node.IP.Set:
		c.Reject(&node.ServerID.Meta, "is required. Set it to the id output of a server, or set ip for a dedicated one.")
	case node.IP.Set && node.UsePrivateIP.Set:
		c.Refuse(node.UsePrivateIP.Meta, "has no meaning beside ip. Remove it.")
	}
	node.DrainTime, node.Timeout, node.InService = node.DrainTime.Or("30s"), node.Timeout.Or(defaultTimeout.String()), node.InService.Or(true)
	return node, report
}

// Target returns the server as a target of lb, which may be nil. By default, one that lb has keeps its route.
func (n NodeArgs) Target(lb *hcloud.LoadBalancer) input.Field[Target] {
	if n.IP.Set {
		return input.Field[Target]{Value: Target{Kind: IPTarget, Value: n.IP.Value}, Meta: n.IP.Meta}
	}
	lb = cmp.Or(lb, &hcloud.LoadBalancer{})
	target := Target{ServerTarget, n.ServerID.Value, true}
	wasPublic := target.In(TargetsOf(lb)) && !slices.Contains(TargetsOf(lb), target)
	target.Private = n.UsePrivateIP.Or(len(lb.PrivateNet) > 0 && !wasPublic).Value
	return input.Field[Target]{Value: target, Meta: n.ServerID.Meta}
}

// A Place is one target of one load balancer.
type Place struct {
	LoadBalancerID int64 `pulumi:"loadBalancerId"`
	Target         Part  `pulumi:"target"`
}

// Place returns where the node belongs.
func (n NodeArgs) Place() Place { return Place{ID(n.LoadBalancerID.Value), n.Target(nil).Value.Part()} }

// A Claim is the place that a NodeTarget has set out to hold, whether or not its target is there.
type Claim struct {
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
	Server         input.Field[string] `pulumi:"server"`
	Ports          input.List[int]     `pulumi:"ports"`
	InService      input.Field[bool]   `pulumi:"inService"`
}

// Claim returns the node's.
func (n NodeArgs) Claim() Claim {
	return Claim{n.LoadBalancerID, n.ServerID.Else(n.IP), n.Ports, n.InService}
}

// Shares reports whether the claim is for one of ports. No ports stand for all.
func (c Claim) Shares(ports []int) bool {
	own := input.Flatten(c.Ports).Value
	return len(own) == 0 || len(ports) == 0 || slices.ContainsFunc(own, func(port int) bool { return slices.Contains(ports, port) })
}

// Duration returns a cleaned input's length.
func Duration(f input.Field[string]) time.Duration {
	length, _ := time.ParseDuration(f.Value)
	return length
}

func durationOrZero(text string) (string, error) {
	if length, err := time.ParseDuration(text); err == nil && length == 0 {
		return length.String(), nil
	}
	return duration(text)
}
