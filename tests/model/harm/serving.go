package harm

import (
	"maps"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
)

// Ports has each listen port of a load balancer, and whether it serves: whether it has a healthy target.
type Ports map[int]bool

// Traffic is the ports of every load balancer at one moment, by ID.
type Traffic map[int64]Ports

// PortsOf reads a load balancer's health.
func PortsOf(lb schema.LoadBalancer) Ports {
	ports := Ports{}
	for _, service := range lb.Services {
		ports[service.ListenPort] = hasHealthy(lb.Targets, service.ListenPort)
	}
	return ports
}

func hasHealthy(targets []schema.LoadBalancerTarget, port int) bool {
	return slices.ContainsFunc(targets, func(target schema.LoadBalancerTarget) bool {
		return hasHealthy(target.Targets, port) || slices.ContainsFunc(target.HealthStatus, func(health schema.LoadBalancerTargetHealthStatus) bool {
			return health.ListenPort == port && health.Status == "healthy"
		})
	})
}

// promisedPorts are those that served before the run and stay declared.
func (r Run) promisedPorts() []int {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Before)), func(port int) bool {
		return r.AcceptsOutage || !r.Before[port] || !r.Declared.Has(Service.Of(port))
	})
}

// asksForInterruption reports whether the user has changed the location, the address or the route of a target that stays.
// Every target is then taken out for a while.
func (r Run) asksForInterruption() bool {
	for p := range r.Live {
		if p.Kind == Target && r.Declared.Has(p) && r.mustGo(p) {
			return true
		}
	}
	return r.mustGo(whole) || r.mustGo(attachment)
}

// stops reports whether a port served until the write at index i.
func (r Run) stops(i, port int) bool {
	before, w := r.Before, r.Writes[i]
	if i > 0 {
		before = r.Writes[i-1].After[r.ID]
	}
	return r.concerns(w) && before[port] && !w.After[r.ID][port]
}

// outages finds the ports that should have kept serving. No fault excuses one.
func (r Run) outages() (found []Violation) {
	for _, port := range r.promisedPorts() {
		for i, w := range r.Writes {
			if w.Part.Kind == Target && r.stops(i, port) && !r.asksForInterruption() {
				found = append(found, Violation{LastTargetRemoved, i, Service.Of(port)})
			}
			if w.Action == "update_service" && r.stops(i, port) {
				found = append(found, Violation{ChangeUntried, i, Service.Of(port)})
			}
		}
		if r.Succeeded && !r.After[port] {
			found = append(found, Violation{OutageUnreported, len(r.Writes) - 1, Service.Of(port)})
		}
	}
	return found
}
