package component

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) services(made *parts) error {
	makeRoom := sync.OnceValue(func() error {
		return b.project.Remove(context.WithoutCancel(b.ctx.Context()), b.plan.Memory.Owner, spec.ID(made.lbID.Value),
			b.plan.Obstacles.Where(spec.Part.IsService)...)
	})
	// The service that takes port 80 waits for the one that gives it up, so that one goes first.
	var givesUp80 []pulumi.Resource
	for _, takes80 := range []bool{false, true} {
		for i, service := range b.spec.Listeners {
			if service.OnPort80() != takes80 {
				continue
			}
			key := strconv.Itoa(service.ListenPort.Value)
			if service.ListenPort.Unknown {
				key = placeholder(i)
			}
			c := b.newChild("-service-"+key, b.serviceChild(made, service, makeRoom))
			options := b.serviceOptions(made, service)
			if takes80 {
				options = append(options, after(givesUp80...))
			}
			registered, err := hcloud.NewLoadBalancerService(b.ctx, c.name, serviceArgs(made, service, i), b.options(c, options...))
			if err := b.add(c, registered, err); err != nil {
				return err
			}
			if live := cloud.ServiceOn(b.plan.Kept(), service.ListenPort.Value); live != nil && preflight.OnPort80(*live) {
				givesUp80 = append(givesUp80, registered)
			}
		}
	}
	return nil
}

func (b *builder) serviceChild(made *parts, service spec.Service, makeRoom func() error) *child {
	part := spec.ServiceOn(service.ListenPort.Value)
	return &child{
		part: part,
		beforeCreate: func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
			switch {
			case b.importsService(made, service):
				return fmt.Errorf("%s cannot be replaced on request: run without --replace. To make it anew, "+
					"run `pulumi destroy --target <its URN> --target-dependents`, and then `pulumi up`", part)
			case b.ctx.DryRun():
				return nil
			case b.plan.Live.Has(part) && !made.created:
				// It has another protocol, or is what an unfinished replacement made.
				return errors.Join(makeRoom(), b.project.Remove(ctx, b.plan.Memory.Owner, spec.ID(made.lbID.Value), part))
			default:
				return makeRoom()
			}
		},
		beforeUpdate: func(ctx context.Context, update *pulumi.ResourceHookArgs) error {
			if b.ctx.DryRun() {
				return nil
			}
			if err := makeRoom(); err != nil || b.plan.Live.Has(part) {
				return err
			}
			// The hcloud provider records a service that Hetzner accepts and fails to make, and cannot update it then.
			return b.project.Edit(ctx, b.plan.Memory.Owner, spec.ID(made.lbID.Value), func(lb *cloud.Editor) error {
				return lb.EnsureService(ctx, part.Port(), decode[serviceBody](update.NewInputs))
			})
		},
	}
}

func (b *builder) serviceOptions(made *parts, service spec.Service) []pulumi.ResourceOption {
	options := []pulumi.ResourceOption{
		// A new protocol is a replacement, and needs the same port.
		pulumi.DeleteBeforeReplace(true),
		// A managed certificate must be out of use before it can go, and nothing waits for the load balancer's deletion by then.
		b.deletedWithLoadBalancer(made, !service.ManagedCertificateDomains.Set),
	}
	// A load balancer is born public, and must not listen until it has stopped being so.
	if !spec.Is(b.spec.PublicInterface, true) {
		options = append(options, after(made.address.resource))
	}
	if b.importsService(made, service) {
		options = append(options, pulumi.Import(pulumi.ID(fmt.Sprintf("%s__%d", made.lbID.Value, service.ListenPort.Value))))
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
