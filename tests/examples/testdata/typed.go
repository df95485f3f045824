// IDs and enum constants go in with no conversion. typed.ts is the same program.
package main

import (
	"context"
	"strconv"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/sdk/go/hcloudx"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	server, err := hcloud.NewServer(ctx, "node", &hcloud.ServerArgs{
		ServerType: pulumi.String("cx23"), Image: pulumi.String("debian-13"), Location: pulumi.String("fsn1"),
	})
	if err != nil {
		return err
	}
	web, err := hcloudx.NewClusterLoadBalancer(ctx, "web", &hcloudx.ClusterLoadBalancerArgs{
		ClusterName: pulumi.String("prod"),
		Role:        hcloudx.RoleIngress,
		Algorithm:   hcloudx.AlgorithmLeastConnections,
		ServerIds:   pulumi.StringArray{server.ID()},
		Services:    hcloudx.ServiceArray{hcloudx.ServiceArgs{ListenPort: pulumi.Int(80), Protocol: hcloudx.ProtocolHTTP}},
	})
	if err != nil {
		return err
	}
	second, err := hcloud.NewServer(ctx, "second", &hcloud.ServerArgs{
		ServerType: pulumi.String("cx23"), Image: pulumi.String("debian-13"), Location: pulumi.String("fsn1"),
	})
	if err != nil {
		return err
	}
	if _, err = hcloudx.NewNodeTarget(ctx, "second", &hcloudx.NodeTargetArgs{LoadBalancerId: web.LoadBalancerId, ServerId: second.ID()}); err != nil {
		return err
	}
	spares, err := hcloudx.NewNodeGroup(ctx, "spares", &hcloudx.NodeGroupArgs{
		LoadBalancerIds: pulumi.StringArray{web.LoadBalancerId}, Nodes: hcloudx.NodeGroupNodeArray{},
	})
	if err != nil {
		return err
	}
	ctx.Export("spareIds", spares.ServerIds)
	return pool(ctx)
}

func pool(ctx *pulumi.Context) error {
	network, err := hcloud.NewNetwork(ctx, "net", &hcloud.NetworkArgs{IpRange: pulumi.String("10.0.0.0/16")})
	if err != nil {
		return err
	}
	subnet, err := hcloud.NewNetworkSubnet(ctx, "nodes", &hcloud.NetworkSubnetArgs{
		NetworkId: network.ID().ToStringOutput().ApplyT(strconv.Atoi).(pulumi.IntOutput),
		Type:      pulumi.String("cloud"), NetworkZone: pulumi.String("eu-central"), IpRange: pulumi.String("10.0.1.0/24"),
	})
	if err != nil {
		return err
	}
	api, err := hcloudx.NewClusterLoadBalancerPool(ctx, "api", &hcloudx.ClusterLoadBalancerPoolArgs{
		ClusterName:      pulumi.String("prod"),
		SubnetId:         subnet.ID(),
		Locations:        pulumi.ToStringArray([]string{"fsn1", "nbg1"}),
		StandbyLocations: pulumi.ToStringArray([]string{"fsn1"}),
		PrivateHostname:  pulumi.String("inner.example.com"),
		DefaultTargets:   pulumi.Bool(false),
	})
	if err != nil {
		return err
	}
	ctx.Export("endpoint", api.Endpoint)
	ctx.Export("joinEndpoint", api.JoinEndpoint)
	ctx.Export("networkId", api.NetworkId)
	return controlPlanes(ctx, api, subnet)
}

func controlPlanes(ctx *pulumi.Context, api *hcloudx.ClusterLoadBalancerPool, subnet *hcloud.NetworkSubnet) error {
	group, err := hcloudx.NewNodeGroup(ctx, "control-planes", &hcloudx.NodeGroupArgs{
		LoadBalancerIds: pulumi.StringArray{api.LoadBalancerIds.MapIndex(pulumi.String("nbg1"))},
		Nodes: hcloudx.NodeGroupNodeArray{
			hcloudx.NodeGroupNodeArgs{Name: pulumi.String("cp-1")},
			hcloudx.NodeGroupNodeArgs{
				Name: pulumi.String("cp-2"), ServerType: pulumi.String("cx33"), PrivateIp: pulumi.String("10.0.1.12"),
				UserData: pulumi.String("public"),
			},
		},
		SubnetId:   subnet.ID(),
		ServerType: pulumi.String("cx23"), Image: pulumi.String("debian-13"), Location: pulumi.String("fsn1"),
		UserData: pulumi.ToSecret(pulumi.String("join-token")).(pulumi.StringOutput),
	}, pulumi.Transforms([]pulumi.ResourceTransform{protectSecond}))
	if err != nil {
		return err
	}
	ctx.Export("firstId", group.ServerIds.MapIndex(pulumi.String("cp-1")))
	ctx.Export("firstIpv4", group.Ipv4s.MapIndex(pulumi.String("cp-1")))
	ctx.Export("secondPrivateIp", group.PrivateIps.MapIndex(pulumi.String("cp-2")))
	return nil
}

// protectSecond sets inputs of hcloud's Server that the group does not have.
func protectSecond(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
	if args.Name != "control-planes-cp-2" {
		return nil
	}
	args.Props["deleteProtection"], args.Props["rebuildProtection"] = pulumi.Bool(true), pulumi.Bool(true)
	return &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
}
