package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// services checks the declared services against those that the load balancer has.
func (c check) services(context.Context) error {
	lb := c.SurvivingLoadBalancer()
	if lb == nil {
		return nil
	}
	for _, service := range c.Spec.Listeners {
		live := cloud.ServiceOn(lb, service.ListenPort.Value)
		if live != nil && c.isForeignAndServing(lb, live.ListenPort) && c.Spec.DefaultsAway(service, *live) {
			c.Refuse(c.Spec.Services.Meta, "port %d was opened by someone else and serves, "+
				"and the defaults would send its traffic elsewhere. "+
				"To keep it, list it with protocol: %q, destinationPort: %d and proxyProtocol: %t.",
				live.ListenPort, live.Protocol, live.DestinationPort, live.Proxyprotocol)
		}
		redirect := service.HTTP.Value.RedirectHTTP
		if live != nil && live.HTTP.RedirectHTTP && spec.Is(redirect, false) {
			c.Warn(redirect.Meta,
				"updating the service on port %d ends its redirect, which interrupts traffic on port 80.",
				live.ListenPort)
		}
		switch protocol, option := service.Protocol, c.request.BlockingOption(); {
		case !service.ChangesProtocol(live):
		case option != "":
			c.Refuse(protocol.Meta, "going from %s to %s removes the service on port %d, which the "+option+
				" option forbids. Remove that option and run `pulumi up` before this change.",
				live.Protocol, protocol.Value, live.ListenPort)
		default:
			c.Warn(protocol.Meta,
				"going from %s to %s removes the service on port %d and adds it again, which interrupts its traffic.",
				live.Protocol, protocol.Value, live.ListenPort)
		}
	}
	for _, part := range c.Undeclared().Where(spec.Part.IsService) {
		if plan.BlocksPort80(c.Spec, lb, part) {
			c.Refuse(c.Spec.Services.Meta, "port 80 is needed, and the undeclared service on port %d uses it. "+
				"Remove that service, or do without port 80.", part.Port())
		}
	}
	return nil
}

// isForeignAndServing reports whether a port was opened by hand or by the cloud controller, and has a healthy target.
// It is false if the user has said that traffic may stop.
func (c check) isForeignAndServing(lb *hcloud.LoadBalancer, port int) bool {
	part := spec.ServiceOn(port)
	declaredBefore := c.request.Record.Upgraded().Parts.Has(part) && lb.Labels[spec.ControllerLabel] == ""
	foreign := !declaredBefore && !c.IsRecorded(c.request.State, part)
	return c.Spec.KeepsServing() && foreign && slices.Contains(c.Serving, port)
}
