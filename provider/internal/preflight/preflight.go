// Package preflight compares a declaration with the cloud before anything is written. It refuses
// what is known to fail, warns of what will interrupt traffic, and tells the component how the
// cloud stands.
//
// Only what is new or changed can be refused, and "changed" is measured against the live load
// balancer: a cloud that has grown around a working one gets a warning.
package preflight

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"golang.org/x/sync/errgroup"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A Request is one component's declaration, and where it is going.
type Request struct {
	Project *cloud.Project
	Inputs  property.Map
	Options
	Stack Stack
	// State is empty in a preview that cannot ask for it.
	State stack.State
	// HadGuard is true if an earlier run got as far as the guard, the component's last child.
	HadGuard bool
	// Memory is as the record has stored it.
	Memory memory.Memory
	// SecretMemory is true if that may hold what is left of a secret input.
	SecretMemory bool
	// Claimant tells the component from the others in its stack.
	Claimant string
	// DependenciesPending is true in a preview that comes before resources that the component waits for. They
	// may yet supply a missing DNS zone or a server's attachment, which no ID would give away.
	DependenciesPending bool
	// Preview is true if nothing that the run changes has been changed yet.
	Preview bool
	// ZoneFromStack is true in a preview if dnsZone is another resource's output, and so may be yet to be made.
	ZoneFromStack bool
	// NetworkFromStack is the same for network.
	NetworkFromStack bool
}

// Stack is what the component knows of the other resources in its stack.
type Stack struct {
	// MakesNetwork is true if the subnet comes from one of them. The same run may then bring servers into it.
	MakesNetwork bool `pulumi:"makesNetwork"`
	// URNs are the component's own.
	URNs stack.Component `pulumi:"urns"`
}

// Options are the component's resource options.
type Options struct {
	Protected     bool     `pulumi:"protect"`
	Retained      bool     `pulumi:"retainOnDelete"`
	IgnoreChanges []string `pulumi:"ignoreChanges"`
}

// BlockingOption names the option that forbids removing the component's parts, if there is one.
func (o Options) BlockingOption() string {
	switch {
	case o.Protected:
		return "protect"
	case o.Retained:
		return "retainOnDelete"
	default:
		return ""
	}
}

// Run observes and checks. It returns an error only if the cloud could not be read.
func Run(ctx context.Context, request Request) (Plan, *input.Report, error) {
	plan, report, err := survey(ctx, request)
	if err == nil && len(report.Problems) > 0 {
		// Shared look-ups may be older than resources that this run has made.
		request.Project.ClearCache()
		return survey(ctx, request)
	}
	return plan, report, err
}

// A check is one topic's view of the survey. Checks run side by side, each with its own report.
// Of those, only capacity writes to the plan.
type check struct {
	*Plan
	*input.Report
	request Request
	project *cloud.Project
}

func survey(ctx context.Context, request Request) (Plan, *input.Report, error) {
	plan, report, err := Observe(ctx, request)
	if err != nil {
		return plan, report, err
	}
	first := check{&plan, report, request, request.Project}
	if plan.Own.Proof == memory.Taken {
		report.Refuse(input.Meta{}, cloud.CheckOwner(plan.Memory.Owner, plan.Own.LoadBalancer).Error()+".")
		return plan, report, nil
	}
	first.adoption()
	first.returnFromLeaving()
	first.name()
	first.replacement()
	first.exposure()
	first.retirements()
	if err := first.dns(ctx, plan.Own.LoadBalancer); err != nil {
		return plan, report, err
	}

	topics := []func(check, context.Context) error{
		check.location, check.subnet, check.primaryIPs, check.capacity, check.targets, check.reachability,
		check.services, check.certificates, check.condition,
	}
	var running errgroup.Group
	reports := make([]*input.Report, len(topics))
	for i, topic := range topics {
		reports[i] = report.Branch()
		running.Go(func() error { return topic(check{&plan, reports[i], request, request.Project}, ctx) })
	}
	err = running.Wait()
	for _, topic := range reports {
		report.Merge(topic)
	}
	return plan, report, err
}

// refuseIf refuses if the condition holds, and otherwise only warns.
func (c check) refuseIf(refuse bool, at input.Meta, format string, args ...any) {
	if refuse {
		c.Refuse(at, format, args...)
	} else {
		c.Warn(at, format, args...)
	}
}
