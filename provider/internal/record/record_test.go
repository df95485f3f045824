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
		change func(old *memory.Memory, plan *preflight.Plan)
		want   bool
	}{
		"nothing":                             {func(*memory.Memory, *preflight.Plan) {}, false},
		"a new component":                     {func(old *memory.Memory, _ *preflight.Plan) { old.Owner = "" }, true},
		"a location":                          {func(_ *memory.Memory, plan *preflight.Plan) { plan.Memory.Location = "hel1" }, true},
		"an adoption":                         {func(_ *memory.Memory, plan *preflight.Plan) { plan.Memory.Adopted = &spec.Adopted{ID: 1} }, true},
		"something to make":                   {func(_ *memory.Memory, plan *preflight.Plan) { plan.Live = nil }, true},
		"a live part that is new to the list": {func(old *memory.Memory, _ *preflight.Plan) { old.Parts = nil }, true},
		"a part that is gone":                 {func(old *memory.Memory, _ *preflight.Plan) { old.Parts = spec.Parts{declared, retired} }, false},
	} {
		old := memory.Memory{Owner: "us", Location: "fsn1", Parts: spec.Parts{declared}}
		plan := preflight.Plan{Memory: old, Declared: input.Of(old.Parts), Live: old.Parts}
		tc.change(&old, &plan)
		assert.Equal(t, tc.want, mustStore(old, plan), name)
	}
}
