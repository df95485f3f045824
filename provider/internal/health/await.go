// Package health waits for a load balancer's targets. It keeps a serving port serving through a change, and is
// behind waitForHealthy, the HealthGate, the NodeTarget, and a name that is moved.
package health

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	p "github.com/pulumi/pulumi-go-provider"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Condition is what a load balancer's targets must come to. What the run removes never counts.
type Condition struct {
	// Ports are the listen ports that count. Without any, all do.
	Ports []int
	// MinTargets must be healthy on each port. They may differ from port to port.
	MinTargets int
	Timeout    input.Field[string]
	// Servers must each be a target, and healthy on every port.
	Servers []spec.Target
	// Without are targets that do not count, beside those that the load balancer's component removes.
	Without spec.Parts
	// ChangedAt is when something was done to the servers that their health may not show yet. NewServers have no earlier health.
	ChangedAt  time.Time
	NewServers []spec.Target
}

// A TimeoutError says how the targets stood when a wait gave up.
type TimeoutError struct {
	// Dead are the ports with no healthy target.
	Dead        []int
	explanation string
}

func (e TimeoutError) Error() string { return e.explanation }

// Await polls a load balancer until the condition is met, and shows its progress.
func (c Condition) Await(ctx context.Context, project *cloud.Project, id int64, redactor input.Redactor) error {
	if c.MinTargets == 0 {
		return nil
	}
	patience := spec.Duration(c.Timeout)
	deadline, change := time.Now().Add(patience), project.ChangeTo(id)
	fresh := freshness{Condition: c, change: change, seenFailing: map[probe]bool{}}

	for polls := 0; ; polls++ {
		readAt := time.Now()
		lb, err := project.Current(ctx, id)
		if err != nil {
			return err
		}
		if err := c.checkServices(lb, change); err != nil {
			return err
		}
		reported := c.on(lb, slices.Concat(change.Leaving, c.Without))
		proven, provenAt := fresh.judge(reported, lb, readAt)
		left := time.Until(deadline)
		progress := reported.progress()
		switch {
		case proven.met():
			return nil
		case reported.met(): // Healthy targets do not fail a wait whose time-out is shorter than their check.
			left, progress = time.Until(provenAt), "the health check has yet to confirm the targets since the change"
		case left <= 0:
			explanation := reported.explain(func(target spec.Target) string { return project.DescribeTarget(ctx, target) })
			return TimeoutError{reported.deadPorts(), fmt.Sprintf("after %s, %s. %s", patience, progress, change.Redactor.Redact(explanation))}
		}
		p.GetLogger(ctx).InfoStatus(redactor.Redact(fmt.Sprintf("waiting: %s, %s left", progress, left.Round(time.Second))))
		if err := cloud.Sleep(ctx, min(left, pause(polls, project.NearRateLimit()))); err != nil {
			return err
		}
	}
}

// checkServices fails if a declared port counts and is gone, which no wait would mend.
func (c Condition) checkServices(lb *hcloud.LoadBalancer, change cloud.Change) error {
	for _, service := range change.Declared.Value.Where(spec.Part.IsService).Without(spec.PartsOf(lb)) {
		if len(c.Ports) == 0 || slices.Contains(c.Ports, service.Port()) {
			return fmt.Errorf("%s is missing in Hetzner, so no target can be healthy on it: run `pulumi up --refresh` to make it again", service)
		}
	}
	return nil
}

// pause keeps polling to a tenth of the rate limit's refill after the first few looks, and backs
// off further when the project is short of requests.
func pause(polls int, nearRateLimit bool) time.Duration {
	if nearRateLimit {
		return 30 * time.Second
	}
	return time.Duration(min(polls+1, 10)) * time.Second
}
