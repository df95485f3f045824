package main

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// showResult prints a command's changes and what the plugin said, or returns its error.
func showResult(result sandbox.Result) error {
	if result.Err != nil {
		return result.Err
	}
	for _, step := range result.Changes() {
		if !strings.HasPrefix(step.Type, "pulumi:") {
			fmt.Printf("  %-7s %-54s %s\n", step.Op, step.Type, step.Name)
		}
	}
	for _, diagnostic := range result.Diagnostics {
		fmt.Printf("\n  %s: %s\n", diagnostic.Severity, diagnostic.Message)
	}
	return nil
}

func showOutputs(outputs map[string]any) {
	fmt.Println("\n  Outputs:")
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		fmt.Printf("    %-16s %v\n", name, outputs[name])
	}
}

// showSubnet prints who holds which address.
func (d *demo) showSubnet() {
	holders := map[netip.Addr]string{}
	for _, server := range d.cloud.Servers() {
		for _, attachment := range server.PrivateNet {
			holders[netip.MustParseAddr(attachment.IP)] = "server " + server.Name
		}
	}
	for _, lb := range d.cloud.LoadBalancers() {
		for _, attachment := range lb.PrivateNet {
			holders[netip.MustParseAddr(attachment.IP)] = "load balancer " + lb.Name
		}
	}
	fmt.Printf("  Subnet %s holds:\n", subnet)
	for _, addr := range slices.SortedFunc(maps.Keys(holders), netip.Addr.Compare) {
		fmt.Printf("    %-16s %s\n", addr, holders[addr])
	}
}

func (d *demo) showLoadBalancer(lb schema.LoadBalancer) {
	names := map[int64]string{}
	for _, server := range d.cloud.Servers() {
		names[server.ID] = server.Name
	}
	fmt.Printf("\n  Hetzner now has %s, an %s in %s:\n", lb.Name, lb.LoadBalancerType.Name, lb.Location.Name)
	for _, service := range lb.Services {
		fmt.Printf("    listens on %s %d", service.Protocol, service.ListenPort)
		if check := service.HealthCheck; check != nil && check.HTTP != nil {
			fmt.Printf(", healthy when %s answers %s", check.HTTP.Path, strings.Join(check.HTTP.StatusCodes, " or "))
		}
		fmt.Println()
	}
	for _, target := range lb.Targets {
		if target.LabelSelector == nil {
			continue
		}
		var matches []string
		for _, match := range target.Targets {
			matches = append(matches, names[match.Server.ID])
		}
		fmt.Printf("    targets %s: %s\n", target.LabelSelector.Selector, strings.Join(matches, ", "))
	}
}
