package component

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) services(made *parts) error {
	// The service that takes port 80 waits for the one that gives it up, so that one goes first.
	var givesUp80 []pulumi.Resource
	for _, takes80 := range []bool{false, true} {
		for i, service := range b.spec.Listeners {
			if service.OnPort80() != takes80 {
				continue
			}
			options := b.serviceOptions(made, service)
			if takes80 {
				options = append(options, after(givesUp80...))
			}
			key := strconv.Itoa(service.ListenPort.Value)
			if service.ListenPort.Unknown {
				key = placeholder(i)
			}
			child, err := hcloud.NewLoadBalancerService(b.ctx, b.name+"-service-"+key, serviceArgs(made, service, i), b.options(options...))
			if err := b.add(child, err); err != nil {
				return err
			}
			if lb := b.findings.Kept(); lb != nil {
				if live := cloud.ServiceOn(lb, service.ListenPort.Value); live != nil && preflight.OnPort80(*live) {
					givesUp80 = append(givesUp80, child)
				}
			}
		}
	}
	return nil
}

func (b *builder) serviceOptions(made *parts, service spec.Service) []pulumi.ResourceOption {
	port := service.ListenPort.Value
	rebuilds, replaced := b.memory.Rebuilt(port)
	options := []pulumi.ResourceOption{
		// A new protocol is a replacement, and needs the same port.
		pulumi.DeleteBeforeReplace(true),
		// The state can hold a service that a failed run never finished, or had already removed.
		pulumi.ReplacementTrigger(pulumi.Int(rebuilds)),
		pulumi.ResourceHooks(&pulumi.ResourceHookBinding{
			BeforeCreate: slices.Concat(made.hooks.makeRoom, made.hooks.clearLeftover),
			BeforeUpdate: slices.Concat(made.hooks.makeRoom, made.hooks.finish),
		}),
	}
	// A load balancer is born public, and must not listen until it has stopped being so.
	if !spec.Is(b.spec.PublicInterface, true) {
		options = append(options, after(made.address))
	}
	// Certificates must be out of use before they can go, which deleting the load balancer may not wait for.
	if service.Protocol.Value != spec.HTTPS {
		options = append(options, pulumi.DeletedWith(made.lb))
	}
	// Importing takes a service over with no gap, and does nothing if the state has it already.
	// The engine will not replace what it imports, so a port with that history has a hook instead.
	lb := b.findings.Kept()
	if lb != nil && spec.Is(made.lbID, spec.FormatID(lb.ID)) && !replaced && service.Protocol.Known() && cloud.ServiceOn(lb, port) != nil {
		options = append(options, pulumi.Import(pulumi.ID(fmt.Sprintf("%d__%d", lb.ID, port))))
	}
	return options
}

func serviceArgs(made *parts, service spec.Service, position int) *hcloud.LoadBalancerServiceArgs {
	args := &hcloud.LoadBalancerServiceArgs{
		LoadBalancerId:  made.lb.ID().ToStringOutput(),
		Protocol:        text(service.Protocol),
		ListenPort:      number(service.ListenPort),
		DestinationPort: number(service.DestinationPort),
		Proxyprotocol:   flag(service.ProxyProtocol),
		HealthCheck:     healthCheckArgs(service.HealthCheck.Value),
	}
	if http := service.HTTP.Value; !spec.Is(service.Protocol, spec.TCP) {
		args.Http = hcloud.LoadBalancerServiceHttpArgs{
			StickySessions: flag(http.StickySessions),
			CookieName:     text(http.CookieName),
			CookieLifetime: number(http.CookieLifetime),
			RedirectHttp:   flag(http.RedirectHTTP),
			TimeoutIdle:    number(http.TimeoutIdle),
			Certificates:   certificateIDs(made, service, position),
		}
	}
	return args
}

func healthCheckArgs(check spec.HealthCheck) hcloud.LoadBalancerServiceHealthCheckArgs {
	args := hcloud.LoadBalancerServiceHealthCheckArgs{
		Protocol: text(check.Protocol),
		Port:     number(check.Port),
		Interval: number(check.Interval),
		Timeout:  number(check.Timeout),
		Retries:  number(check.Retries),
	}
	if !spec.Is(check.Protocol, spec.TCP) {
		args.Http = hcloud.LoadBalancerServiceHealthCheckHttpArgs{
			Path:        text(check.Path),
			Domain:      text(check.Domain),
			Response:    text(check.Response),
			StatusCodes: texts(check.StatusCodes),
			Tls:         flag(check.TLS),
		}
	}
	return args
}
