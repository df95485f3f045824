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
func constructNode(f *frame) (property.Map, error) {
	args, report := spec.ParseNode(f.request.Inputs)
	var predecessor stack.Resource
	var member input.Field[node.State]
	err := inOrder(
		func() error { return f.begin(report) },
		func() (err error) { predecessor, err = f.checkNode(args); return err },
		func() error {
			return f.addInternal(node.ClaimToken, f.newChild("-claim", &child{}), f.withConnection(node.Claimed{Node: args.Claim()}))
		},
		func() (err error) { member, err = f.addMember(args); return err },
		func() error { return f.recordTarget(args, member, predecessor) },
		f.awaitChildren,
	)
	return input.Encode(spec.NodeOutputs{LoadBalancerID: args.LoadBalancerID}), err
}

func (f *frame) checkNode(args spec.NodeArgs) (predecessor stack.Resource, err error) {
	if err := f.readState(false); err != nil || f.project == nil {
		return predecessor, cmp.Or(err, f.show(f.report))
	}
	f.Current.Put(args.LoadBalancerID.Value, f.project)
	f.project.Conceal(args.IP)
	f.Departures.Declare(args.Place())
	request := f.preflightRequest()
	// The stack may yet attach its own server to the network, or add a service to its own load balancer.
	request.DependenciesPending = f.ctx.DryRun() && slices.ContainsFunc(f.upstream, func(r pulumi.Resource) bool { return f.urnOf(r).Type().Package() == "hcloud" })
	predecessor, err = preflight.Node(f.ctx.Context(), request, args, f.report)
	return predecessor, cmp.Or(custom.Redact(f.report, err), f.show(f.report))
}

func (f *frame) addMember(args spec.NodeArgs) (state input.Field[node.State], err error) {
	if args.Machines, err = f.machines("serverId"); err != nil {
		return state, err
	}
	args.Front = input.Of(spec.Front{}, input.Mark{Unknown: f.project == nil || args.LoadBalancerID.Unknown})
	if args.Front.Known() {
		args.Front.Value = f.project.ChangeTo(args.Place().LoadBalancerID).Front
	}
	inputs := f.withConnection(args)
	inputs["serverStays"] = f.staysWith(f.sourcesOf([]string{"serverId"}, "Server"))
	// Under --replace, a successor that came first would lose its target with its predecessor.
	return addStateful[node.State](f, node.MemberToken, f.newChild("-member", &child{}), inputs,
		f.afterChildren(), pulumi.DeleteBeforeReplace(true), pulumi.IgnoreChanges(f.request.IgnoreChanges))
}

// recordTarget has hcloud's resource record what the member has added. A hand-written one of the same name becomes this child.
func (f *frame) recordTarget(args spec.NodeArgs, member input.Field[node.State], predecessor stack.Resource) error {
	if spec.Is(args.InService, false) {
		return nil
	}
	target := &hcloud.LoadBalancerTargetArgs{LoadBalancerId: numericID(text(args.LoadBalancerID)), Type: pulumi.String(args.Target(nil).Value.Kind)}
	if args.IP.Set {
		target.Ip = text(args.IP)
	} else {
		target.ServerId, target.UsePrivateIp = numericID(text(args.ServerID)), flag(input.Of(member.Value.Private, input.Mark{Unknown: f.ctx.DryRun()}))
	}
	// Only the member removes the target or changes its route.
	options := []pulumi.ResourceOption{f.afterChildren(), pulumi.RetainOnDelete(true), pulumi.IgnoreChanges([]string{"usePrivateIp"})}
	options = append(options, aliasOf(predecessor))
	c := f.newChild("", &child{})
	registered, err := hcloud.NewLoadBalancerTarget(f.ctx, c.name, target, f.options(c, options...))
	return f.add(c, registered, err)
}
