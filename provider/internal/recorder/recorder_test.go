package recorder

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestTheRecordChangesOnlyForWhatMustBeStoredBeforeAWrite(t *testing.T) {
	declared, retired := spec.ServiceOn(80), spec.ServiceOn(443)
	for name, tc := range map[string]struct {
		change func(old *record.Record, planned *plan.Plan)
		want   bool
	}{
		"nothing":         {func(*record.Record, *plan.Plan) {}, false},
		"a new component": {func(old *record.Record, _ *plan.Plan) { old.Owner = "" }, true},
		"a location": {
			func(_ *record.Record, planned *plan.Plan) { planned.Record.Location = "hel1" }, true,
		},
		"an adoption": {
			func(_ *record.Record, planned *plan.Plan) { planned.Record.Adopted = &spec.Adopted{ID: 1} }, true,
		},
		"something to make": {
			func(_ *record.Record, planned *plan.Plan) { planned.Existing = nil }, true,
		},
		"a live part that is new to the list": {func(old *record.Record, _ *plan.Plan) { old.Parts = nil }, true},
		"a part that is gone": {
			func(old *record.Record, _ *plan.Plan) { old.Parts = spec.Parts{declared, retired} }, false,
		},
	} {
		old := record.Record{Owner: "us", Location: "fsn1", Parts: spec.Parts{declared}}
		planned := plan.Plan{Record: old, Declared: input.Of(old.Parts), Existing: old.Parts}
		tc.change(&old, &planned)
		assert.Equal(t, tc.want, mustStore(old, planned), name)
	}
}
