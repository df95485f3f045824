package health

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Baseline is how well a port was served before a run. A change goes ahead only once as many servers are healthy on
// the port as before, or all the servers that remain. The zero value requires nothing.
type Baseline struct {
	// Healthy is the number of servers that were healthy on the port.
	Healthy int
	// Bystanders are the servers that serve only unrelated ports, and so need not turn healthy on this one. An example
	// is a control plane on port 80 of a combined load balancer, in a run that removes a worker.
	Bystanders []spec.Target
}

// BaselineOf describes a port of lb before a run that removes some targets.
func BaselineOf(lb *hcloud.LoadBalancer, port int, leaving spec.Parts) Baseline {
	all := Condition{}.statusOf(lb, nil)
	// A port is related to this one if a target that leaves is healthy on it, or if some server is healthy on both.
	related := Serving(lb, spec.PartsOf(lb).Where(spec.Part.IsTarget).Without(leaving))
	for _, target := range all.targets {
		for _, other := range all.Ports {
			if isHealthy(target, port) && isHealthy(target, other) {
				related = append(related, other)
			}
		}
	}
	baseline := Baseline{Healthy: all.healthyOn(port)}
	for _, target := range all.targets {
		servesUnrelated := func(other int) bool { return isHealthy(target, other) && !slices.Contains(related, other) }
		if slices.ContainsFunc(all.Ports, servesUnrelated) {
			baseline.Bystanders = append(baseline.Bystanders, spec.TargetOf(target))
		}
	}
	return baseline
}

// needed returns how many of targets must be healthy.
func (b Baseline) needed(targets []hcloud.LoadBalancerTarget) int {
	candidates := 0
	for _, target := range targets {
		if !spec.TargetOf(target).In(b.Bystanders) {
			candidates++
		}
	}
	return min(b.Healthy, candidates)
}

// HealthyOn counts the servers that are healthy on a port of lb, ignoring the targets in without.
func HealthyOn(lb *hcloud.LoadBalancer, port int, without spec.Parts) int {
	return Condition{}.statusOf(lb, without).healthyOn(port)
}

// NeededOn returns how many servers must be healthy on a port before some targets may leave lb, if none are added.
func NeededOn(lb *hcloud.LoadBalancer, port int, leaving spec.Parts) int {
	return max(1, BaselineOf(lb, port, leaving).needed(Condition{}.statusOf(lb, leaving).targets))
}
