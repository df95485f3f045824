package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

func (d *demo) printf(format string, args ...any) { _, _ = fmt.Fprintf(d.out, format, args...) }

func (d *demo) showProgram(context.Context) error {
	resources := d.program().Resources
	for _, name := range slices.Sorted(maps.Keys(resources)) {
		d.printf("  %s:\n    type: %s\n    properties:\n", name, resources[name].Type)
		for _, input := range slices.Sorted(maps.Keys(resources[name].Properties)) {
			value, err := json.Marshal(resources[name].Properties[input])
			if err != nil {
				return err
			}
			d.printf("      %s: %s\n", input, value)
		}
	}
	return nil
}

// showResult prints a command's changes and what the plugin said, or returns its error.
func (d *demo) showResult(result sandbox.Result) error {
	if result.Err != nil {
		return result.Err
	}
	for _, step := range result.Changes() {
		if !strings.HasPrefix(step.Type, "pulumi:") {
			d.printf("  %-7s %-54s %s\n", step.Op, step.Type, step.Name)
		}
	}
	for _, diagnostic := range result.Diagnostics {
		if diagnostic.Message != "" { // An empty one only clears a line of progress.
			d.printf("\n  %s: %s\n", diagnostic.Severity, diagnostic.Message)
		}
	}
	return nil
}

func (d *demo) showOutputs(outputs map[string]any) {
	d.printf("\n  Outputs:\n")
	for _, name := range slices.Sorted(maps.Keys(outputs)) {
		d.printf("    %-16s %v\n", name, outputs[name])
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
	d.printf("  Subnet %s holds:\n", subnet)
	for _, addr := range slices.SortedFunc(maps.Keys(holders), netip.Addr.Compare) {
		d.printf("    %-16s %s\n", addr, holders[addr])
	}
}

func (d *demo) showLoadBalancer(lb schema.LoadBalancer) {
	d.printf("\n  Hetzner now has %s, an %s in %s:\n", lb.Name, lb.LoadBalancerType.Name, lb.Location.Name)
	for _, service := range lb.Services {
		d.printf("    listens on %s %d", service.Protocol, service.ListenPort)
		if check := service.HealthCheck; check != nil && check.HTTP != nil {
			d.printf(", healthy when %s answers %s", check.HTTP.Path, strings.Join(check.HTTP.StatusCodes, " or "))
		}
		d.printf("\n")
	}
	d.printf("    sends traffic to %s\n", strings.Join(slices.Sorted(maps.Keys(d.health())), ", "))
}
