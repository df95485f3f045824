package record

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// Stamp counts an edit before the run can act on it.
func (r *Resource) Stamp(urn resource.URN, old, next Inputs) property.Map {
	edits := input.Of(old.Edits.Value, input.Mark{Unknown: next.Declared.HasComputed()})
	if old.Declared.Len() > 0 && !property.New(old.Declared).Equals(property.New(next.Declared)) {
		edits.Value++
	}
	r.edits.Store(urn, edits)
	return input.Encode(Inputs{Edits: edits}).Delete("declared")
}

// Edits returns [Inputs.Edits] of the record with a URN. It is not set if this run has left that record out.
func (r *Resource) Edits(urn resource.URN) input.Field[int] {
	stored, _ := r.edits.Load(urn)
	edits, _ := stored.(input.Field[int])
	return edits
}
