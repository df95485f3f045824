package component

import (
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
)

// begin takes the report on the inputs alone, and connects. It fails if there is no use in looking at the cloud.
func (f *frame) begin(report *input.Report) error {
	f.report = report
	// A preview passes over malformed values as unknown, and goes on to find the other problems too.
	if report.Malformed && !f.ctx.DryRun() {
		return report.Err()
	}
	if err := f.connect(); err != nil {
		report.Refuse(input.Meta{}, "%s.", err)
		return f.show(report)
	}
	return nil
}

func (f *frame) preflightRequest() preflight.Request {
	fromStack := func(name string) bool { return len(f.request.Inputs.Get(name).Dependencies()) > 0 }
	return preflight.Request{
		Project: f.project, Inputs: f.request.Inputs, Options: f.resourceOptions(),
		State:               f.state,
		Stack:               preflight.Stack{URNs: f.urns(), MakesNetwork: fromStack("subnetId") || fromStack("network")},
		Preview:             f.ctx.DryRun(),
		Claimant:            string(f.urnOf(f.self)),
		DependenciesPending: f.zoneFromStack || f.ctx.DryRun() && len(f.request.Dependencies) > 0,
		ZoneFromStack:       f.zoneFromStack,
		NetworkFromStack:    f.ctx.DryRun() && fromStack("network"),
	}
}

// makePlan registers the record, and ends with a plan and a report that has every reason why it would not work.
func (b *builder) makePlan() error {
	if err := b.readState(false); err != nil {
		return err
	}
	request, c := b.preflightRequest(), b.newChild("-record", &child{})
	inputs := record.Inputs{Declared: request.Inputs, Options: request.Options, Stack: request.Stack}
	stored, err := addStateful[record.State](b.frame, record.Token, c, b.withConnection(inputs))
	if err == nil && b.state == nil && stored.Value.Memory.Owner != "" {
		err = b.readState(true)
	}
	if err != nil {
		return err
	}

	b.record, b.secretMemory = c.resource, stored.Secret
	request.Memory, request.SecretMemory, request.State, request.Claimant = stored.Value.Memory, stored.Secret, b.state, string(b.urnOf(b.record))
	request.HadGuard = b.hadGuard()
	if b.project == nil {
		b.plan, b.report = preflight.PlanWithoutAPI(request)
		b.report.Note(input.Meta{}, "the hcloud provider's token or endpoint is not known yet, so the live checks wait for `pulumi up`.")
	} else if b.plan, b.report, err = preflight.Run(b.ctx.Context(), request); err != nil {
		b.report.Refuse(input.Meta{}, "%s.", err)
	}
	b.spec = b.plan.Spec
	b.project.Conceal(b.spec.TargetIPs.Value...)
	b.Current.Put(b.plan.Memory.Owner, b.project)
	return b.checkProviderVersion()
}
