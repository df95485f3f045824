package main

import (
	"strconv"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumihcloudx/pulumi-hcloudx/sdk/go/hcloudx"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	network, err := hcloud.NewNetwork(ctx, "cluster", &hcloud.NetworkArgs{IpRange: pulumi.String("10.0.0.0/16")})
	if err != nil {
		return err
	}
	subnet, err := hcloud.NewNetworkSubnet(ctx, "nodes", &hcloud.NetworkSubnetArgs{
		NetworkId:   network.ID().ToStringOutput().ApplyT(strconv.Atoi).(pulumi.IntOutput),
		Type:        pulumi.String("cloud"),
		NetworkZone: pulumi.String("eu-central"),
		IpRange:     pulumi.String("10.0.1.0/24"),
	})
	if err != nil {
		return err
	}

	api, err := hcloudx.NewClusterLoadBalancer(ctx, "api", &hcloudx.ClusterLoadBalancerArgs{
		ClusterName: pulumi.String("prod"),
		SubnetId:    subnet.ID(),
	})
	if err != nil {
		return err
	}

	ctx.Export("endpoint", api.Endpoint)
	ctx.Export("privateIp", api.PrivateIp)
	return nil
}
