package simulator

import (
	"net/http"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator/internal/traffic"
)

// allPorts is the listen port under which a server's health applies to every service.
const allPorts = 0

// health is what [Cloud.SetHealth] says about a server.
type health struct {
	Status string `json:"status"`
	Detail string `json:"detail,omitempty"`
}

var healthy, switchedOff = traffic.Health{Status: "healthy"}, traffic.Health{Status: "unhealthy", Detail: "layer4_timeout"}

// healthOf tells a target's health by listen port. Only a server that has backends can be probed.
func (c *Cloud) healthOf(s *server, lb *loadBalancer, t target) func(listenPort int) traffic.Health {
	if len(c.backendsOf(s)) == 0 {
		return func(listenPort int) traffic.Health {
			return c.reported(checkedTarget{loadBalancer: lb.ID, listenPort: listenPort, server: s.ID}, s.assumedHealth(listenPort))
		}
	}
	way := c.project.wayTo(s, lb, t.Private)
	return func(listenPort int) traffic.Health { return c.traffic.Health(lb.ID, uint16(listenPort), way) }
}

func (s *server) assumedHealth(listenPort int) traffic.Health {
	if s.Status == statusOff {
		return switchedOff
	}
	for _, port := range []int{listenPort, allPorts} {
		if h, set := s.Health[port]; set {
			assumed := traffic.Health{Status: h.Status, Detail: h.Detail}
			if h.Detail == "unexpected_http_status" {
				assumed.HTTPStatus = http.StatusServiceUnavailable
			}
			return assumed
		}
	}
	return healthy
}

// healthOfDedicated tells a dedicated server's health by listen port.
func (c *Cloud) healthOfDedicated(ip netip.Addr, lb *loadBalancer) func(listenPort int) traffic.Health {
	actual := healthy
	if slices.Contains(c.project.StoppedDedicated, ip) {
		actual = switchedOff
	}
	return func(listenPort int) traffic.Health {
		return c.reported(checkedTarget{loadBalancer: lb.ID, listenPort: listenPort, ip: ip}, actual)
	}
}

func (lb *loadBalancer) renderHealth(healthOn func(listenPort int) traffic.Health) []schema.LoadBalancerTargetHealthStatus {
	return mapped(lb.Services, func(s service) schema.LoadBalancerTargetHealthStatus {
		h := healthOn(s.ListenPort)
		return schema.LoadBalancerTargetHealthStatus{
			ListenPort: s.ListenPort, Status: h.Status, Detail: nullIfZero(h.Detail), HTTPStatusCode: nullIfZero(h.HTTPStatus),
		}
	})
}
