// Package health waits for a load balancer's targets. It is behind waitForHealthy, the HealthGate, and a name that is moved.
package health

import (
	"context"
	"fmt"
	"time"

	p "github.com/pulumi/pulumi-go-provider"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// Await polls a load balancer until the condition is met, and shows its progress. timeout is a cleaned input.
func (c Condition) Await(ctx context.Context, project *cloud.Project, id int64, timeout string, redactor input.Redactor) error {
	patience, err := time.ParseDuration(timeout)
	if err != nil {
		return err
	}
	deadline := time.Now().Add(patience)

	for polls := 0; ; polls++ {
		lb, err := project.Current(ctx, id)
		if err != nil {
			return err
		}
		now, left := c.on(lb), time.Until(deadline)
		if now.met() {
			return nil
		}
		if left <= 0 {
			return fmt.Errorf("after %s, %s. %s\nNothing is torn down, and the next `pulumi up` waits again",
				patience, now.progress(), now.explain(func(id int64) string { return project.DescribeServer(ctx, id) }))
		}
		p.GetLogger(ctx).InfoStatus(redactor.Redact(fmt.Sprintf("waiting: %s, %s left", now.progress(), left.Round(time.Second))))
		if err := cloud.Sleep(ctx, min(left, pause(polls, project.ShortOfRequests()))); err != nil {
			return err
		}
	}
}

// pause keeps polling to a tenth of the rate limit's refill after the first few looks, and backs
// off further when the project is short of requests.
func pause(polls int, shortOfRequests bool) time.Duration {
	if shortOfRequests {
		return 30 * time.Second
	}
	return time.Duration(min(polls+1, 10)) * time.Second
}
