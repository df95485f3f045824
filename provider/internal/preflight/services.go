package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// OnPort80 reports whether a live service uses port 80, which a redirect does too.
func OnPort80(service hcloud.LoadBalancerService) bool {
	return service.ListenPort == spec.HTTPPort || service.HTTP.RedirectHTTP
}

func (c check) declaresPort80() bool {
	return slices.ContainsFunc(c.Spec.Listeners, spec.Service.OnPort80)
}

// services checks the declared services against those that the load balancer has.
func (c check) services(context.Context) error {
	lb := c.Kept()
	if lb == nil {
		return nil
	}
	for _, service := range c.Spec.Listeners {
		live := cloud.ServiceOn(lb, service.ListenPort.Value)
		if protocol := service.Protocol; service.ChangesProtocol(live) {
			c.Warn(protocol.Meta, "going from %s to %s removes the service on port %d and adds it again, which interrupts its traffic.",
				live.Protocol, protocol.Value, live.ListenPort)
		}
	}
	for _, live := range c.undeclaredServices() {
		if OnPort80(live) && c.declaresPort80() {
			c.Refuse(c.Spec.Services.Meta, "port 80 is needed, and the undeclared service on port %d uses it. "+
				"Remove that service, or do without port 80.", live.ListenPort)
		}
	}
	return nil
}

// undeclaredServices are those that someone else has added. They stay.
func (c check) undeclaredServices() []hcloud.LoadBalancerService {
	if c.Kept() == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.Own.Services), func(s hcloud.LoadBalancerService) bool {
		return slices.Contains(c.Memory.Declared.Ports, s.ListenPort)
	})
}

func (c check) describe(i spec.Inventory) (items []string) {
	for _, port := range i.Ports {
		items = append(items, c.Sprintf("the service on port %d", port))
	}
	for _, target := range i.Targets {
		items = append(items, target.String())
	}
	return items
}
