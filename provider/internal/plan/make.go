package plan

import (
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// WithoutAPI returns the plan of a preview that cannot look at the cloud.
func WithoutAPI(request Request) (Plan, *input.Report) {
	plan := Plan{Record: request.Record.Upgraded(), Declared: input.Of(spec.Parts{}, input.Mark{Unknown: true})}
	report := plan.parse(request)
	if subnet, ok := plan.recordedSubnet(); ok {
		plan.Spec.UseSubnet(subnet, report)
	}
	if adopted := plan.Record.Adopted; adopted != nil {
		plan.noteUndeclared(adopted.Services, plan.Record.Parts)
	}
	return plan, report
}

// parse parses the inputs, with the adopted load balancer's values as their defaults.
func (p *Plan) parse(request Request) (report *input.Report) {
	p.Spec, report = spec.Parse(request.Inputs, p.Record.Adopted)
	isNew := p.Record.Adopted == nil && p.Record.Owner == ""
	adoptsUnseen := p.Spec.Adopt.Unknown || p.Spec.Adopt.Set && request.Project == nil
	if isNew && adoptsUnseen {
		p.Spec, report = spec.Parse(request.Inputs, spec.Unseen())
	}
	if p.Ignored = spec.Ignored(request.IgnoreChanges, report); p.Own.LoadBalancer != nil {
		p.Spec.Keep(p.Ignored, p.Own.LoadBalancer)
	}
	return report
}

// Make returns the plan, and a report on what the inputs alone show to be wrong. It fails only if the cloud cannot be
// read.
func Make(ctx context.Context, request Request) (Plan, *input.Report, error) {
	project := request.Project
	plan, report := WithoutAPI(request)
	var err error
	if plan.LoadBalancers, err = project.LoadBalancers(ctx); err != nil {
		return plan, report, err
	}
	plan.Recorded = request.State.Child(request.URNs, "LoadBalancer", "")
	plan.Own = plan.Record.Find(plan.LoadBalancers, spec.ID(plan.Recorded.ID))
	if err := plan.adopt(ctx, project); err != nil {
		return plan, report, err
	}
	plan.forgetDroppedTargets()
	report = plan.parse(request)
	if err := plan.refuseTooManyTargets(ctx, project, report); err != nil {
		return plan, report, err
	}
	if err := plan.decideSubnet(ctx, request, report); err != nil {
		return plan, report, err
	}
	if err := plan.classifyParts(ctx, request, report); err != nil {
		return plan, report, err
	}
	if lb := plan.SurvivingLoadBalancer(); plan.Record.WasAdopted(lb) {
		plan.noteUndeclared(spec.ServicesOf(lb), spec.ServicesAndTargetsOf(lb).Without(plan.Undeclared()))
	}

	plan.Serving, plan.Routing = health.Serving(plan.Own.LoadBalancer, nil), plan.routing(request.State, request.URNs)
	if err := plan.decideLocation(ctx, project); err != nil {
		return plan, report, err
	}
	if plan.DNS, err = MakeDNS(ctx, request, plan.Spec, plan.Own.LoadBalancer); err != nil {
		return plan, report, err
	}
	plan.Capacity, err = plan.capacity(ctx, project)
	return plan, report, err
}
