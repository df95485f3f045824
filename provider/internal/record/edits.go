package record

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/settings"
)

// Edits count, for each of [settings.Groups], the runs in which its inputs changed.
type Edits = input.Field[map[string]input.Field[int]]

// Stamp counts edits before the run can act on them.
func (r *Resource) Stamp(urn resource.URN, old, next Inputs) property.Map {
	counts := map[string]input.Field[int]{}
	for _, group := range settings.Groups {
		before, after := pick(old.Declared, group.Inputs), pick(next.Declared, group.Inputs)
		count := old.Edits.Value[group.Name()].Value
		if old.Declared.Len() > 0 && !before.DeepEquals(after) {
			count++
		}
		counts[group.Name()] = input.Of(count, input.Mark{Unknown: after.ContainsUnknowns()})
	}
	edits := input.Of(counts)
	r.edits.Store(urn, edits)
	return input.Encode(Inputs{Edits: edits}).Delete("declared")
}

func pick(declared property.Map, names []string) resource.PropertyMap {
	picked := resource.PropertyMap{}
	for _, name := range names {
		picked[resource.PropertyKey(name)] = resource.ToResourcePropertyValue(declared.Get(name))
	}
	return picked
}

// Edits returns those of the record with a URN. They are not set if this run has left that record out.
func (r *Resource) Edits(urn resource.URN) Edits {
	stored, _ := r.edits.Load(urn)
	edits, _ := stored.(Edits)
	return edits
}
