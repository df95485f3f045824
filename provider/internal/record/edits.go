package record

import (
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// Edits count, for each of the component's inputs, the runs in which it changed.
type Edits = input.Field[map[string]int]

// Stamp counts edits before the run can act on them.
func (r *Resource) Stamp(urn resource.URN, old, next Inputs) property.Map {
	counts := maps.Collect(maps.All(old.Edits.Value))
	if old.Declared.Len() > 0 {
		before, after := resource.ToResourcePropertyMap(old.Declared), resource.ToResourcePropertyMap(next.Declared)
		for _, name := range before.Diff(after).ChangedKeys() {
			counts[string(name)]++
		}
	}
	edits := input.Of(counts, input.Mark{Unknown: next.Declared.HasComputed()})
	r.edits.Store(urn, edits)
	return input.Encode(Inputs{Edits: edits}).Delete("declared")
}

// Edits returns those of the record with a URN. They are not set if this run has left that record out.
func (r *Resource) Edits(urn resource.URN) Edits {
	stored, _ := r.edits.Load(urn)
	edits, _ := stored.(Edits)
	return edits
}
