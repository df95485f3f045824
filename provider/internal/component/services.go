package component

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// comesLast is true of a new service that a destroy removes by itself, so that a run which fails before its guard seldom has one.
func (b *builder) comesLast(service spec.Service) bool {
	return service.ManagedCertificateDomains.Set && !b.plan.Live.Has(spec.ServiceOn(service.ListenPort.Value))
}

func (b *builder) services(last bool) error {
	makeRoom := sync.OnceValue(func() error {
		return b.project.Remove(context.WithoutCancel(b.ctx.Context()), b.plan.Memory.Owner, spec.ID(b.lbID.Value),
			b.plan.Obstacles.Where(spec.Part.IsService)...)
	})
	// The service that takes port 80 waits for the one that gives it up, so that one goes first.
	var givesUp80 []pulumi.Resource
	for _, takes80 := range []bool{false, true} {
		for i, service := range b.spec.Listeners {
			if service.OnPort80() != takes80 || b.comesLast(service) != last {
				continue
			}
			key := childKey(strconv.Itoa(service.ListenPort.Value), service.ListenPort.Mark, i)
			c := b.newChild("-service-"+key, b.serviceChild(service, makeRoom))
			options := b.serviceOptions(service)
			if takes80 {
				options = append(options, after(givesUp80...))
			}
			register := func() error {
				registered, err := hcloud.NewLoadBalancerService(b.ctx, c.name, b.serviceArgs(service, i), b.options(c, options...))
				return b.add(c, registered, err)
			}
			live := cloud.ServiceOn(b.plan.Kept(), service.ListenPort.Value)
			if service.ChangesProtocol(live) {
				register = b.alone(register)
			}
			if err := register(); err != nil {
				return err
			}
			if live != nil && preflight.OnPort80(*live) {
				givesUp80 = append(givesUp80, c.resource)
			}
		}
	}
	return nil
}

func (b *builder) serviceChild(service spec.Service, makeRoom func() error) *child {
	part := spec.ServiceOn(service.ListenPort.Value)
	return &child{
		part: part,
		beforeCreate: func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
			b.warnOfService(service)
			switch {
			case b.importsService(service):
				return fmt.Errorf("%s cannot be replaced on request: run without --replace. To make it anew, "+
					"run `pulumi destroy --target <its URN> --target-dependents`, and then `pulumi up`", part)
			case b.ctx.DryRun():
				return nil
			case b.plan.Live.Has(part) && !b.lbChild.created.Load():
				// It has another protocol, or is what an unfinished replacement made.
				return errors.Join(makeRoom(), b.project.Remove(ctx, b.plan.Memory.Owner, spec.ID(b.lbID.Value), part))
			default:
				return makeRoom()
			}
		},
		beforeUpdate: func(ctx context.Context, update *pulumi.ResourceHookArgs) error {
			b.warnOfService(service)
			if b.ctx.DryRun() {
				return nil
			}
			if err := makeRoom(); err != nil || b.plan.Live.Has(part) {
				return err
			}
			// The hcloud provider records a service that Hetzner accepts and fails to make, and cannot update it then.
			return b.project.Edit(ctx, b.plan.Memory.Owner, spec.ID(b.lbID.Value), func(lb *cloud.Editor) error {
				if cloud.ServiceOn(lb.LoadBalancer, part.Port()) != nil {
					return nil
				}
				return lb.Do(ctx, "add_service", inAPIWords(plain(update.NewInputs)))
			})
		},
	}
}

// warnOfService is called only when the service is written, since a warning in every run would go unread.
func (b *builder) warnOfService(service spec.Service) {
	report := b.report.Branch()
	b.spec.WarnOfService(service, report)
	_ = b.show(report)
}

var capital = regexp.MustCompile(`[A-Z]`)

// inAPIWords turns the inputs of hcloud's service into a request. The API has the same names in snake case.
func inAPIWords(inputs map[string]any) cloud.Body {
	body := cloud.Body{}
	for name, value := range inputs {
		if object, nested := value.(map[string]any); nested {
			value = inAPIWords(object)
		}
		if name != "__defaults" && name != "loadBalancerId" {
			body[strings.ToLower(capital.ReplaceAllString(name, "_$0"))] = value
		}
	}
	return body
}

func (b *builder) serviceOptions(service spec.Service) []pulumi.ResourceOption {
	options := []pulumi.ResourceOption{
		// A new protocol is a replacement, and needs the same port.
		pulumi.DeleteBeforeReplace(true),
		// A managed certificate must be out of use before it can go, and nothing waits for the load balancer's deletion by then.
		b.skippedInDestroy(!service.ManagedCertificateDomains.Set),
	}
	// A load balancer is born public, and must not listen until it has stopped being so.
	if !spec.Is(b.spec.PublicInterface, true) {
		options = append(options, after(b.address.resource))
	}
	if b.importsService(service) {
		options = append(options, pulumi.Import(pulumi.ID(fmt.Sprintf("%s__%d", b.lbID.Value, service.ListenPort.Value))))
	}
	return options
}

func (b *builder) serviceArgs(service spec.Service, position int) *hcloud.LoadBalancerServiceArgs {
	args := &hcloud.LoadBalancerServiceArgs{
		LoadBalancerId:  b.lb.ID().ToStringOutput(),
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
			Certificates:   b.certificateIDs(service, position),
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
