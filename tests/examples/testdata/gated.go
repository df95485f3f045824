// A pool with a gate in each location. One network waits for a gate by DependsOn, and one by using its output.
package main

import (
	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumihcloudx/pulumi-hcloudx/sdk/go/hcloudx"
)

func main() { pulumi.Run(program) }

func program(ctx *pulumi.Context) error {
	// Package config needs a module that the Go example's go.sum lacks.
	subnetID, _ := ctx.GetConfig(ctx.Project() + ":subnetId")
	timeout, _ := ctx.GetConfig(ctx.Project() + ":timeout")
	locations := []string{"fsn1", "nbg1"}
	pool, err := hcloudx.NewClusterLoadBalancerPool(ctx, "web", &hcloudx.ClusterLoadBalancerPoolArgs{
		ClusterName:         pulumi.String("prod"),
		Role:                hcloudx.RoleIngress,
		SubnetId:            pulumi.String(subnetID),
		Locations:           pulumi.ToStringArray(locations),
		Hostname:            pulumi.String("example.com"),
		AdditionalHostnames: pulumi.StringArray{pulumi.String("*.apps.example.com")},
		DnsZone:             pulumi.String("example.com"),
		DnsTtl:              pulumi.Int(60),
	})
	if err != nil {
		return err
	}
	ctx.Export("ipv4s", pool.Ipv4s)
	ctx.Export("privateIps", pool.PrivateIps)

	gates := map[string]*hcloudx.HealthGate{}
	for _, location := range locations {
		gates[location], err = hcloudx.NewHealthGate(ctx, location, &hcloudx.HealthGateArgs{
			LoadBalancerId: pool.LoadBalancerIds.MapIndex(pulumi.String(location)),
			Ports:          pulumi.IntArray{pulumi.Int(443)},
			Timeout:        pulumi.String(timeout),
		})
		if err != nil {
			return err
		}
	}

	_, err = hcloud.NewNetwork(ctx, "by-option", &hcloud.NetworkArgs{
		Name: pulumi.String("by-option"), IpRange: pulumi.String("10.1.0.0/16"),
	}, pulumi.DependsOn([]pulumi.Resource{gates["fsn1"]}))
	if err != nil {
		return err
	}
	_, err = hcloud.NewNetwork(ctx, "by-output", &hcloud.NetworkArgs{
		Name: pulumi.Sprintf("by-output-%s", gates["nbg1"].LoadBalancerId), IpRange: pulumi.String("10.2.0.0/16"),
	})
	return err
}
