package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/settings"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Tell gives the guard of a load balancer what the state holds of the other children. As an input,
// that would be stored twice, and would not match a saved plan.
func (r *Resource) Tell(loadBalancerID string, recorded input.Field[settings.All]) {
	r.settings.Store(loadBalancerID, recorded)
}

func (r *Resource) recorded(step step) input.Field[settings.All] {
	stored, _ := r.settings.Load(step.Inputs.LoadBalancerID.Value)
	recorded, _ := stored.(input.Field[settings.All])
	return recorded
}

// Stamp keeps the count of edits through a run that leaves the record out.
func (*Resource) Stamp(_ resource.URN, old, next Inputs) property.Map {
	if next.Edits.Set {
		return property.Map{}
	}
	return input.Encode(Inputs{Edits: old.Edits})
}

// reverted names the [settings.Groups] whose inputs have changed more than once since the guard was
// last reached. A run may have written a value in between without recording it, which the engine sees
// no need to undo. Any other difference from the state is drift, and is for a refresh to find.
func reverted(step step) []string {
	names := slices.Clone(step.State.Unrestored)
	for name, count := range step.Inputs.Edits.Value {
		if count.Value > step.OldInputs.Edits.Value[name].Value+1 {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// astray reports whether there is something to restore, or may be.
func (r *Resource) astray(ctx context.Context, step step) (bool, error) {
	groups, recorded, id := reverted(step), r.recorded(step), step.Inputs.LoadBalancerID
	switch {
	case len(groups) == 0 || !id.Known(): // A load balancer that is yet to be made will be as declared.
		return false, nil
	case step.Project == nil || !recorded.Known():
		return true, nil
	default:
		missing, err := recorded.Value.Only(groups).Missing(ctx, step.Project, spec.ID(id.Value))
		return len(missing) > 0, err
	}
}

// restore says what it does in a real run too, since that may have had no preview.
func (r *Resource) restore(ctx context.Context, step step) error {
	groups := reverted(step)
	astray, err := r.astray(ctx, step)
	if astray {
		step.Report.Warn(input.Meta{Path: strings.Join(groups, ", ")},
			"changed more than once, and a run was left unfinished, so the cloud is put back as declared, even if it was changed by hand.")
	}
	if astray && !step.Preview {
		err = r.recorded(step).Value.Only(groups).Restore(ctx, step.Project, spec.ID(step.Inputs.LoadBalancerID.Value))
	}
	if err != nil {
		return fmt.Errorf("undoing what an earlier run changed: %w", err)
	}
	return nil
}
