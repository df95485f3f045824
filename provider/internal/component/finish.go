package component

import (
	"context"
	"maps"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// finish makes the write that a failed run left undone. The hcloud provider can store new values
// although it failed to send them, and then finds nothing to do when the engine asks it again.
func (b *builder) finish(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	switch child.Type.Name() {
	case "LoadBalancer":
		return b.finishLoadBalancer(ctx, child)
	case "LoadBalancerService":
		return b.finishService(ctx, child)
	default:
		return b.reissue(ctx, child)
	}
}

// reissue asks again for a certificate that could not be issued.
func (b *builder) reissue(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	certificate, err := b.project.Certificate(ctx, spec.ID(string(child.ID)))
	if certificate == nil || certificate.Status == nil || !certificate.Status.IsFailed() {
		return err
	}
	return b.project.Await(ctx)(b.project.Client.Certificate.RetryIssuance(ctx, certificate))
}

// loadBalancerValues are the properties of an hcloud.LoadBalancer that change in place.
type loadBalancerValues struct {
	Name      string            `pulumi:"name"`
	Type      string            `pulumi:"loadBalancerType"`
	Protected bool              `pulumi:"deleteProtection"`
	Labels    map[string]string `pulumi:"labels"`
	Algorithm struct {
		Type hcloud.LoadBalancerAlgorithmType `pulumi:"type"`
	} `pulumi:"algorithm"`
}

func (b *builder) finishLoadBalancer(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	lb := b.findings.Kept()
	if lb == nil || spec.ID(string(child.ID)) != lb.ID {
		return nil
	}
	want, stored := valuesOf[loadBalancerValues](child.NewInputs), valuesOf[loadBalancerValues](child.OldOutputs)
	client, await := &b.project.Client.LoadBalancer, b.project.Await(ctx)
	for _, field := range []struct {
		missed bool
		write  func() error
	}{
		{missed(want.Name, stored.Name, lb.Name), func() error {
			_, _, err := client.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Name: want.Name})
			return err
		}},
		{maps.Equal(want.Labels, stored.Labels) && !b.labelsAreLive(), func() error {
			_, _, err := client.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Labels: want.Labels})
			return err
		}},
		{missed(want.Type, stored.Type, lb.LoadBalancerType.Name), func() error {
			return await(client.ChangeType(ctx, lb, hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: want.Type}}))
		}},
		{missed(want.Algorithm.Type, stored.Algorithm.Type, lb.Algorithm.Type), func() error {
			return await(client.ChangeAlgorithm(ctx, lb, hcloud.LoadBalancerChangeAlgorithmOpts{Type: want.Algorithm.Type}))
		}},
		{missed(want.Protected, stored.Protected, lb.Protection.Delete), func() error {
			return await(client.ChangeProtection(ctx, lb, hcloud.LoadBalancerChangeProtectionOpts{Delete: &want.Protected}))
		}},
	} {
		if !field.missed {
			continue
		}
		if err := b.project.Retry(ctx, field.write); err != nil {
			return err
		}
	}
	return nil
}

func missed[T comparable](want, stored, live T) bool { return stored == want && live != want }

// serviceValues are the properties of an hcloud.LoadBalancerService.
type serviceValues struct {
	ListenPort      int                                `pulumi:"listenPort"`
	Protocol        hcloud.LoadBalancerServiceProtocol `pulumi:"protocol"`
	DestinationPort *int                               `pulumi:"destinationPort"`
	ProxyProtocol   *bool                              `pulumi:"proxyprotocol"`
	HealthCheck     struct {
		Protocol hcloud.LoadBalancerServiceProtocol `pulumi:"protocol"`
		Port     *int                               `pulumi:"port"`
		Interval int                                `pulumi:"interval"`
		Timeout  int                                `pulumi:"timeout"`
		Retries  *int                               `pulumi:"retries"`
		HTTP     *struct {
			Domain      *string  `pulumi:"domain"`
			Path        *string  `pulumi:"path"`
			Response    *string  `pulumi:"response"`
			StatusCodes []string `pulumi:"statusCodes"`
			TLS         *bool    `pulumi:"tls"`
		} `pulumi:"http"`
	} `pulumi:"healthCheck"`
	HTTP *struct {
		CookieName     *string `pulumi:"cookieName"`
		CookieLifetime int     `pulumi:"cookieLifetime"`
		Certificates   []int64 `pulumi:"certificates"`
		RedirectHTTP   *bool   `pulumi:"redirectHttp"`
		StickySessions *bool   `pulumi:"stickySessions"`
		TimeoutIdle    int     `pulumi:"timeoutIdle"`
	} `pulumi:"http"`
}

// finishService acts only if no input has changed. Otherwise the hcloud provider sends them all.
func (b *builder) finishService(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	lb := b.findings.Kept()
	if lb == nil || !child.NewInputs.DeepEquals(child.OldInputs) {
		return nil
	}
	want := valuesOf[serviceValues](child.NewInputs)
	return b.project.Retry(ctx, func() error {
		return b.project.Await(ctx)(b.project.Client.LoadBalancer.UpdateService(ctx, lb, want.ListenPort, want.update()))
	})
}

func (s serviceValues) update() hcloud.LoadBalancerUpdateServiceOpts {
	check := s.HealthCheck
	update := hcloud.LoadBalancerUpdateServiceOpts{
		Protocol: s.Protocol, DestinationPort: s.DestinationPort, Proxyprotocol: s.ProxyProtocol,
		HealthCheck: &hcloud.LoadBalancerUpdateServiceOptsHealthCheck{
			Protocol: check.Protocol, Port: check.Port, Retries: check.Retries,
			Interval: seconds(check.Interval), Timeout: seconds(check.Timeout),
			HTTP: (*hcloud.LoadBalancerUpdateServiceOptsHealthCheckHTTP)(check.HTTP),
		},
	}
	if http := s.HTTP; http != nil {
		update.HTTP = &hcloud.LoadBalancerUpdateServiceOptsHTTP{
			CookieName: http.CookieName, RedirectHTTP: http.RedirectHTTP, StickySessions: http.StickySessions,
			CookieLifetime: seconds(http.CookieLifetime), TimeoutIdle: seconds(http.TimeoutIdle),
		}
		for _, id := range http.Certificates {
			update.HTTP.Certificates = append(update.HTTP.Certificates, &hcloud.Certificate{ID: id})
		}
	}
	return update
}

func seconds(count int) *time.Duration { return new(time.Duration(count) * time.Second) }

// valuesOf picks from a child's properties those that T has.
func valuesOf[T any](properties resource.PropertyMap) T {
	values, _ := input.Decode[T](resource.FromResourcePropertyMap(properties))
	return values
}
