package component

import (
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (b *builder) addServices() error {
	makeRoom := sync.OnceValue(func() error {
		return b.project.Remove(context.WithoutCancel(b.ctx.Context()), b.plan.Memory.Owner, spec.ID(b.lbID.Value),
			b.plan.Obstacles.Where(spec.Part.IsService)...)
	})
	// The service that takes port 80 waits for the one that gives it up, so that one goes first.
	var givesUp80 []pulumi.Resource
	for _, takes80 := range []bool{false, true} {
		order := after(givesUp80...)
		for i, service := range b.spec.Listeners {
			if service.OnPort80() != takes80 {
				continue
			}
			c := b.newChild("-service-"+childKey(strconv.Itoa(service.ListenPort.Value), service.ListenPort.Mark, i), b.serviceChild(service, makeRoom))
			register := func() error {
				registered, err := hcloud.NewLoadBalancerService(b.ctx, c.name, b.serviceArgs(service, i), b.options(c, order, b.serviceOptions(service)))
				return b.add(c, registered, err)
			}
			steps := []func() error{register}
			if b.plan.Replacing.Has(c.part) {
				// It is deleted and then made. If another child failed meanwhile, the engine would stop between the two.
				steps = []func() error{b.awaitChildren, func() error { return b.tryNewProtocol(service) }, register, b.awaitChildren}
			}
			if err := inOrder(steps...); err != nil {
				return err
			}
			if live := cloud.ServiceOn(b.plan.SurvivingLoadBalancer(), service.ListenPort.Value); live != nil && preflight.OnPort80(*live) {
				givesUp80 = append(givesUp80, c.resource)
			}
		}
	}
	return nil
}

func (b *builder) serviceChild(service spec.Service, makeRoom func() error) *child {
	part, owner, id := spec.ServiceOn(service.ListenPort.Value), b.plan.Memory.Owner, spec.ID(b.lbID.Value)
	return &child{
		part: part,
		beforeCreate: func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
			if b.warnOfService(service); b.ctx.DryRun() {
				return nil
			}
			if err := makeRoom(); err != nil || !b.plan.Live.Has(part) || !b.keepsLoadBalancer() {
				return err
			}
			return b.project.Remove(ctx, owner, id, part) // It has another protocol, or is what an unfinished replacement made.
		},
		beforeUpdate: func(ctx context.Context, update *pulumi.ResourceHookArgs) error {
			b.warnOfService(service)
			if err := b.tryChange(service); err != nil || b.ctx.DryRun() {
				return err
			}
			if err := makeRoom(); err != nil || b.plan.Live.Has(part) {
				return err
			}
			// The hcloud provider records a service that Hetzner accepts and fails to make, and cannot update it then.
			wanted := decode[struct {
				HTTP struct {
					Certificates []int64 `pulumi:"certificates"`
				} `pulumi:"http"`
			}](update.NewInputs)
			return b.project.Edit(ctx, owner, id, func(lb *cloud.Editor) error { return lb.AddService(ctx, service.Request(wanted.HTTP.Certificates)) })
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
	options := []pulumi.ResourceOption{pulumi.DeleteBeforeReplace(true), b.deletedWithLoadBalancer(), b.takingOver(part)}
	// A load balancer is born public, and must not listen until it has stopped being so.
	if !spec.Is(b.spec.PublicInterface, true) {
		options = append(options, after(&b.address))
	}
	// A live service is imported even if the state seems to have it, since this run's refresh may have failed to read it.
	// That does nothing if the state has it. But the engine cannot import over a predecessor.
	recorded := b.state.Child(b.urns(), "LoadBalancerService", "-service-"+part.Key)
	hasPredecessor := recorded.ID != "" && (recorded.ID != id || recorded.Protocol != service.Protocol.Value)
	if b.keepsLoadBalancer() && service.Protocol.Known() && b.plan.Live.Has(part) && !b.plan.Replacing.Has(part) && !hasPredecessor {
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
