package component

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// makePlan ends with a plan that is expected to work, or with every reason why it would not.
func (b *builder) makePlan() error {
	_, b.report = spec.Parse(b.request.Inputs, nil)
	// A preview passes over malformed values as unknown, and goes on to find the other problems too.
	if b.report.Malformed && !b.ctx.DryRun() {
		return b.report.Err()
	}
	if err := b.connect(); err != nil {
		b.report.Refuse(input.Meta{}, "%s.", err)
		return b.show(b.report)
	}
	stored, err := b.openRecord()
	if err != nil {
		return err
	}

	// A zone's name is known in a preview even if the zone is yet to be made.
	zoneFromStack := b.ctx.DryRun() && len(b.request.Inputs.Get("dnsZone").Dependencies()) > 0
	request := preflight.Request{
		Project: b.project, Inputs: b.request.Inputs, Options: b.resourceOptions(),
		Memory: stored, SecretMemory: b.secretMemory,
		Claimant:      string(b.urnOf(b.record.resource)),
		Early:         zoneFromStack || b.ctx.DryRun() && len(b.request.Dependencies) > 0,
		ZoneFromStack: zoneFromStack,
	}
	if b.project == nil {
		b.plan, b.report = preflight.Blind(request)
		b.report.Note(input.Meta{}, "the hcloud provider's token or endpoint is not known yet, so the live checks wait for `pulumi up`.")
	} else if b.plan, b.report, err = preflight.Run(b.ctx.Context(), request); err != nil {
		b.report.Refuse(input.Meta{}, "%s.", err)
	}
	b.spec = b.plan.Spec
	b.Current.Put(b.plan.Memory.Owner, b.project)
	return b.show(b.report)
}

func (b *builder) resourceOptions() preflight.Options {
	isSet := func(option *bool) bool { return option != nil && *option }
	return preflight.Options{Protected: isSet(b.request.Protect), Retained: isSet(b.request.RetainOnDelete)}
}

// show logs a report's warnings, and returns its problems or else logs its notes.
// A line that cannot be logged stops nothing. pulumi-go-provider's logger would name a wrong URN for a component.
func (b *builder) show(report *input.Report) error {
	at := &pulumi.LogArgs{Resource: b.self}
	for _, warning := range report.Warnings {
		_ = b.ctx.Log.Warn(warning, at)
	}
	if err := report.Err(); err != nil {
		return err
	}
	for _, note := range report.Notes {
		_ = b.ctx.Log.Info(note, at)
	}
	return nil
}

func (b *builder) warn(format string, args ...any) {
	_ = b.ctx.Log.Warn(b.report.Sprintf(format, args...), &pulumi.LogArgs{Resource: b.self})
}
