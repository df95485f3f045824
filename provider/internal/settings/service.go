package settings

import (
	"context"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Service is one port's settings.
type Service struct {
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

// Write sends all of the settings to lb.
func (s Service) Write(lb *hcloud.LoadBalancer) Write {
	return func(ctx context.Context, p *cloud.Project) error {
		return p.Await(ctx)(p.Client.LoadBalancer.UpdateService(ctx, lb, s.ListenPort, s.update()))
	}
}

func (s Service) update() hcloud.LoadBalancerUpdateServiceOpts {
	check := s.HealthCheck
	update := hcloud.LoadBalancerUpdateServiceOpts{
		Protocol: s.Protocol, DestinationPort: s.DestinationPort, Proxyprotocol: s.ProxyProtocol,
		HealthCheck: &hcloud.LoadBalancerUpdateServiceOptsHealthCheck{
			Protocol: check.Protocol, Port: check.Port, Retries: check.Retries,
			Interval: seconds(check.Interval), Timeout: seconds(check.Timeout),
			HTTP: (*hcloud.LoadBalancerUpdateServiceOptsHealthCheckHTTP)(check.HTTP),
		},
	}
	if http := s.HTTP; http != nil && s.Protocol != hcloud.LoadBalancerServiceProtocolTCP {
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

func (s Service) matches(live *hcloud.LoadBalancerService) bool {
	want := s.update()
	return want.Protocol == live.Protocol && holds(want.DestinationPort, live.DestinationPort) && holds(want.Proxyprotocol, live.Proxyprotocol) &&
		checkMatches(want.HealthCheck, live.HealthCheck) && (want.HTTP == nil || httpMatches(want.HTTP, live.HTTP))
}

func checkMatches(want *hcloud.LoadBalancerUpdateServiceOptsHealthCheck, live hcloud.LoadBalancerServiceHealthCheck) bool {
	same := want.Protocol == live.Protocol && holds(want.Port, live.Port) && holds(want.Retries, live.Retries) &&
		holds(want.Interval, live.Interval) && holds(want.Timeout, live.Timeout)
	if want, live := want.HTTP, live.HTTP; want != nil && live != nil {
		return same && holds(want.Domain, live.Domain) && holds(want.Path, live.Path) && holds(want.Response, live.Response) &&
			holds(want.TLS, live.TLS) && sameMembers(want.StatusCodes, live.StatusCodes)
	}
	return same
}

func httpMatches(want *hcloud.LoadBalancerUpdateServiceOptsHTTP, live hcloud.LoadBalancerServiceHTTP) bool {
	id := func(certificate *hcloud.Certificate) string { return spec.FormatID(certificate.ID) }
	return holds(want.CookieName, live.CookieName) && holds(want.CookieLifetime, live.CookieLifetime) &&
		holds(want.RedirectHTTP, live.RedirectHTTP) && holds(want.StickySessions, live.StickySessions) &&
		holds(want.TimeoutIdle, live.TimeoutIdle) && sameMembers(cloud.Names(want.Certificates, id), cloud.Names(live.Certificates, id))
}
