package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// printRefusal counts the requests of a run with more selectors than any type can hold.
func printRefusal(ctx context.Context) error {
	p := newProject(0, threeNodes)
	defer p.Close()
	selectors := make([]string, 400)
	for i := range selectors {
		selectors[i] = fmt.Sprint("pool=", i)
	}
	dir, err := os.MkdirTemp("", "bench")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	stack, err := newStack(dir, p)
	if err != nil {
		return err
	}
	defer stack.Close()
	api := sandbox.Resource{Type: sandbox.ComponentType, Properties: object{"clusterName": "prod", "subnetId": p.subnetID(), "labelSelectors": selectors}}
	if err := stack.SetProgram(sandbox.Program{Resources: map[string]sandbox.Resource{"api": api}}); err != nil {
		return err
	}
	if up := stack.Up(ctx); up.Err == nil || !strings.Contains(up.Output, "No type is large enough") {
		return fmt.Errorf("%d selectors were not refused:\n%s", len(selectors), up.Output)
	}
	fmt.Printf("\nRefusing %d selectors takes %d requests.\n", len(selectors), len(p.Requests()))
	return nil
}
