package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// Node refuses a NodeTarget that could not be added. It returns the target resource that it takes the place of, if any.
func Node(
	ctx context.Context, shared *run.Run, request plan.Request, node spec.NodeArgs, report *input.Report,
) (predecessor stack.Resource, err error) {
	if !node.LoadBalancerID.Known() {
		return predecessor, nil
	}
	c := newCheck(shared, request, &plan.Plan{Spec: &spec.Spec{}}, report)
	lb, err := c.project.LoadBalancer(ctx, spec.ID(node.LoadBalancerID.Value))
	// The cached list lacks what this run has created or changed, so read the load balancer again if in doubt.
	if err == nil && (lb == nil || !node.Target(lb).Value.In(spec.TargetsOf(lb)) || c.reshapes(lb)) {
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

// reshapes reports whether lb's component has announced a plan for which [plan.Plan.Reshapes] is true.
func (c check) reshapes(lb *hcloud.LoadBalancer) bool {
	announced, inProgram := c.run.Announcements.Get(lb.ID)
	return inProgram && announced.Reshapes()
}

// nodeHolder returns the resource in the stack's state that manages the node's target now, if any. The NodeTarget takes
// that resource over with an alias, since deleting it would remove the target. If the resource is still in the program,
// the engine refuses the alias.
func (c check) nodeHolder(lb *hcloud.LoadBalancer, target input.Field[spec.Target]) (predecessor stack.Resource) {
	const taken = "%s is a target of load balancer %d already, through "
	state, part := c.request.State, target.Value.Part()
	holders := state.Where(func(r stack.Resource) bool { return r.Is(lb.ID, part) && !r.IsNodeTargets() })
	announced, _ := c.run.Announcements.Get(lb.ID)
	switch {
	case !c.run.Nodes.Declared.Claim(spec.Place{LoadBalancerID: lb.ID, Target: part}, c.component()):
		c.Refuse(target.Meta, "a NodeGroup or another NodeTarget in this stack puts %s behind load balancer %d too. "+
			"Remove one.", part, lb.ID)
	case announced.Declared.Value.Has(part):
		c.Refuse(target.Meta, taken+"that component's own inputs. Remove it from those, or remove this NodeTarget.",
			part, lb.ID)
	case len(holders) > 1 || len(holders) == 1 && state.Child(c.request.URNs, "LoadBalancerTarget", "").URN != "":
		c.Refuse(target.Meta, taken+"%s too. Forget that resource with `pulumi state delete <its URN>`.",
			part, lb.ID, holders[0])
	case len(holders) == 1:
		return holders[0]
	}
	return predecessor
}

// nodeBehindSelector warns if a label selector also matches the node's server, which then cannot be drained. It refuses
// if inService is false.
func (c check) nodeBehindSelector(lb *hcloud.LoadBalancer, node spec.NodeArgs) {
	target := node.Target(lb)
	for _, entry := range lb.Targets {
		selector := spec.TargetOf(entry)
		if target.Value.In(slice.Map(entry.Targets, spec.TargetOf)) && !c.run.Leaving(lb.ID).Has(selector.Part()) {
			c.RefuseIf(spec.Is(node.InService, false), target.Meta, "%s is behind %s too, so it cannot be drained. "+
				"Set defaultTargets to false on the load balancer, or change the server's labels.",
				target.Value, selector)
		}
	}
}

// newNode checks that lb has room for the server, and can reach it.
func (c check) newNode(ctx context.Context, lb *hcloud.LoadBalancer, node spec.NodeArgs) error {
	target := node.Target(lb)
	if c.request.Preview && c.reshapes(lb) {
		return nil
	}
	need := plan.Load{Targets: 1}
	if c.request.Preview { // A preview has not added the earlier nodes, so count them too.
		need.Targets = c.run.Nodes.CountNewcomer(lb.Name, c.component())
	}
	others := spec.ServicesAndTargetsOf(lb).Without(spec.Parts{target.Value.Part()})
	if need.With(lb, others).Targets > lb.LoadBalancerType.MaxTargets {
		c.Refuse(target.Meta, "load balancer %d has no room for %s: %s allows %d targets. Give it a larger type.",
			lb.ID, target.Value, lb.LoadBalancerType.Name, lb.LoadBalancerType.MaxTargets)
	}
	subnetID, err := plan.SubnetOf(ctx, c.project, lb)
	if subnetID != "" {
		c.Spec.SubnetID = input.Of(subnetID)
	}
	switch {
	case err != nil:
		return err
	case subnetID == "" && (target.Value.Private || spec.IsPrivate(target.Value.Value)):
		c.Refuse(target.Meta, "load balancer %d is in no network, so it cannot reach %s over one. Give it a subnet.",
			lb.ID, target.Value)
		return nil
	case node.IP.Set:
		return c.dedicatedServer(ctx, target)
	default:
		return c.server(ctx, target)
	}
}
