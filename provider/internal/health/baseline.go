package health

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Baseline is how well a port was served before a run. A change is made only once the port is served as well again:
// by as many healthy servers, or by all that stay. The zero value asks for nothing.
type Baseline struct {
	// Healthy is the number of servers that were healthy on the port.
	Healthy int
	// Bystanders are the servers that do another job, and so need not turn healthy on this port. An example is a control
	// plane on port 80 of a combined load balancer, in a run that removes a worker.
	Bystanders []spec.Target
}

// BaselineOf describes a port of lb before a run that removes some targets.
func BaselineOf(lb *hcloud.LoadBalancer, port int, leaving spec.Parts) Baseline {
	all := Condition{}.on(lb, nil)
	// The job of this port's servers is every port on which one of them, or a target that leaves, is healthy.
	job := Serving(lb, spec.PartsOf(lb).Where(spec.Part.IsTarget).Without(leaving))
	for _, target := range all.targets {
		for _, other := range all.Ports {
			if passes(target, port) && passes(target, other) {
				job = append(job, other)
			}
		}
	}
	baseline := Baseline{Healthy: all.healthyOn(port)}
	for _, target := range all.targets {
		isAnotherJob := func(other int) bool { return passes(target, other) && !slices.Contains(job, other) }
		if slices.ContainsFunc(all.Ports, isAnotherJob) {
			baseline.Bystanders = append(baseline.Bystanders, spec.TargetOf(target))
		}
	}
	return baseline
}

// BaselinesFor describes the ports that must go on serving when some targets leave in a run that makes a change.
func BaselinesFor(change cloud.Change, ports []int) map[int]Baseline {
	if !change.KeepsBaseline || !slices.ContainsFunc(change.Leaving, spec.Part.IsTarget) {
		return nil
	}
	all := map[int]Baseline{}
	for _, port := range ports {
		all[port] = BaselineOf(change.Before, port, change.Leaving)
	}
	return all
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

// HealthyOn counts the servers that are healthy on a port of lb, as if that lacked some targets.
func HealthyOn(lb *hcloud.LoadBalancer, port int, without spec.Parts) int {
	return Condition{}.on(lb, without).healthyOn(port)
}

// NeededOn returns how many servers must be healthy on a port before some targets may leave lb, if none are added.
func NeededOn(lb *hcloud.LoadBalancer, port int, leaving spec.Parts) int {
	return max(1, BaselineOf(lb, port, leaving).needed(Condition{}.on(lb, leaving).targets))
}
