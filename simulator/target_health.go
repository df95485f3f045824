package simulator

import (
	"net/http"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// allPorts is the listen port under which a server's health applies to every service.
const allPorts = 0

// health is what a load balancer's checks say about a server.
type health struct {
	Status string `json:"status"`
	Detail string `json:"detail,omitempty"`
}

var healthy = health{Status: "healthy"}

func (s *server) healthOn(listenPort int) health {
	if s.Status == statusOff {
		return health{Status: "unhealthy", Detail: "layer4_timeout"}
	}
	for _, port := range []int{listenPort, allPorts} {
		if h, set := s.Health[port]; set {
			return h
		}
	}
	return healthy
}

func (lb *loadBalancer) renderHealth(healthOn func(listenPort int) health) []schema.LoadBalancerTargetHealthStatus {
	return mapped(lb.Services, func(s service) schema.LoadBalancerTargetHealthStatus {
		h := healthOn(s.ListenPort)
		wire := schema.LoadBalancerTargetHealthStatus{ListenPort: s.ListenPort, Status: h.Status, Detail: nullIfZero(h.Detail)}
		if h.Detail == "unexpected_http_status" {
			wire.HTTPStatusCode = new(http.StatusServiceUnavailable)
		}
		return wire
	})
}
