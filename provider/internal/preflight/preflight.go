// Package preflight compares a declaration with the cloud before anything is written. It refuses
// what is known to fail, warns of what will interrupt traffic, and tells the component how the
// cloud stands.
//
// Only what is new or changed can be refused, and "changed" is measured against the live load
// balancer: a cloud that has grown around a working one gets a warning.
package preflight

import (
	"context"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"golang.org/x/sync/errgroup"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Request is one component's declaration, and where it is going.
type Request struct {
	Project *cloud.Project
	Spec    *spec.Spec
	Memory  record.Memory
	// Claimant tells the component from the others in its stack.
	Claimant string
	// Early is true in a preview that comes before resources that the component waits for. They
	// may yet supply a missing DNS zone or a server's attachment, which no ID would give away.
	Early bool
	// Retained is true if Pulumi will never delete the load balancer.
	Retained bool
	// Protected is true if Pulumi refuses to delete any of the children.
	Protected bool
}

// Findings are what the component needs to know in order to register its children.
type Findings struct {
	Own record.Own
	// Replaced is true if Own must make way for a new load balancer.
	Replaced bool
	// Obstacles are retired, and take up a slot or port that their successors need. They have to go
	// first, which is not the engine's order.
	Obstacles spec.Inventory
	// Outgrown is true if the declaration fits its type, and not the live one.
	Outgrown bool
	// Zone is the name of dnsZone, if it was found.
	Zone string
}

// Kept returns the live load balancer if it is going to stay, and otherwise nil.
func (f Findings) Kept() *hcloud.LoadBalancer {
	if f.Replaced {
		return nil
	}
	return f.Own.LoadBalancer
}

// KeptID returns the ID of [Findings.Kept], or zero.
func (f Findings) KeptID() int64 {
	if lb := f.Kept(); lb != nil {
		return lb.ID
	}
	return 0
}

// Run adds its verdict to report. It returns an error only if the cloud could not be read.
func Run(ctx context.Context, request Request, report *input.Report) (Findings, error) {
	findings, verdict, err := survey(ctx, request, report)
	if err == nil && len(verdict.Problems) > 0 {
		// Shared look-ups may be older than resources that this run has made.
		request.Project.Forget()
		findings, verdict, err = survey(ctx, request, report)
	}
	report.Merge(verdict)
	return findings, err
}

// A check is one topic's view of the survey. Checks run side by side, each with its own report,
// and no two write the same finding.
type check struct {
	Request
	*Findings
	*input.Report
	all []*hcloud.LoadBalancer
}

func survey(ctx context.Context, request Request, report *input.Report) (Findings, *input.Report, error) {
	verdict := report.Branch()
	all, err := request.Project.LoadBalancers(ctx)
	if err != nil {
		return Findings{}, verdict, err
	}
	findings := Findings{Own: request.Memory.Find(all, request.Spec.Name.Value)}
	identity := check{request, &findings, verdict, all}
	identity.adoption()
	identity.name()
	identity.replacement()
	identity.exposure()

	topics := []func(check, context.Context) error{
		check.location, check.subnet, check.primaryIPs, check.capacity, check.targets, check.services, check.certificates, check.dns,
	}
	var running errgroup.Group
	reports := make([]*input.Report, len(topics))
	for i, topic := range topics {
		reports[i] = report.Branch()
		running.Go(func() error { return topic(check{request, &findings, reports[i], all}, ctx) })
	}
	err = running.Wait()
	for _, topic := range reports {
		verdict.Merge(topic)
	}
	return findings, verdict, err
}

// refuseIf refuses if the condition holds, and otherwise only warns.
func (c check) refuseIf(refuse bool, at input.Meta, format string, args ...any) {
	if refuse {
		c.Refuse(at, format, args...)
	} else {
		c.Warn(at, format, args...)
	}
}
