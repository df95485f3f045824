package component

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// constructNode returns when the server is healthy or drained, so that whatever depends on the NodeTarget waits too.
func constructNode(c *component) (property.Map, error) {
	args, report := spec.ParseNode(c.request.Inputs)
	var predecessor stack.Resource
	var added input.Field[node.State]
	err := inOrder(
		func() error { return c.begin(report) },
		func() (err error) { predecessor, err = c.checkNode(args); return err },
		func() (err error) { added, err = c.addNode(args); return err },
		func() error { return c.recordTarget(args, added, predecessor) },
		c.unprotectOldClaim,
		c.awaitChildren,
	)
	return input.Encode(spec.NodeOutputs{LoadBalancerID: args.LoadBalancerID}), err
}

// checkNode runs preflight, and returns the target resource that the NodeTarget takes over, if any.
func (c *component) checkNode(args spec.NodeArgs) (predecessor stack.Resource, err error) {
	if err := c.readState(false); err != nil || c.project == nil {
		return predecessor, cmp.Or(err, c.show(c.report))
	}
	c.share(args.LoadBalancerID.Value)
	request := c.planRequest()
	// The stack may yet attach its own server to the network, or add a service to its own load balancer.
	isHcloud := func(r pulumi.Resource) bool { return c.urnOf(r).Type().Package() == "hcloud" }
	request.DependenciesPending = c.ctx.DryRun() && slices.ContainsFunc(c.upstream, isHcloud)
	predecessor, err = preflight.Node(c.ctx.Context(), c.run, request, args, c.report)
	return predecessor, cmp.Or(custom.Redact(c.report, err), c.show(c.report))
}

// addNode registers [node.Resource], and returns its state once the server is healthy or drained.
func (c *component) addNode(args spec.NodeArgs) (state input.Field[node.State], err error) {
	if args.Fingerprints, err = c.fingerprints("serverId"); err != nil {
		return state, err
	}
	attachments, err := c.attachmentsOf(args.ServerID.Value)
	if err != nil {
		return state, err
	}
	announced, _ := c.run.Announcements.Get(args.Place().LoadBalancerID)
	args.Parent = input.Of(announced.Parent, input.Mark{Unknown: c.project == nil || args.LoadBalancerID.Unknown})
	args.StaysBehind = c.loadBalancersThatMayBeLeaving()

	inputs := c.withConnection(args)
	inputs["serverStays"] = c.replacementProbe(append(c.sourcesOf([]string{"serverId"}, "Server"), attachments...))
	// Under --replace the old resource must go first, or its deletion would remove the new one's target.
	return addStateful[node.State](c, node.Token, c.newChild(node.Suffix, &child{}), inputs,
		pulumi.DeleteBeforeReplace(true), pulumi.IgnoreChanges(c.request.IgnoreChanges))
}

// loadBalancersThatMayBeLeaving returns those of the NodeTarget's stored load balancers whose components have not been
// constructed in this run. That does not prove that they have left the program, so it only ever keeps a target.
func (c *component) loadBalancersThatMayBeLeaving() (ids []int64) {
	for _, place := range c.state.Child(c.urns(), "NodeMember", node.Suffix).Places {
		id := place.LoadBalancerID
		if slices.ContainsFunc(c.state.Of(id), stack.Resource.IsOurs) && !c.run.Announcements.Has(id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// recordTarget registers hcloud's resource for the target that [node.Resource] has added, so that the state shows it.
// If another resource held that target, which is the predecessor, an alias turns it into this child.
func (c *component) recordTarget(args spec.NodeArgs, added input.Field[node.State], predecessor stack.Resource) error {
	if spec.Is(args.InService, false) {
		return nil
	}
	target := &hcloud.LoadBalancerTargetArgs{
		LoadBalancerId: numericID(text(args.LoadBalancerID)), Type: pulumi.String(args.Target(nil).Value.Kind),
	}
	if args.IP.Set {
		target.Ip = text(args.IP)
	} else {
		target.ServerId = numericID(text(args.ServerID))
		target.UsePrivateIp = flag(input.Of(added.Value.Private, input.Mark{Unknown: c.ctx.DryRun()}))
	}
	ch := c.newChild("", &child{})
	options := []pulumi.ResourceOption{
		c.afterChildren(), aliasOf(predecessor),
		// Only node.Resource removes the target or changes its route.
		pulumi.RetainOnDelete(true), pulumi.IgnoreChanges([]string{"usePrivateIp"}),
		// A server that node.Resource ignores must not be added here.
		pulumi.IgnoreChanges(c.request.IgnoreChanges),
	}
	registered, err := hcloud.NewLoadBalancerTarget(c.ctx, ch.name, target, c.options(ch, options...))
	return c.add(ch, registered, err)
}
