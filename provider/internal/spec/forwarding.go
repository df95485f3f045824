package spec

import (
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// ServiceOf converts an existing service, and fills the fields that it lacks with their defaults.
func ServiceOf(live hcloud.LoadBalancerService) Service {
	return adoptService(live).completedFrom(Service{})
}

// DefaultsAway reports whether service differs from the existing one in its destination port, protocol or PROXY
// protocol only because the user left that field unset. Applying the default could then cut off the targets.
func (s *Spec) DefaultsAway(service Service, live hcloud.LoadBalancerService) bool {
	if s.Services.Unknown {
		return false
	}
	services := slice.Map(s.Services.Value, func(item input.Field[Service]) Service { return item.Value })
	declared, _ := onPort(services, service.ListenPort)
	return !declared.DestinationPort.Set && !Is(service.DestinationPort, live.DestinationPort) ||
		!declared.Protocol.Set && !Is(service.Protocol, Protocol(live.Protocol)) ||
		!declared.ProxyProtocol.Set && !Is(service.ProxyProtocol, live.Proxyprotocol)
}

// Request returns the API options that add s to a load balancer. s must have its defaults filled in.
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
		certificate := func(id int64) *hcloud.Certificate { return &hcloud.Certificate{ID: id} }
		request.HTTP = &hcloud.LoadBalancerAddServiceOptsHTTP{
			StickySessions: &http.StickySessions.Value,
			CookieName:     &http.CookieName.Value,
			CookieLifetime: inSeconds(http.CookieLifetime),
			RedirectHTTP:   &http.RedirectHTTP.Value,
			TimeoutIdle:    inSeconds(http.TimeoutIdle),
			Certificates:   slice.Map(certificateIDs, certificate),
		}
	}
	return request
}
