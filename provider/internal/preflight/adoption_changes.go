package preflight

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// adoptionChanges refuses the changes that would interrupt traffic in the run that adopts a load balancer, and reports
// the others.
func (c check) adoptionChanges() {
	const remedy = " Adopting leaves no gap in service: remove this input, run `pulumi up`, and then set it."
	s, lb := c.Spec, c.Own.LoadBalancer
	if subnet, ok := s.Subnet(); ok && len(lb.PrivateNet) > 0 {
		current := cloud.AddressIn(lb, subnet)
		if pin, pinned := s.Pin(); !current.IsValid() {
			c.Refuse(s.SubnetID.Meta, "the load balancer to adopt is in subnet %s, not %s."+remedy,
				c.Record.Adopted.SubnetID.Value, subnet)
		} else if pinned && pin != current {
			c.Refuse(s.PrivateIP.Meta, "the load balancer to adopt is at %s, not %s."+remedy, current, pin)
		}
	}
	live := spec.TargetsOf(lb)
	for _, target := range s.KnownTargets() {
		if len(lb.PrivateNet) == 0 && target.Private && target.In(live) && !s.PrivateTargets.Set {
			c.Refuse(s.SubnetID.Meta, "the load balancer to adopt is in no network, "+
				"so %s would be removed and added again."+remedy+" Or set privateTargets to false to keep the route, "+
				"or to true to accept the gap.", target)
		}
	}
	c.openedPorts()
	c.addedRoutes()
	c.Note(s.Adopt.Meta, "taking over %s.", cloud.DescribeLoadBalancer(lb))
	if spec.Is(s.DeleteProtection, true) && !lb.Protection.Delete {
		c.Note(s.DeleteProtection.Meta, "adopting turns on Hetzner's protection against deletion.")
	}
}

// openedPorts names each port that the adoption opens, or sends elsewhere.
func (c check) openedPorts() {
	s, lb := c.Spec, c.Own.LoadBalancer
	// Do not refuse while defaultServices or a port is unknown: its value may turn out to be what the error asks for.
	portsKnown := s.DefaultServices.Known() &&
		!slices.ContainsFunc(s.Listeners, func(service spec.Service) bool { return service.ListenPort.Unknown })
	publicControlPlane := spec.Is(s.Role, spec.ControlPlane) && spec.Is(s.PublicInterface, true)
	roleForgotten := publicControlPlane && portsKnown && servesOtherThanAPI(lb)
	for _, service := range s.Listeners {
		port, destination := service.ListenPort, service.DestinationPort
		live, byDefault := cloud.ServiceOn(lb, port.Value), port.Path == ""
		switch {
		case port.Unknown:
		case live != nil:
			if destination.Known() && destination.Value != live.DestinationPort {
				c.Warn(destination.Meta,
					"adopting sends the traffic of port %d to port %d of the targets, and no longer to %d.",
					port.Value, destination.Value, live.DestinationPort)
			}
		case byDefault && port.Value == spec.APIPort && roleForgotten:
			c.Refuse(s.Role.Meta, `%q, the default, would publish the Kubernetes API on port 6443 of %s, `+
				`which does not look like the API's. Set role to "ingress", or defaultServices to false. `+
				`To publish the API, list port 6443 in services.`, s.Role.Value, cloud.DescribeLoadBalancer(lb))
		case byDefault:
			c.Warn(s.DefaultServices.Meta,
				"adopting opens port %d, a default of the role. Set defaultServices to false to leave it closed.",
				port.Value)
		default:
			c.Warn(port.Meta, "adopting opens port %d.", port.Value)
		}
		if service.Redirects() && !slices.ContainsFunc(lb.Services, plan.OnPort80) {
			c.Warn(service.HTTP.Value.RedirectHTTP.Meta, "adopting opens port 80, to redirect it to port %d.",
				port.Value)
		}
	}
	if spec.Is(s.PublicInterface, true) && !lb.PublicNet.Enabled {
		c.Warn(s.PublicInterface.Meta, "adopting opens every port of a private load balancer to the internet. "+
			"Remove this input to keep it private.")
	}
}

// servesOtherThanAPI guesses whether lb serves something other than the Kubernetes API, from its labels or else its
// services. Whether the user wrote role would be a better sign, but the SDKs fill in the default.
func servesOtherThanAPI(lb *hcloud.LoadBalancer) bool {
	role := spec.Role(lb.Labels["role"])
	if role == spec.Ingress || lb.Labels[spec.ControllerLabel] != "" {
		return true
	}
	toAPI := func(service hcloud.LoadBalancerService) bool { return service.DestinationPort == spec.APIPort }
	return role != spec.ControlPlane && len(lb.Services) > 0 && !slices.ContainsFunc(lb.Services, toAPI)
}

// addedRoutes names each target that the adoption adds, and the network that it joins.
func (c check) addedRoutes() {
	s, lb := c.Spec, c.Own.LoadBalancer
	for _, target := range s.Targets {
		if !target.Known() || target.Value.In(spec.TargetsOf(lb)) {
			continue
		}
		remedy := ""
		if target.Path == s.LabelSelectors.Path {
			remedy = " It is the role's default: declare the load balancer's own targets to do without it."
		}
		c.Warn(target.Meta, "adopting adds %s as a target, which then gets a share of the traffic."+remedy,
			target.Value)
	}
	if subnet, ok := s.Subnet(); ok && len(lb.PrivateNet) == 0 {
		c.Warn(s.SubnetID.Meta,
			"adopting attaches the load balancer to subnet %s, which opens its ports to that network.", subnet)
	}
	if c.Declared.Unknown {
		c.Warn(input.Meta{Path: s.Adopt.Path},
			"some inputs are not known yet, so adopting may add more ports and targets than this preview names.")
	}
}
