package spec

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// ServiceOf describes a live service completely.
func ServiceOf(live hcloud.LoadBalancerService) Service { return adoptService(live).over(Service{}) }

// ForwardsLike reports whether s is known to forward and probe as live does. Cookies and certificates are no part of that.
func (s Service) ForwardsLike(live hcloud.LoadBalancerService) bool {
	was := ServiceOf(live)
	return Is(s.Protocol, was.Protocol.Value) && Is(s.DestinationPort, was.DestinationPort.Value) &&
		Is(s.ProxyProtocol, was.ProxyProtocol.Value) && s.HealthCheck.Value.probesLike(was.HealthCheck.Value)
}

func (h HealthCheck) probesLike(was HealthCheck) bool {
	connectsAlike := Is(h.Protocol, was.Protocol.Value) && Is(h.Port, was.Port.Value) &&
		Is(h.Interval, was.Interval.Value) && Is(h.Timeout, was.Timeout.Value) && Is(h.Retries, was.Retries.Value)
	if !connectsAlike || h.Protocol.Value == TCP {
		return connectsAlike
	}
	codes := func(h HealthCheck) []string { return slices.Sorted(slices.Values(input.Flatten(h.StatusCodes).Value)) }
	return Is(h.Path, was.Path.Value) && Is(h.Domain, was.Domain.Value) && Is(h.Response, was.Response.Value) &&
		Is(h.TLS, was.TLS.Value) && slices.Equal(codes(h), codes(was))
}
