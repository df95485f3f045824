package health

import (
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Hetzner goes on reporting a target as healthy until `retries` probes have failed. So after a change, a target counts
// once it has been seen to turn healthy, or has stayed so for as long as its check needs to notice a failure.

// A probe is the health check of one target on one port.
type probe struct {
	target spec.Part
	port   int
}

// freshness follows the probes through one wait.
type freshness struct {
	Condition
	change      cloud.Change
	seenFailing map[probe]bool
}

// judge returns reported without the health that may predate a change, and when the next of that will be proven.
func (f freshness) judge(reported status, lb *hcloud.LoadBalancer, readAt time.Time) (proven status, next time.Time) {
	proven = status{Condition: reported.Condition}
	for _, target := range reported.targets {
		var confirmed []hcloud.LoadBalancerTargetHealthStatus
		for _, service := range lb.Services {
			key, provenAt := probe{spec.TargetOf(target).Part(), service.ListenPort}, f.provenAt(target, service)
			switch {
			case !passes(target, key.port):
				f.seenFailing[key] = true
			case f.seenFailing[key] || !readAt.Before(provenAt):
				confirmed = append(confirmed, healthOf(target, key.port))
			case next.IsZero() || provenAt.Before(next):
				next = provenAt
			}
		}
		target.HealthStatus = confirmed
		proven.targets = append(proven.targets, target)
	}
	return proven, next
}

// provenAt returns when the service's check would have noticed that a change broke target.
func (f freshness) provenAt(target hcloud.LoadBalancerTarget, service hcloud.LoadBalancerService) time.Time {
	changedAt := f.ChangedAt
	if spec.TargetOf(target).In(f.NewServers) {
		changedAt = time.Time{}
	}
	if slices.Contains(f.change.Reconfigured, service.ListenPort) && f.change.ProbedAt.After(changedAt) {
		changedAt = f.change.ProbedAt
	}
	check := service.HealthCheck
	return changedAt.Add(time.Duration(check.Retries)*check.Interval + check.Timeout)
}
