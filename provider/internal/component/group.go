package component

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/group"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/identity"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A nodeGroup is one NodeGroup under construction. It is the [group.Registrar] of its roll.
type nodeGroup struct {
	*component
	roll *group.Roll
	// afterIdentity makes a server go before the identity in a destroy, which then names the servers that are left.
	afterIdentity pulumi.ResourceOption
	// servers has each node's server once the engine has dealt with it.
	servers run.Table[*group.Node, pulumi.Resource]
}

// constructGroup returns when every node is healthy, so that whatever depends on the group waits too.
func constructGroup(c *component) (property.Map, error) {
	args, report := spec.ParseGroup(c.request.Inputs)
	if err := c.begin(report); err != nil {
		return property.Map{}, err
	}
	owner, err := c.addIdentity(identity.GroupToken)
	if err != nil {
		return property.Map{}, err
	}
	roll := group.NewRoll(c.groupRequest(args, owner), report)
	defer roll.Close()
	err = roll.Plan(c.ctx.Context(), report)
	if err == nil && !c.ctx.DryRun() {
		roll.Announce(report)
	}
	if err := cmp.Or(custom.Redact(report, err), c.show(report)); err != nil {
		return property.Map{}, err
	}

	g := &nodeGroup{component: c, roll: roll, afterIdentity: c.afterChildren()}
	if err := inOrder(g.addNodes, g.review, g.addDrain, c.awaitChildren); err != nil {
		return property.Map{}, err
	}
	return input.Encode(roll.Outputs()), nil
}

func (c *component) groupRequest(args spec.GroupArgs, owner input.Field[string]) group.Request {
	return group.Request{
		Args: args, Options: c.resourceOptions(), URNs: c.urns(), Owner: owner, State: c.state,
		Shared: c.run, Project: c.project, Preview: c.ctx.DryRun(),
		SourcesOf: func(name string) []resource.URN { return dependenciesOf(c.request.Inputs.Get(name)) },
		Progress: func(line string) {
			_ = c.ctx.Log.Info(line, &pulumi.LogArgs{Resource: c.self, Ephemeral: true})
		},
	}
}

func (g *nodeGroup) addNodes() error {
	err := g.roll.Run(g.ctx.Context(), g)
	if err != nil && g.ctx.Context().Err() == nil {
		return custom.Redact(g.report, err)
	}
	return err
}

func (g *nodeGroup) review() error {
	report := g.report.Branch()
	if g.ctx.DryRun() {
		g.roll.Review(report)
	}
	return g.show(report)
}

// AddPlace registers a node's [group.Place], and returns when the node is healthy or drained.
func (g *nodeGroup) AddPlace(n *group.Node) error {
	server, _ := g.servers.Get(n)
	place := n.PlaceInputs()
	inputs := g.withConnection(place)
	inputs["serverStays"] = g.replacementProbe([]pulumi.Resource{server})
	ch := g.newChild(n.Suffix()+"-place", &child{})
	// Under --replace the successor must come first, or the node would be drained without asking.
	options := []pulumi.ResourceOption{pulumi.DeleteBeforeReplace(false)}
	members := g.membersOf(n)
	if len(members) > 0 && g.state.Child(g.urns(), "NodePlace", n.Suffix()+"-place").URN == "" {
		options, members = append(options, aliasOf(members[0])), members[1:]
	}
	return inOrder(
		func() error { return g.addInternal(group.PlaceToken, ch, inputs, options...) },
		func() error { return g.awaitChild(g.ctx, ch.resource) },
		func() error { return g.retireMembers(n, members) },
		func() error { return g.takeOverTargets(n, place.ServerID, ch.resource) },
	)
}

// membersOf returns the children of NodeTargets that hold a node's server behind the group's load balancers. The group
// takes these over with aliases, so that the engine does not delete them. In a run that also upgrades hcloudx, it would
// leave that deletion to the old plugin, which knows nothing of the group and would drain the server.
func (g *nodeGroup) membersOf(n *group.Node) stack.State {
	ids := input.Flatten(g.roll.Args.LoadBalancerIDs).Value
	return g.state.Where(func(r stack.Resource) bool {
		return r.URN.Type() == node.Token && slices.ContainsFunc(r.Places, func(place spec.Place) bool {
			return place.Target.Key == n.Stored.ID && slices.Contains(ids, spec.FormatID(place.LoadBalancerID))
		})
	})
}

// retireMembers turns each member into a child that does nothing, and that the next run drops.
func (g *nodeGroup) retireMembers(n *group.Node, members stack.State) error {
	for _, member := range members {
		ch := g.newChild(n.Suffix()+"-retired-"+spec.Digest(string(member.URN)), &child{})
		if err := g.addInternal(node.RetiredClaimToken, ch, g.withConnection(struct{}{}), aliasOf(member)); err != nil {
			return err
		}
	}
	return nil
}

// takeOverTargets deals with hcloud's target resources for a node's server, such as those of serverIds. The engine
// would remove the target with such a resource. So it becomes a retained child, which stays for as long as the server.
func (g *nodeGroup) takeOverTargets(n *group.Node, serverID input.Field[string], place pulumi.Resource) error {
	target := spec.Target{Kind: spec.ServerTarget, Value: serverID.Value}
	for _, id := range g.roll.Args.LoadBalancerIDs.Value {
		holders := g.state.Where(func(r stack.Resource) bool {
			return r.Is(spec.ID(id.Value), target.Part()) && !r.IsNodeTargets()
		})
		if len(holders) == 0 || spec.Is(n.InService, false) {
			continue
		}
		ch := g.newChild(n.Suffix()+"-target-"+spec.Digest(id.Value), &child{})
		registered, err := hcloud.NewLoadBalancerTarget(g.ctx, ch.name, &hcloud.LoadBalancerTargetArgs{
			LoadBalancerId: numericID(text(id)), Type: pulumi.String(target.Kind), ServerId: numericID(text(serverID)),
		}, g.options(ch,
			after(place), aliasOf(holders[0]),
			pulumi.RetainOnDelete(true), pulumi.IgnoreChanges([]string{"usePrivateIp"}),
		))
		if err := g.add(ch, registered, err); err != nil {
			return err
		}
	}
	return nil
}

func (g *nodeGroup) addDrain() error {
	inputs := g.withConnection(g.roll.DrainInputs())
	// Under --replace the successor must come first, or every node would be drained.
	return g.addInternal(group.DrainToken, g.newChild("-drain", &child{}), inputs,
		g.afterChildren(), pulumi.DeleteBeforeReplace(false))
}
