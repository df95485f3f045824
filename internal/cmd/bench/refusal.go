package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// printRefusal counts the requests of a run with more selectors than any type can hold.
func printRefusal(ctx context.Context) error {
	p := newProject(simulator.Options{}, threeNodes)
	defer p.Close()
	selectors := make([]string, 400)
	for i := range selectors {
		selectors[i] = fmt.Sprint("pool=", i)
	}
	api := sandbox.Resource{Type: sandbox.ComponentType, Properties: object{"clusterName": "prod", "subnetId": p.subnetID(), "labelSelectors": selectors}}
	err := p.withStack(func(stack *sandbox.Stack) error {
		return deploy(ctx, stack, sandbox.Program{Resources: map[string]sandbox.Resource{"api": api}})
	})
	if !strings.Contains(fmt.Sprint(err), "No type is large enough") {
		return errors.Join(fmt.Errorf("%d selectors were not refused", len(selectors)), err)
	}
	fmt.Printf("\nRefusing %d selectors takes %d requests.\n", len(selectors), len(p.Requests()))
	return nil
}
