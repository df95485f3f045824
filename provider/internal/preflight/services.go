package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// OnPort80 reports whether a live service uses port 80, which a redirect does too.
func OnPort80(service hcloud.LoadBalancerService) bool {
	return service.ListenPort == spec.HTTPPort || service.HTTP.RedirectHTTP
}

// blocksPort80 reports whether one of lb's services uses port 80 while a declared one needs it.
func blocksPort80(s *spec.Spec, lb *hcloud.LoadBalancer, service spec.Part) bool {
	return OnPort80(*cloud.ServiceOn(lb, service.Port())) && slices.ContainsFunc(s.Listeners, spec.Service.OnPort80)
}

// services checks the declared services against those that the load balancer has.
func (c check) services(context.Context) error {
	lb := c.SurvivingLoadBalancer()
	if lb == nil {
		return nil
	}
	for _, service := range c.Spec.Listeners {
		live := cloud.ServiceOn(lb, service.ListenPort.Value)
		if live != nil && c.servesForAnother(lb, live.ListenPort) && c.Spec.DefaultsAway(service, *live) {
			c.Refuse(c.Spec.Services.Meta, "port %d was opened by someone else and serves, and the defaults would send its traffic elsewhere. "+
				"To keep it, list it with protocol: %q, destinationPort: %d and proxyProtocol: %t.", live.ListenPort, live.Protocol, live.DestinationPort, live.Proxyprotocol)
		}
		if redirect := service.HTTP.Value.RedirectHTTP; live != nil && live.HTTP.RedirectHTTP && spec.Is(redirect, false) {
			c.Warn(redirect.Meta, "updating the service on port %d ends its redirect, which interrupts traffic on port 80.", live.ListenPort)
		}
		switch protocol, option := service.Protocol, c.request.BlockingOption(); {
		case !service.ChangesProtocol(live):
		case option != "":
			c.Refuse(protocol.Meta, "going from %s to %s removes the service on port %d, which the "+option+" option forbids. "+
				"Remove that option and run `pulumi up` before this change.", live.Protocol, protocol.Value, live.ListenPort)
		default:
			c.Warn(protocol.Meta, "going from %s to %s removes the service on port %d and adds it again, which interrupts its traffic.",
				live.Protocol, protocol.Value, live.ListenPort)
		}
	}
	for _, part := range c.undeclared().Where(spec.Part.IsService) {
		if blocksPort80(c.Spec, lb, part) {
			c.Refuse(c.Spec.Services.Meta, "port 80 is needed, and the undeclared service on port %d uses it. "+
				"Remove that service, or do without port 80.", part.Port())
		}
	}
	return nil
}

// servesForAnother reports whether a port serves that was opened by hand or by the cloud controller.
func (c check) servesForAnother(lb *hcloud.LoadBalancer, port int) bool {
	part := spec.ServiceOn(port)
	declaredBefore := c.request.Memory.Upgraded().Parts.Has(part) && lb.Labels[spec.ControllerLabel] == ""
	return c.Spec.KeepsServing() && !declaredBefore && !c.IsRecorded(c.request.State, part) && slices.Contains(health.Serving(lb, nil), port)
}
