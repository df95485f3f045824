// IDs and enum constants go in with no conversion. typed.ts is the same program.
package main

import (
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
	_, err = hcloudx.NewNodeTarget(ctx, "second", &hcloudx.NodeTargetArgs{LoadBalancerId: web.LoadBalancerId, ServerId: second.ID()})
	ctx.Export("joinEndpoint", web.JoinEndpoint)
	ctx.Export("networkId", web.NetworkId)
	return err
}
