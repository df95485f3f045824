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

// A Condition is the health that a wait requires. Services and targets that the run removes never count.
type Condition struct {
	// Ports are the listen ports to check. If it is empty, every port is checked.
	Ports []int
	// MinTargets is how many targets must be healthy on each port. They need not be the same targets on every port.
	MinTargets int
	Timeout    input.Field[string]
	// Servers must each be a target, and healthy on every port.
	Servers []spec.Target
	// OnAnyPort is for Servers whose job is not known. Each must then be healthy on one of the ports at least, and
	// nothing else is required.
	OnAnyPort bool
	// Without lists targets to ignore, in addition to those that the load balancer's component removes.
	Without spec.Parts
	// Baselines raise MinTargets on some ports.
	Baselines map[int]Baseline

	// probedPort is the port that a trial's health check probes. Messages name it in place of the temporary service's
	// listen port, which the user has never seen.
	probedPort int
}

// A Watch is a load balancer to wait for, with what the run does to it.
type Watch struct {
	Project        *cloud.Project
	LoadBalancerID int64
	// Declared are the parts that its component declares, if it has one in the program.
	Declared spec.Parts
	// Leaving returns the services and targets that the run removes. That may change while a wait goes on.
	Leaving func() spec.Parts
	// Secrets hides secret values in progress messages and in the names of targets.
	Secrets input.Redactor
}

// A TimeoutError describes the targets' health at the moment that a wait gave up.
type TimeoutError struct {
	// Dead are the ports with no healthy target.
	Dead []int
	// Short are the ports with fewer healthy targets than they need.
	Short       []int
	explanation string
}

func (e TimeoutError) Error() string { return e.explanation }

// Await polls a load balancer until the condition is met, and shows its progress. A target that is healthy when the
// time-out ends is still given the time to prove that it stays healthy.
func (c Condition) Await(ctx context.Context, watch Watch) error {
	if c.MinTargets == 0 {
		return nil
	}
	timeout := spec.Duration(c.Timeout)
	deadline, project := time.Now().Add(timeout), watch.Project
	var healthy streaks
	defer cloud.ClearStatus(ctx)

	for polls, timedOut := 0, false; ; polls++ {
		readAt := time.Now()
		lb, err := project.Current(ctx, watch.LoadBalancerID)
		if err != nil {
			return err
		}
		if err := c.checkServices(lb, watch.Declared); err != nil {
			return err
		}
		reading := c.statusOf(lb, slices.Concat(watch.Leaving(), c.Without))
		healthy = healthy.continued(reading, lb, project, !timedOut)
		timedOut = !readAt.Before(deadline)

		end, progress, wait := deadline, reading.progress(), pollInterval(polls, project.NearRateLimit())
		switch metAt, onCourse := healthy.meetAt(reading); {
		case onCourse && !metAt.After(readAt):
			return nil
		case onCourse:
			end, progress, wait = metAt, "the targets are healthy, and must stay so", maxPollInterval(lb, reading.Ports)
		case timedOut:
			failed := healthy.inStreaks(reading)
			explanation := reading.explain(func(target spec.Target) string {
				return project.DescribeTarget(ctx, target)
			})
			explanation = fmt.Sprintf("after %s, %s. %s", timeout, failed.progress(), watch.Secrets.Redact(explanation))
			return TimeoutError{failed.deadPorts(), failed.shortPorts(), explanation}
		case len(healthy) > 0:
			wait = min(wait, maxPollInterval(lb, reading.Ports))
		}
		left := time.Until(end)
		p.GetLogger(ctx).InfoStatus(watch.Secrets.Redact(fmt.Sprintf("waiting: %s, %s left",
			progress, left.Round(time.Second))))
		if err := cloud.Sleep(ctx, min(left, wait)); err != nil {
			return err
		}
	}
}

// checkServices fails if a port to check is declared but missing in Hetzner, since waiting would not bring it back.
func (c Condition) checkServices(lb *hcloud.LoadBalancer, declared spec.Parts) error {
	for _, service := range declared.Where(spec.Part.IsService).Without(spec.PartsOf(lb)) {
		if len(c.Ports) == 0 || slices.Contains(c.Ports, service.Port()) {
			return fmt.Errorf("%s is missing in Hetzner, so no target can be healthy on it: "+
				"run `pulumi up --refresh` to make it again", service)
		}
	}
	return nil
}

// pollInterval grows from 1 to 10 seconds, at which a wait uses a tenth of the rate limit's refill. It is longer still
// when the project is close to the rate limit.
func pollInterval(polls int, nearRateLimit bool) time.Duration {
	if nearRateLimit {
		return 30 * time.Second
	}
	return time.Duration(min(polls+1, 10)) * time.Second
}
