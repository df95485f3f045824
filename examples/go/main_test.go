package main

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

type mocks struct{}

// NewResource supplies the outputs that the program uses. A component's come from its plugin, which mocks do not run.
func (mocks) NewResource(args pulumi.MockResourceArgs) (string, resource.PropertyMap, error) {
	outputs := args.Inputs.Copy()
	if args.TypeToken == "hcloudx:index:ClusterLoadBalancer" {
		outputs["endpoint"] = resource.NewProperty("https://192.0.2.1:6443")
		outputs["privateIp"] = resource.NewProperty("10.0.1.254")
	}
	return "1", outputs, nil
}

func (mocks) Call(args pulumi.MockCallArgs) (resource.PropertyMap, error) { return args.Args, nil }

func TestTheProgramExportsTheEndpoint(t *testing.T) {
	exported := make(chan string, 1)
	err := pulumi.RunErr(func(ctx *pulumi.Context) error {
		if err := program(ctx); err != nil {
			return err
		}
		ctx.GetCurrentExportMap()["endpoint"].(pulumi.StringOutput).ApplyT(func(endpoint string) string {
			exported <- endpoint
			return endpoint
		})
		return nil
	}, pulumi.WithMocks("project", "stack", mocks{}))
	if err != nil {
		t.Fatal(err)
	}
	if endpoint := <-exported; endpoint != "https://192.0.2.1:6443" {
		t.Errorf("the endpoint is %q", endpoint)
	}
}
