package spec

import (
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// ServiceOf describes a live service completely.
func ServiceOf(live hcloud.LoadBalancerService) Service { return adoptService(live).over(Service{}) }

// DefaultsAway reports whether a service would no longer reach live's servers only because the inputs do not say how.
func (s *Spec) DefaultsAway(service Service, live hcloud.LoadBalancerService) bool {
	given, _ := onPort(slice.Map(s.Services.Value, func(item input.Field[Service]) Service { return item.Value }), service.ListenPort)
	return !s.Services.Unknown && (!given.DestinationPort.Set && !Is(service.DestinationPort, live.DestinationPort) ||
		!given.Protocol.Set && !Is(service.Protocol, Protocol(live.Protocol)) ||
		!given.ProxyProtocol.Set && !Is(service.ProxyProtocol, live.Proxyprotocol))
}

// Request returns what adds s, which must be complete, to a load balancer.
func (s Service) Request(certificateIDs []int64) hcloud.LoadBalancerAddServiceOpts {
	inSeconds := func(f input.Field[int]) *time.Duration { return new(time.Duration(f.Value) * time.Second) }
	check, http := s.HealthCheck.Value, s.HTTP.Value
	request := hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocol(s.Protocol.Value), Proxyprotocol: &s.ProxyProtocol.Value,
		ListenPort: &s.ListenPort.Value, DestinationPort: &s.DestinationPort.Value,
		HealthCheck: &hcloud.LoadBalancerAddServiceOptsHealthCheck{
			Protocol: hcloud.LoadBalancerServiceProtocol(check.Protocol.Value), Port: &check.Port.Value,
			Interval: inSeconds(check.Interval), Timeout: inSeconds(check.Timeout), Retries: &check.Retries.Value,
		},
	}
	if check.Protocol.Value != TCP {
		request.HealthCheck.HTTP = &hcloud.LoadBalancerAddServiceOptsHealthCheckHTTP{
			Path: &check.Path.Value, Domain: &check.Domain.Value, Response: &check.Response.Value,
			StatusCodes: input.Flatten(check.StatusCodes).Value, TLS: &check.TLS.Value,
		}
	}
	if s.Protocol.Value != TCP {
		request.HTTP = &hcloud.LoadBalancerAddServiceOptsHTTP{
			StickySessions: &http.StickySessions.Value, CookieName: &http.CookieName.Value, CookieLifetime: inSeconds(http.CookieLifetime),
			RedirectHTTP: &http.RedirectHTTP.Value, TimeoutIdle: inSeconds(http.TimeoutIdle),
			Certificates: slice.Map(certificateIDs, func(id int64) *hcloud.Certificate { return &hcloud.Certificate{ID: id} }),
		}
	}
	return request
}
