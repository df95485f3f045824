package component

import (
	"context"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/group"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A registeredServer is a node's server once the engine has dealt with it.
type registeredServer struct {
	resource *hcloud.Server
	id       input.Field[string]
	outputs  property.Map
}

func (s registeredServer) decoded() group.Server { return group.ServerOf(s.outputs) }

// address marks one of the server's addresses as unknown if the server is yet to be made and may get one.
func (s registeredServer) address(output input.Field[string]) input.Field[string] {
	return input.Of(output.Value, output.Mark, input.Mark{Unknown: s.id.Unknown && output.Value == ""})
}

// AddServer registers a node's server, and returns its ID once the engine has dealt with it.
func (g *nodeGroup) AddServer(n *group.Node) (id input.Field[string], err error) {
	// These hooks take the run's context, since Ctrl-C may end a drain: the other nodes serve meanwhile.
	ch := g.newChild(n.Suffix(), &child{
		beforeCreate: func(context.Context, *pulumi.ResourceHookArgs) error { return n.BeforeCreate(g.ctx.Context()) },
		beforeUpdate: func(_ context.Context, update *pulumi.ResourceHookArgs) error {
			of := resource.FromResourcePropertyMap
			return n.BeforeUpdate(g.ctx.Context(), of(update.OldInputs), of(update.OldOutputs), of(update.NewInputs))
		},
	})
	registered, err := hcloud.NewServer(g.ctx, ch.name, serverArgs(n), g.options(ch, serverOptions(n)...))
	if err := g.add(ch, registered, err); err != nil {
		return id, err
	}
	if err := g.awaitChild(g.ctx, registered); err != nil {
		return id, err
	}
	known, outputs, err := stack.OutputsOf(g.ctx.Context(), g.request.MonitorEndpoint, g.urnOf(registered))
	id = input.Of(known, input.Mark{Unknown: known == ""})
	g.servers.Put(n, registeredServer{registered, id, outputs})
	return id, err
}

func serverOptions(n *group.Node) []pulumi.ResourceOption {
	options := []pulumi.ResourceOption{
		pulumi.DeleteBeforeReplace(true), // The successor needs the name.
		pulumi.IgnoreChanges(n.IgnoredProperties()),
	}
	if n.TakenOver {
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
	if ipv4, ipv6, declared := n.StoredServer().PublicNetFor(n.NodeGroupNode); declared {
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
