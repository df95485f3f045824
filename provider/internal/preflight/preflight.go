// Package preflight checks a run's plan before anything is written. It refuses what is known to fail, and warns of what
// will interrupt traffic.
//
// Only what is new or changed can be refused, and "changed" is measured against the live load balancer. If a working
// load balancer has a problem only because the cloud around it has changed, that is a warning.
package preflight

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"golang.org/x/sync/errgroup"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
)

// Run makes a component's plan and checks it. It returns an error only if the cloud could not be read.
func Run(ctx context.Context, shared *run.Run, request plan.Request) (plan.Plan, *input.Report, error) {
	planned, report, err := planAndCheck(ctx, shared, request)
	if err == nil && len(report.Problems) > 0 {
		// The cache may be older than resources that this run has made, so look again before refusing.
		request.Project.ClearCache()
		return planAndCheck(ctx, shared, request)
	}
	return planned, report, err
}

// A check reads a plan, and writes what it finds to a report.
type check struct {
	*plan.Plan
	*input.Report
	request plan.Request
	project *cloud.Project
	run     *run.Run
}

func newCheck(shared *run.Run, request plan.Request, planned *plan.Plan, report *input.Report) check {
	return check{planned, report, request, request.Project, shared}
}

// component returns the URN of the component that is being checked.
func (c check) component() resource.URN { return c.request.URNs[0] }

func planAndCheck(ctx context.Context, shared *run.Run, request plan.Request) (plan.Plan, *input.Report, error) {
	planned, report, err := plan.Make(ctx, request)
	if err == nil {
		err = newCheck(shared, request, &planned, report).everything(ctx)
	}
	return planned, report, err
}

func (c check) everything(ctx context.Context) error {
	if c.Own.Proof == record.Taken {
		c.Refuse(input.Meta{}, cloud.CheckOwner(c.Record.Owner, c.Own.LoadBalancer).Error()+".")
		return nil
	}
	c.adoption()
	c.revertedHandover()
	c.name()
	c.replacement()
	c.exposure()
	c.retirements()
	c.interruptions()

	// These checks make API requests, so they run concurrently. Each has its own report, which keeps the messages in a
	// fixed order.
	topics := []func(check, context.Context) error{
		check.dns, check.location, check.subnet, check.primaryIPs, check.capacity, check.targets, check.reachability,
		check.services, check.certificates, check.currentProblems,
	}
	var running errgroup.Group
	reports := make([]*input.Report, len(topics))
	for i, topic := range topics {
		reports[i] = c.Branch()
		running.Go(func() error { return topic(newCheck(c.run, c.request, c.Plan, reports[i]), ctx) })
	}
	err := running.Wait()
	for _, topic := range reports {
		c.Merge(topic)
	}
	return err
}
