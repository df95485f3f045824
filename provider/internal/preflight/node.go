package preflight

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// Node refuses a NodeTarget that could not be added. It returns the hand-written target resource that it takes the place of, if any.
func Node(ctx context.Context, request Request, node spec.NodeArgs, report *input.Report) (predecessor stack.Resource, err error) {
	if !node.LoadBalancerID.Known() {
		return predecessor, nil
	}
	c := check{&Plan{Spec: &spec.Spec{}}, report, request, request.Project}
	lb, err := c.project.LoadBalancer(ctx, spec.ID(node.LoadBalancerID.Value))
	// The shared list lacks what this run has made or changed.
	if err == nil && (lb == nil || !node.Target(lb).Value.In(spec.TargetsOf(lb)) || c.project.ChangeTo(lb.ID).Reshaped) {
		lb, err = c.loadBalancerWithID(ctx, node.LoadBalancerID)
	}
	if lb == nil {
		return predecessor, err
	}
	c.awaitedPorts(lb, node.Ports)
	target := node.Target(lb)
	if !target.Known() {
		return predecessor, nil
	}
	c.nodeBehindSelector(lb, node)
	if !slices.Contains(spec.TargetsOf(lb), target.Value) && node.InService.Value {
		err = c.newNode(ctx, lb, node)
	}
	return c.nodeHolder(lb, target), err
}

// nodeHolder refuses a target that something else has added, since either would remove it for both.
func (c check) nodeHolder(lb *hcloud.LoadBalancer, target input.Field[spec.Target]) (predecessor stack.Resource) {
	const taken = "%s is a target of load balancer %d already, through "
	state, own, part := c.request.State, c.request.Stack.URNs, target.Value.Part()
	claim, recorded := state.Child(own, "NodeClaim", "-claim").Node, state.Child(own, "LoadBalancerTarget", "")
	holders := state.Where(func(r stack.Resource) bool { return r.Is(lb.ID, part) && r.URN != recorded.URN })
	places := state.Child(own, "NodeMember", "-member").Places
	ours := spec.ID(claim.LoadBalancerID.Value) == lb.ID && claim.Server.Value == part.Key || slices.Contains(places, spec.Place{LoadBalancerID: lb.ID, Target: part})
	switch {
	case !c.project.Claims.Exclusive(fmt.Sprint("target ", lb.ID, part), c.request.Claimant):
		c.Refuse(target.Meta, "another NodeTarget in this stack puts %s behind load balancer %d too. Remove one.", part, lb.ID)
	case len(holders) > 0 && stack.IsChildOf(holders[0].URN, "NodeTarget"):
		c.Refuse(target.Meta, taken+"NodeTarget %q. Keep that name for it, or give this one that name as an alias. "+
			"Name NodeTargets after their servers, not their place in a list.", part, lb.ID, holders[0].URN.Name())
	case len(holders) > 0 && recorded.URN != "":
		c.Refuse(target.Meta, taken+"%s too. Forget one of the two with `pulumi state delete`.", part, lb.ID, holders[0])
	case len(holders) > 0 && holders[0].URN.Name() == own[0].Name() && !strings.Contains(string(holders[0].URN.QualifiedType()), "hcloudx:"):
		return holders[0]
	case len(holders) > 0:
		c.Refuse(target.Meta, taken+"%s. To put a NodeTarget in the place of your own resource, give it that resource's name. "+
			"Otherwise go one server at a time: remove the other target in one run, and add the NodeTarget in the next.", part, lb.ID, holders[0])
	case state != nil && !ours && target.Value.In(spec.TargetsOf(lb)):
		c.Refuse(target.Meta, taken+"something outside this stack. Go one server at a time: remove it there, and then add its NodeTarget.", part, lb.ID)
	}
	return predecessor
}

// nodeBehindSelector finds a server that would go on getting traffic when its own target is gone.
func (c check) nodeBehindSelector(lb *hcloud.LoadBalancer, node spec.NodeArgs) {
	target := node.Target(lb)
	for _, entry := range lb.Targets {
		selector := spec.TargetOf(entry)
		if target.Value.In(slice.Map(entry.Targets, spec.TargetOf)) && !c.project.ChangeTo(lb.ID).Leaving.Has(selector.Part()) {
			c.refuseIf(spec.Is(node.InService, false), target.Meta, "%s is behind %s too, so it cannot be drained. "+
				"Set defaultTargets to false on the load balancer, or change the server's labels.", target.Value, selector)
		}
	}
}

// newNode checks that lb has room for the server, and can reach it.
func (c check) newNode(ctx context.Context, lb *hcloud.LoadBalancer, node spec.NodeArgs) error {
	target := node.Target(lb)
	if c.request.Preview && c.project.ChangeTo(lb.ID).Reshaped {
		return nil
	}
	need := load{targets: 1}
	if c.request.Preview { // The nodes before this one have not been added.
		need.targets = c.project.Claims.Join(fmt.Sprint("room in ", lb.ID), c.request.Claimant)
	}
	if need.with(lb, spec.ServicesAndTargetsOf(lb).Without(spec.Parts{target.Value.Part()})).targets > lb.LoadBalancerType.MaxTargets {
		c.Refuse(target.Meta, "load balancer %d has no room for %s: %s allows %d targets. Give it a larger type.",
			lb.ID, target.Value, lb.LoadBalancerType.Name, lb.LoadBalancerType.MaxTargets)
	}
	subnetID, err := subnetOf(ctx, c.project, lb)
	if subnetID != "" {
		c.Spec.SubnetID = input.Of(subnetID)
	}
	switch {
	case err != nil:
		return err
	case subnetID == "" && (target.Value.Private || spec.IsPrivate(target.Value.Value)):
		c.Refuse(target.Meta, "load balancer %d is in no network, so it cannot reach %s over one. Give it a subnet.", lb.ID, target.Value)
		return nil
	case node.IP.Set:
		return c.dedicatedServer(ctx, target)
	default:
		return c.server(ctx, target)
	}
}
