// Package health waits for a load balancer's targets. Every wait of the plugin is a [Condition], and follows one rule:
// a target counts only when it has been reported healthy, with no break, for as long as its check needs to fail.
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
	// Baselines raise MinTargets on some ports.
	Baselines map[int]Baseline

	// probedPort is set in a trial, whose listen port would mean nothing to the reader of a message.
	probedPort int
}

// A TimeoutError says how the targets stood when a wait gave up.
type TimeoutError struct {
	// Dead are the ports with no healthy target.
	Dead []int
	// Short are those that have fewer than they need.
	Short       []int
	explanation string
}

func (e TimeoutError) Error() string { return e.explanation }

// Await polls a load balancer until the condition is met, and shows its progress. Targets that are healthy when the
// time-out ends may still finish their period.
func (c Condition) Await(ctx context.Context, project *cloud.Project, id int64, redactor input.Redactor) error {
	if c.MinTargets == 0 {
		return nil
	}
	patience := spec.Duration(c.Timeout)
	deadline, change := time.Now().Add(patience), project.ChangeTo(id)
	var healthy streaks

	for polls, timedOut := 0, false; ; polls++ {
		readAt := time.Now()
		lb, err := project.Current(ctx, id)
		if err != nil {
			return err
		}
		if err := c.checkServices(lb, change); err != nil {
			return err
		}
		reading := c.on(lb, slices.Concat(change.Leaving, c.Without))
		healthy = healthy.continued(reading, lb, project, !timedOut)
		timedOut = !readAt.Before(deadline)

		end, progress, wait := deadline, reading.progress(), pause(polls, project.NearRateLimit())
		switch metAt, onCourse := healthy.meetAt(reading); {
		case onCourse && !metAt.After(readAt):
			return nil
		case onCourse:
			end, progress, wait = metAt, "the targets are healthy, and must stay so", longestBlindSpot(lb, reading.Ports)
		case timedOut:
			failed := healthy.only(reading)
			explanation := reading.explain(func(target spec.Target) string { return project.DescribeTarget(ctx, target) })
			explanation = fmt.Sprintf("after %s, %s. %s", patience, failed.progress(), change.Redactor.Redact(explanation))
			return TimeoutError{failed.deadPorts(), failed.shortPorts(), explanation}
		case len(healthy) > 0:
			wait = min(wait, longestBlindSpot(lb, reading.Ports))
		}
		left := time.Until(end)
		p.GetLogger(ctx).InfoStatus(redactor.Redact(fmt.Sprintf("waiting: %s, %s left", progress, left.Round(time.Second))))
		if err := cloud.Sleep(ctx, min(left, wait)); err != nil {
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
