package component

import (
	"errors"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// plan ends with a declaration that is expected to work, or with every reason why it would not.
func (b *builder) plan() error {
	b.spec, b.report = spec.Parse(b.request.Inputs, nil)
	// A preview passes over malformed values as unknown, and goes on to find the other problems too.
	if b.report.Malformed && !b.ctx.DryRun() {
		return b.report.Err()
	}
	if err := b.connect(); err != nil {
		b.refuse(err)
	} else if err := b.recall(); err != nil {
		return err
	}

	at := &pulumi.LogArgs{Resource: b.self}
	var logErrs []error
	for _, warning := range b.report.Warnings {
		logErrs = append(logErrs, b.ctx.Log.Warn(warning, at))
	}
	if err := b.report.Err(); err != nil {
		return err
	}
	for _, note := range b.report.Notes {
		logErrs = append(logErrs, b.ctx.Log.Info(note, at))
	}
	return errors.Join(logErrs...)
}

func (b *builder) refuse(err error) {
	if err != nil {
		b.report.Refuse(input.Meta{}, "%s.", err)
	}
}

// recall registers the record, and examines the declaration in the light of its memory: the new one
// before that is stored, or the old one if nothing is new.
func (b *builder) recall() error {
	var once sync.Once
	accept := func(memory record.Memory) bool {
		once.Do(func() { b.refuse(b.examine(memory)) })
		return len(b.report.Problems) == 0
	}
	name := b.name + "-record"
	urn := resource.CreateURN(name, record.Token, resource.URN(b.urn), b.ctx.Project(), b.ctx.Stack())
	b.Records.Consult(urn, accept)

	var child struct {
		pulumi.CustomResourceState
		Memory pulumi.MapOutput `pulumi:"memory"`
	}
	inputs := input.Encode(record.Inputs{Declared: b.request.Inputs})
	if err := b.add(&child, b.ctx.RegisterResource(record.Token, name, b.withConnection(inputs), &child, b.asChild())); err != nil {
		return err
	}
	stored, err := await[map[string]any](b.ctx, child.Memory)
	if err != nil {
		return err
	}
	memory, _ := input.Decode[record.Memory](toProperties(stored.Value))
	accept(memory)
	b.record, b.secretMemory, b.edits = &child, stored.Secret, b.Records.Edits(urn)
	b.Projects.Assign(memory.Owner, b.project)
	return nil
}

func (b *builder) examine(memory record.Memory) (err error) {
	b.memory = memory
	adopted := memory.Adopted
	if adopt := b.spec.Adopt; adopted == nil && memory.Owner == "" && (adopt.Unknown || adopt.Set && b.project == nil) {
		adopted = spec.Unseen()
	}
	b.spec, b.report = spec.Parse(b.request.Inputs, adopted)
	if b.project == nil {
		b.report.Note(input.Meta{}, "the hcloud provider's token or endpoint is not known yet, so the live checks wait for `pulumi up`.")
		return nil
	}

	b.findings, err = preflight.Run(b.ctx.Context(), preflight.Request{
		Project: b.project, Spec: b.spec, Memory: memory, Claimant: b.urn, Early: b.early,
		Retained: isSet(b.request.RetainOnDelete), Protected: isSet(b.request.Protect),
	}, b.report)
	// A read-only token is fine for a preview, and a refused run must not even try a write.
	if err != nil || b.ctx.DryRun() || b.findings.Own.Proof != record.Absent || len(b.report.Problems) > 0 {
		return err
	}
	return b.project.CheckWritable(b.ctx.Context())
}

func isSet(option *bool) bool { return option != nil && *option }
