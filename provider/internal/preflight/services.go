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

func declaresPort80(s *spec.Spec) bool {
	return slices.ContainsFunc(s.Listeners, spec.Service.OnPort80)
}

// services checks the declared services against those that the load balancer has.
func (c check) services(context.Context) error {
	lb := c.Kept()
	if lb == nil {
		return nil
	}
	for _, service := range c.Spec.Listeners {
		live := cloud.ServiceOn(lb, service.ListenPort.Value)
		switch protocol, option := service.Protocol, c.request.Keeping(); {
		case !service.ChangesProtocol(live):
		case option != "":
			c.Refuse(protocol.Meta, "going from %s to %s removes the service on port %d, which the "+option+" option forbids. "+
				"Remove that option and run `pulumi up` before this change.", live.Protocol, protocol.Value, live.ListenPort)
		default:
			c.Warn(protocol.Meta, "going from %s to %s removes the service on port %d and adds it again, which interrupts its traffic.",
				live.Protocol, protocol.Value, live.ListenPort)
		}
	}
	for _, live := range c.undeclaredServices() {
		if OnPort80(live) && declaresPort80(c.Spec) {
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
		return c.Memory.Ledger.Owned().Has(spec.ServiceOn(s.ListenPort))
	})
}
