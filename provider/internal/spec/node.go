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
	// Whether a cloud server is reached over the private network. Defaults to true if the load balancer is in a
	// network, unless the server is already a target at its public address.
	UsePrivateIP input.Field[bool] `pulumi:"usePrivateIp"`
	// The time between removing the target and letting the server be deleted, such as `0s` or `2m`. Defaults to `30s`.
	DrainTime input.Field[string] `pulumi:"drainTime"`
	// How many other targets must be healthy on each of this server's ports before it may be drained. By default one is
	// enough, but a port of the Kubernetes API needs at least two, which must also be a majority of its targets. If the
	// server is being replaced, or `inService` is set to false, all other targets must be healthy too. If you set this
	// number, it replaces all of those default rules. A server that is itself unhealthy may always be drained.
	MinOthers input.Field[int] `pulumi:"minOthers"`
	// False drains the server and keeps it out, for maintenance. Defaults to true.
	InService input.Field[bool] `pulumi:"inService"`
	// The listen ports on which the server must be healthy. Defaults to all of the load balancer's.
	Ports input.List[int] `pulumi:"ports"`
	// How long to wait for the server to be healthy, as a duration such as `90s` or `10m`. `0s` does not wait. Defaults
	// to `5m`.
	Timeout input.Field[string] `pulumi:"timeout"`
	// Arbitrary strings. When they change, the NodeTarget waits again, and accepts only health checks made after the
	// change. It also does so without a trigger when the server or its attachment to a network changes.
	Triggers input.List[string] `pulumi:"triggers"`

	Fingerprints Fingerprints                    `pulumi:"machines" internal:"true"`
	Parent       input.Field[ParentLoadBalancer] `pulumi:"front" internal:"true"`
	// StaysBehind are the IDs of load balancers that may be leaving the program. The server stays a target of those,
	// because they must keep serving until their DNS names point elsewhere.
	StaysBehind []int64 `pulumi:"staysBehind" internal:"true"`
	// ServerStays is an input that depends on the server's resource. It is unknown only when the engine is about to
	// delete the server for a replacement, and calls Diff to find the dependents that it must delete first.
	ServerStays input.Field[bool] `pulumi:"serverStays" internal:"true"`
}

// A ParentLoadBalancer describes the component that manages a NodeTarget's load balancer. It is empty if this stack has
// no such component. A destroy deletes NodeTargets before the component's guard and DNS withdrawal, so a NodeTarget
// needs these values to make their checks itself.
type ParentLoadBalancer struct {
	// Owner is the load balancer's owner label. Component is the owner of its DNS names: the pool for a pool's member,
	// and otherwise the same as Owner.
	Owner     input.Field[string] `pulumi:"owner"`
	Component input.Field[string] `pulumi:"component"`
	Zone      input.Field[string] `pulumi:"zone"`
	Hostnames input.List[string]  `pulumi:"hostnames"`
	TTL       input.Field[int]    `pulumi:"ttl"`
	Retained  bool                `pulumi:"retained"`
}

// NodeOutputs are the outputs of a NodeTarget.
type NodeOutputs struct {
	// The load balancer's ID. A resource that uses this output waits until the server is healthy, or has been drained.
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
}

// ParseNode decodes and validates a NodeTarget's inputs, and fills in their defaults.
func ParseNode(inputs property.Map) (NodeArgs, *input.Report) {
	node, report := input.Decode[NodeArgs](inputs)
	c := cleaner{report}
	c.loadBalancerID(&node.LoadBalancerID)
	c.text(&node.ServerID, hetznerID)
	c.text(&node.IP, anyIP)
	c.text(&node.DrainTime, durationOrZero)
	c.text(&node.Timeout, durationOrZero)
	c.between(&node.MinOthers, 0, maxTargets)
	c.ports(&node.Ports)
	limit(c, &node.Triggers, maxTargets)
	switch {
	case node.ServerID.Set && node.IP.Set:
		c.Reject(&node.IP.Meta,
			"is given beside serverId. Keep serverId for a cloud server, or ip for a dedicated one.")
	case !node.ServerID.Set && !node.IP.Set:
		c.Reject(&node.ServerID.Meta,
			"is required. Set it to the id output of a server, or set ip for a dedicated one.")
	case node.IP.Set && node.UsePrivateIP.Set:
		c.Refuse(node.UsePrivateIP.Meta, "has no meaning beside ip. Remove it.")
	}
	node.DrainTime = node.DrainTime.Or(defaultDrainTime)
	node.Timeout = node.Timeout.Or(defaultTimeout.String())
	node.InService = node.InService.Or(true)
	return node, report
}

// Target returns the server as a target of lb, which may be nil. Unless usePrivateIp is set, a server that lb already
// reaches over its public address stays on that route.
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

// Place returns the load balancer and the target that the inputs declare.
func (n NodeArgs) Place() Place { return Place{ID(n.LoadBalancerID.Value), n.Target(nil).Value.Part()} }

// Duration parses a duration input that has already been validated.
func Duration(f input.Field[string]) time.Duration {
	length, _ := time.ParseDuration(f.Value)
	return length
}

func durationOrZero(text string) (string, error) {
	if length, err := parseDuration(text); err == nil && length == 0 {
		return length.String(), nil
	}
	return duration(text)
}
