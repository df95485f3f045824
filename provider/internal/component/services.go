package component

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// addServices registers the declared services.
func (b *builder) addServices() error {
	// Retired services that take up a slot or a port go when the first new one is about to be written.
	makeRoom := sync.OnceValue(func() error {
		return b.project.Remove(context.WithoutCancel(b.ctx.Context()), b.plan.Record.Owner, spec.ID(b.lbID.Value),
			b.plan.Capacity.RemovedFirst.Where(spec.Part.IsService)...)
	})
	// The service that takes port 80 waits for the one that gives it up, so that one goes first.
	var givesUp80 []pulumi.Resource
	for _, takes80 := range []bool{false, true} {
		order := after(givesUp80...)
		for i, service := range b.spec.Listeners {
			if service.OnPort80() != takes80 {
				continue
			}
			ch, err := b.addService(service, i, order, makeRoom)
			if err != nil {
				return err
			}
			live := cloud.ServiceOn(b.plan.SurvivingLoadBalancer(), service.ListenPort.Value)
			if live != nil && plan.OnPort80(*live) {
				givesUp80 = append(givesUp80, ch.resource)
			}
		}
	}
	return nil
}

func (b *builder) addService(
	service spec.Service, position int, order pulumi.ResourceOption, makeRoom func() error,
) (*child, error) {
	key := childKey(strconv.Itoa(service.ListenPort.Value), service.ListenPort.Mark, position)
	ch := b.newChild("-service-"+key, b.serviceChild(service, makeRoom))
	register := func() error {
		options := b.options(ch, order, b.serviceOptions(service))
		registered, err := hcloud.NewLoadBalancerService(b.ctx, ch.name, b.serviceArgs(service, position), options)
		return b.add(ch, registered, err)
	}
	if !b.plan.Replacing.Has(ch.part) {
		return ch, register()
	}
	// The engine deletes the service and then makes it. If another child failed meanwhile, the run would stop between
	// the two, so nothing else is under way while it does.
	try := func() error { return b.tryNewProtocol(service) }
	return ch, inOrder(b.awaitChildren, try, register, b.awaitChildren)
}

// serviceChild has the hooks that make room for a service, and try its change, just before the engine writes it.
func (b *builder) serviceChild(service spec.Service, makeRoom func() error) *child {
	part, owner, id := spec.ServiceOn(service.ListenPort.Value), b.plan.Record.Owner, spec.ID(b.lbID.Value)
	return &child{
		part: part,
		beforeCreate: func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
			if b.warnOfService(service); b.ctx.DryRun() {
				return nil
			}
			if err := makeRoom(); err != nil || !b.plan.Existing.Has(part) || !b.keepsLoadBalancer() {
				return err
			}
			// The port has a service with another protocol, or one that an unfinished replacement has made.
			return b.project.Remove(ctx, owner, id, part)
		},
		beforeUpdate: func(ctx context.Context, update *pulumi.ResourceHookArgs) error {
			b.warnOfService(service)
			if err := b.tryChange(service); err != nil || b.ctx.DryRun() {
				return err
			}
			if err := makeRoom(); err != nil || b.plan.Existing.Has(part) {
				return err
			}
			// The hcloud provider records a service that Hetzner accepts and fails to make, and cannot update it then.
			wanted := decode[struct {
				HTTP struct {
					Certificates []int64 `pulumi:"certificates"`
				} `pulumi:"http"`
			}](update.NewInputs)
			return b.project.Edit(ctx, owner, id, func(lb *cloud.Editor) error {
				return lb.AddService(ctx, service.Request(wanted.HTTP.Certificates))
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

func (b *builder) serviceOptions(service spec.Service) pulumi.ResourceOption {
	part, id := spec.ServiceOn(service.ListenPort.Value), fmt.Sprintf("%s__%d", b.lbID.Value, service.ListenPort.Value)
	// A new protocol is a replacement, and needs the same port.
	options := []pulumi.ResourceOption{
		pulumi.DeleteBeforeReplace(true), b.deletedWithLoadBalancer(), b.takingOver(part),
	}
	// Hetzner creates every load balancer with a public interface. A private one must not listen until that is off.
	if !spec.Is(b.spec.PublicInterface, true) {
		options = append(options, after(&b.address))
	}
	// A live service is always imported, since this run's refresh may have dropped it from the state. An import does
	// nothing if the state has the same service, and fails if it has another one under this name.
	recorded := b.state.Service(b.urns(), service.ListenPort.Value)
	hasPredecessor := recorded.ID != "" && (recorded.ID != id || recorded.Protocol != service.Protocol.Value)
	staysAsItIs := service.Protocol.Known() && b.plan.Existing.Has(part) && !b.plan.Replacing.Has(part)
	if b.keepsLoadBalancer() && staysAsItIs && !hasPredecessor {
		options = append(options, pulumi.Import(pulumi.ID(id)))
	}
	return pulumi.Composite(options...)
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
