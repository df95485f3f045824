package health

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A status is one reading of a load balancer's targets, with the condition to judge it by.
type status struct {
	Condition
	// targets has each server or address once, however many selectors reach it.
	targets []hcloud.LoadBalancerTarget
}

// statusOf reads lb's health, ignoring the services and targets in leaving.
func (c Condition) statusOf(lb *hcloud.LoadBalancer, leaving spec.Parts) status {
	s := status{Condition: c}
	if len(c.Ports) == 0 {
		for _, service := range spec.PartsOf(lb).Without(leaving).Where(spec.Part.IsService) {
			s.Ports = append(s.Ports, service.Port())
		}
	}
	var seen []spec.Target
	for _, entry := range lb.Targets {
		resolved := []hcloud.LoadBalancerTarget{entry}
		if entry.Type == spec.SelectorTarget {
			resolved = entry.Targets
		}
		for _, target := range resolved {
			if !leaving.Has(spec.TargetOf(entry).Part()) && !spec.TargetOf(target).In(seen) {
				seen, s.targets = append(seen, spec.TargetOf(target)), append(s.targets, target)
			}
		}
	}
	return s
}

func (s status) met() bool {
	return len(s.Ports) > 0 && (s.OnAnyPort || len(s.shortPorts()) == 0) && len(s.awaitedServers()) == 0
}

func (s status) neededOn(port int) int { return max(s.MinTargets, s.Baselines[port].needed(s.targets)) }

// shortPorts are those with fewer healthy targets than they need.
func (s status) shortPorts() []int {
	return slices.DeleteFunc(slices.Clone(s.Ports), func(port int) bool {
		return s.healthyOn(port) >= s.neededOn(port)
	})
}

func (s status) healthyOn(port int) int {
	return len(slices.DeleteFunc(slices.Clone(s.targets), func(t hcloud.LoadBalancerTarget) bool {
		return !isHealthy(t, port)
	}))
}

func (s status) deadPorts() []int {
	return slices.DeleteFunc(slices.Clone(s.Ports), func(port int) bool { return s.healthyOn(port) > 0 })
}

// awaitedServers returns those of the condition's Servers that are not targets yet, or are unhealthy on some port.
func (s status) awaitedServers() []spec.Target {
	return slices.DeleteFunc(slices.Clone(s.Servers), func(server spec.Target) bool {
		target, found := s.find(server)
		failures := len(s.failures(target))
		return found && (failures == 0 || s.OnAnyPort && failures < len(s.Ports))
	})
}

func (s status) find(server spec.Target) (hcloud.LoadBalancerTarget, bool) {
	for _, target := range s.targets {
		if spec.TargetOf(target).Same(server) {
			return target, true
		}
	}
	return hcloud.LoadBalancerTarget{}, false
}

func (s status) progress() string {
	if awaited := len(s.awaitedServers()); awaited > 0 {
		return fmt.Sprintf("%d of the %d servers awaited are healthy", len(s.Servers)-awaited, len(s.Servers))
	}
	healthy, needed := 0, s.MinTargets
	if len(s.Ports) > 0 {
		surplus := func(port int) int { return s.healthyOn(port) - s.neededOn(port) }
		worst := slices.MinFunc(s.Ports, func(a, b int) int { return surplus(a) - surplus(b) })
		healthy, needed = s.healthyOn(worst), s.neededOn(worst)
	}
	return fmt.Sprintf("%d of the %d targets needed are healthy", healthy, needed)
}

// explain lists each target that is unhealthy on some port, and each awaited server that is not a target.
func (s status) explain(describe func(spec.Target) string) string {
	if len(s.Ports) == 0 {
		return "The load balancer has no service."
	}
	lines := []string{fmt.Sprintf("The load balancer has %d in all.", len(s.targets))}
	if len(s.targets) == 0 {
		lines[0] = "No server is among the targets that stay. Check the selectors against the servers' labels, " +
			"and that the servers can be reached."
	}
	for _, server := range s.Servers {
		if _, found := s.find(server); !found {
			lines = append(lines, describe(server)+": is not a target. "+
				"Check its labels, and that it is in the load balancer's network")
		}
	}
	for _, target := range s.targets {
		if reasons := s.failures(target); len(reasons) > 0 {
			lines = append(lines, describe(spec.TargetOf(target))+": "+strings.Join(reasons, ", "))
		}
	}
	return strings.Join(lines, "\n  - ")
}

// failures gives Hetzner's reason for each port on which target is not healthy.
func (s status) failures(target hcloud.LoadBalancerTarget) (reasons []string) {
	for _, port := range s.Ports {
		if isHealthy(target, port) {
			continue
		}
		probe := healthOf(target, port)
		reason := fmt.Sprintf("port %d is %s", cmp.Or(s.probedPort, port), probe.Status)
		if probe.Detail != nil {
			reason += fmt.Sprintf(" (%s)", *probe.Detail)
		}
		if probe.HTTPStatusCode != nil {
			reason += fmt.Sprintf(" with HTTP status %d", *probe.HTTPStatusCode)
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

func isHealthy(target hcloud.LoadBalancerTarget, port int) bool {
	return healthOf(target, port).Status == hcloud.LoadBalancerTargetHealthStatusStatusHealthy
}

func healthOf(target hcloud.LoadBalancerTarget, port int) hcloud.LoadBalancerTargetHealthStatus {
	for _, reported := range target.HealthStatus {
		if reported.ListenPort == port {
			return reported
		}
	}
	return hcloud.LoadBalancerTargetHealthStatus{Status: hcloud.LoadBalancerTargetHealthStatusStatusUnknown}
}
