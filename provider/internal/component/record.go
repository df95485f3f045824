package component

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// openRecord registers the record, and returns what it holds once the engine has dealt with it.
// If the run has something to make, the record's update opens the ledger.
func (b *builder) openRecord(around preflight.Stack) (memory.Memory, error) {
	inputs := input.Encode(record.Inputs{Declared: b.request.Inputs, Options: b.resourceOptions(), Stack: around})
	b.record.beforeUpdate = b.noteLedger
	stored, err := addStateful[record.State](b.frame, record.Token, b.newChild("-record", &b.record), inputs)
	b.secretMemory = stored.Secret
	return stored.Value.Memory, err
}

// addStateful registers an internal resource, and returns its state once the engine has dealt with it.
func addStateful[S any](f *frame, token string, c *child, inputs property.Map) (input.Field[S], error) {
	if err := f.addInternal(token, c, inputs); err != nil {
		return input.Field[S]{}, err
	}
	stored, err := await[map[string]any](f.ctx, c.resource.(*anyOutputs).Outputs)
	if err != nil {
		return input.Field[S]{}, err
	}
	return input.Of(decode[S](resource.NewPropertyMapFromMap(stored.Value)), stored.Mark), f.requireSuccess()
}

// closeRecord writes down what the state now holds, so that only the engine deletes it from here on.
func (b *builder) closeRecord() error {
	m, declared := b.plan.Memory, b.plan.Declared.Value
	var recorded, missing spec.Parts
	for _, c := range b.children {
		switch {
		case !declared.Has(c.part):
		case c.written.Load() || b.plan.Live.Has(c.part) && !b.plan.Replacing.Has(c.part):
			recorded = append(recorded, c.part)
		case b.plan.Kept() != nil && !b.plan.Live.Has(c.part) && !c.part.IsTarget():
			missing = append(missing, c.part)
		case c.part.IsTarget() && b.address.written.Load():
			recorded = append(recorded, c.part)
		}
	}
	if len(missing) > 0 {
		b.warn("declared, and missing in Hetzner: %s. Run `pulumi up --refresh` to make what is missing.", input.Enumerate(missing))
	}

	forgotten := b.swept
	if b.resourceOptions().Retained {
		forgotten = b.plan.Retired().Parts()
	}
	if !b.guard.begun.Load() {
		declared = m.Ledger.Parts() // The run is a partial one, and may delete nothing.
	}
	m.Ledger = m.Ledger.Close(declared, recorded, forgotten)
	if recorded.Has(spec.TheLoadBalancer) {
		m.LoadBalancerID = spec.ID(b.lbID.Value)
	}
	// A run in which the engine wrote nothing may be a refresh, which takes no outputs for a custom resource.
	if !b.guard.begun.Load() && !slices.ContainsFunc(b.children, func(c *child) bool { return c.begun.Load() }) {
		return nil
	}
	return b.rewriteRecord(m)
}

// rewriteRecord replaces the record's outputs, which is the one way to tell the first child what the last has done.
func (b *builder) rewriteRecord(m memory.Memory) error {
	outputs := toInputs(custom.Outputs(record.State{Memory: m}, b.secretMemory))
	if b.ctx.DryRun() {
		outputs["memory"] = pulumi.UnsafeUnknownOutput(nil) // A saved plan must allow whatever the run comes to.
	}
	return b.ctx.RegisterResourceOutputs(b.record.resource, outputs)
}
