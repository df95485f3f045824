package record

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestTheRecordChangesOnlyForWhatMustBeStoredBeforeAWrite(t *testing.T) {
	declared, retired := spec.ServiceOn(80), spec.ServiceOn(443)
	for name, tc := range map[string]struct {
		change func(old, next *memory.Memory)
		want   bool
	}{
		"nothing":           {func(_, _ *memory.Memory) {}, false},
		"a new component":   {func(old, _ *memory.Memory) { old.Owner = "" }, true},
		"a location":        {func(_, next *memory.Memory) { next.Location = "hel1" }, true},
		"an adoption":       {func(_, next *memory.Memory) { next.Adopted = &spec.Adopted{ID: 1} }, true},
		"something to make": {func(_, next *memory.Memory) { next.Ledger = memory.Ledger{{Part: declared, Stage: memory.Making}} }, true},
		"a leftover":        {func(_, next *memory.Memory) { next.Ledger = memory.Ledger{{Part: retired, Stage: memory.Making}} }, false},
		"an upgrade": {func(_, next *memory.Memory) {
			next.Ledger = memory.Ledger{{Part: declared, Stage: memory.Making, Run: 1}}
		}, false},
	} {
		old := memory.Memory{Owner: "us", Location: "fsn1"}
		plan := preflight.Plan{Memory: old, Declared: input.Of(spec.Parts{declared})}
		tc.change(&old, &plan.Memory)
		assert.Equal(t, tc.want, mustStore(old, plan), name)
	}
}
