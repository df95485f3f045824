package component

import (
	"context"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/group"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// AddServer registers a node's server, and returns once the engine has dealt with it.
func (g *nodeGroup) AddServer(n *group.Node) (id input.Field[string], server group.Server, err error) {
	// These hooks take the run's context, since Ctrl-C may end a drain: the other nodes serve meanwhile.
	ch := g.newChild(n.Suffix(), &child{
		beforeCreate: func(context.Context, *pulumi.ResourceHookArgs) error { return n.BeforeCreate(g.ctx.Context()) },
		beforeUpdate: func(_ context.Context, update *pulumi.ResourceHookArgs) error {
			of := resource.FromResourcePropertyMap
			return n.BeforeUpdate(g.ctx.Context(), of(update.OldInputs), of(update.OldOutputs), of(update.NewInputs))
		},
	})
	options := g.options(ch, append(serverOptions(n), g.afterIdentity)...)
	registered, err := hcloud.NewServer(g.ctx, ch.name, serverArgs(n), options)
	if err := g.add(ch, registered, err); err != nil {
		return id, server, err
	}
	if err := g.awaitChild(g.ctx, registered); err != nil {
		return id, server, err
	}
	known, outputs, err := stack.OutputsOf(g.ctx.Context(), g.request.MonitorEndpoint, g.urnOf(registered))
	g.servers.Put(n, registered)
	return input.Of(known, input.Mark{Unknown: known == ""}), group.ServerOf(outputs), err
}

func serverOptions(n *group.Node) []pulumi.ResourceOption {
	options := []pulumi.ResourceOption{
		pulumi.DeleteBeforeReplace(true), // The successor needs the name.
		pulumi.IgnoreChanges(n.IgnoredProperties()),
	}
	if n.Renamed {
		options = append(options, aliasOf(n.Stored))
	}
	if n.MayGetNewGeneration() {
		options = append(options, pulumi.ReplaceOnChanges([]string{"labels"}))
	}
	if n.MayBeHalfMade() {
		options = append(options, pulumi.ReplaceOnChanges([]string{"#initerror"}))
	}
	return options
}

func serverArgs(n *group.Node) *hcloud.ServerArgs {
	args := &hcloud.ServerArgs{
		Name: text(n.Name), ServerType: text(n.ServerType), Image: text(n.Image), Labels: textMap(n.ServerLabels()),
		KeepDisk: flag(n.KeepDisk), Backups: flag(n.Backups),
		ShutdownBeforeDeletion: pulumi.Bool(true), // The kubelet can then stop its pods.
	}
	if n.Location.Set {
		args.Location = text(n.Location)
	}
	if n.UserData.Set {
		args.UserData = text(n.UserData)
	}
	if n.SSHKeys.Set {
		args.SshKeys = texts(n.Keys())
	}
	if n.FirewallIDs.Set {
		args.FirewallIds = texts(n.FirewallIDs).ApplyT(func(ids []string) []int {
			return slice.Map(ids, func(id string) int { return int(spec.ID(id)) })
		}).(pulumi.IntArrayOutput)
	}
	if n.PlacementGroupID.Set {
		args.PlacementGroupId = numericID(text(n.PlacementGroupID))
	}
	if ipv4, ipv6, declared := n.PublicNet(); declared {
		args.PublicNets = hcloud.ServerPublicNetArray{
			hcloud.ServerPublicNetArgs{Ipv4Enabled: flag(ipv4), Ipv6Enabled: flag(ipv6)},
		}
	}
	if n.SubnetID.Set {
		// Without an empty aliasIps, hcloud detaches the server and attaches it again in every run.
		attachment := hcloud.ServerNetworkTypeArgs{SubnetId: text(n.SubnetID), AliasIps: pulumi.StringArray{}}
		if n.PrivateIP.Set {
			attachment.Ip = text(n.PrivateIP)
		}
		args.Networks = hcloud.ServerNetworkTypeArray{attachment}
	}
	return args
}
