package component

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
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
	return preflight.Request{
		Project: f.project, Inputs: f.request.Inputs, Options: f.resourceOptions(),
		Claimant:         string(f.urnOf(f.self)),
		Early:            f.zoneFromStack || f.ctx.DryRun() && len(f.request.Dependencies) > 0,
		ZoneFromStack:    f.zoneFromStack,
		NetworkFromStack: f.ctx.DryRun() && len(f.request.Inputs.Get("network").Dependencies()) > 0,
	}
}

// makePlan ends with a plan, and a report that has every reason why it would not work.
func (b *builder) makePlan() (err error) {
	request := b.preflightRequest()
	if request.Stack, err = b.surroundings(); err != nil {
		return err
	}
	if request.Memory, err = b.openRecord(request.Stack); err != nil {
		return err
	}
	request.SecretMemory, request.Claimant = b.secretMemory, string(b.urnOf(b.record.resource))
	if b.project == nil {
		b.plan, b.report = preflight.Blind(request)
		b.report.Note(input.Meta{}, "the hcloud provider's token or endpoint is not known yet, so the live checks wait for `pulumi up`.")
	} else if b.plan, b.report, err = preflight.Run(b.ctx.Context(), request); err != nil {
		b.report.Refuse(input.Meta{}, "%s.", err)
	}
	b.spec = b.plan.Spec
	b.Current.Put(b.plan.Memory.Owner, b.project)
	return nil
}

// surroundings returns what preflight needs to know of the rest of the stack.
func (b *builder) surroundings() (preflight.Stack, error) {
	inputs := b.request.Inputs
	around := preflight.Stack{MakesNetwork: len(inputs.Get("subnetId").Dependencies())+len(inputs.Get("network").Dependencies()) > 0}
	declared, _ := spec.Parse(inputs, nil)
	if b.project == nil || !declared.Adopt.Known() || !b.hasCheckpoint() {
		return around, nil
	}
	state, err := b.state()
	if err != nil {
		return around, err
	}
	around.Holders, err = preflight.Holders(b.ctx.Context(), b.project, declared.Adopt.Value, state)
	return around, err
}

func (f *frame) hasCheckpoint() bool {
	var providerIDs []resource.ID
	for _, provider := range f.request.Providers {
		providerIDs = append(providerIDs, provider.ID)
	}
	return stack.HasCheckpoint(f.ctx, f.request.MonitorEndpoint, providerIDs, slice.Map(f.upstream, f.urnOf))
}
