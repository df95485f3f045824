package harness

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// PrivateIP is empty if the load balancer is in no network.
func (lb LoadBalancer) PrivateIP() string {
	if len(lb.PrivateNet) == 0 {
		return ""
	}
	return lb.PrivateNet[0].IP
}

// Ports returns the listen ports, sorted.
func (lb LoadBalancer) Ports() []int {
	var ports []int
	for _, service := range lb.Services {
		ports = append(ports, service.ListenPort)
	}
	slices.Sort(ports)
	return ports
}

// Servers returns the IDs of the servers that are targets, directly or through a selector, sorted.
func (lb LoadBalancer) Servers() []int64 {
	var ids []int64
	for _, target := range lb.Targets {
		if target.Server != nil {
			ids = append(ids, target.Server.ID)
		}
		for _, match := range target.Targets {
			ids = append(ids, match.Server.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// HealthyOn counts the targets that are reported as healthy on a listen port.
func (lb LoadBalancer) HealthyOn(port int) (count int) {
	for _, entry := range lb.Targets {
		for _, target := range append(entry.Targets, entry) {
			for _, health := range target.HealthStatus {
				if health.ListenPort == port && health.Status == "healthy" {
					count++
				}
			}
		}
	}
	return count
}

// ServiceOn returns the service on a listen port, or the zero value.
func (lb LoadBalancer) ServiceOn(port int) schema.LoadBalancerService {
	if i := slices.IndexFunc(lb.Services, func(s schema.LoadBalancerService) bool { return s.ListenPort == port }); i >= 0 {
		return lb.Services[i]
	}
	return schema.LoadBalancerService{}
}

type (
	HealthCheck = schema.LoadBalancerServiceHealthCheck
	HTTPCheck   = schema.LoadBalancerServiceHealthCheckHTTP
)

func DefaultHTTPCheck(port int, path string, tls bool) *HealthCheck {
	return &HealthCheck{
		Protocol: "http", Port: port, Interval: 5, Timeout: 5, Retries: 3,
		HTTP: &HTTPCheck{Path: path, StatusCodes: []string{"2??", "3??"}, TLS: tls},
	}
}

// Routes returns each target's selector, server ID or address, after "private " if it uses the network.
func (lb LoadBalancer) Routes() []string {
	var routes []string
	for _, target := range lb.Targets {
		var route string
		switch {
		case target.LabelSelector != nil:
			route = target.LabelSelector.Selector
		case target.Server != nil:
			route = IDText(target.Server.ID)
		default:
			route = target.IP.IP
		}
		if target.UsePrivateIP {
			route = "private " + route
		}
		routes = append(routes, route)
	}
	return routes
}
