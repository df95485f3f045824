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

// reverted lists the inputs that have changed more than once since the guard was last reached. A run
// may have written a value in between without recording it, which the engine sees no need to undo.
// Any other difference from the state is drift, and is for a refresh to find.
func reverted(step step) []string {
	names := slices.Clone(step.State.Unrestored)
	for name, count := range step.Inputs.Edits.Value {
		if count > step.OldInputs.Edits.Value[name]+1 && settings.DependOn(name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// astray reports whether there is something to restore, or may be.
func (r *Resource) astray(ctx context.Context, step step) (bool, error) {
	inputs, recorded := reverted(step), r.recorded(step)
	if len(inputs) == 0 || step.Project == nil || !recorded.Known() || !step.Inputs.LoadBalancerID.Known() {
		return len(inputs) > 0, nil
	}
	missing, err := recorded.Value.Following(inputs).Missing(ctx, step.Project, spec.ID(step.Inputs.LoadBalancerID.Value))
	return len(missing) > 0, err
}

func (r *Resource) warnOfRestoring(ctx context.Context, step step) error {
	astray, err := r.astray(ctx, step)
	// A new guard has missed every edit, and most often guards a new load balancer.
	if astray && step.OldInputs.Owner.Set {
		step.Report.Warn(input.Meta{Path: strings.Join(reverted(step), ", ")},
			"changed more than once since the last finished run, so the cloud is put back as declared, even if it was changed by hand.")
	}
	return err
}

func (r *Resource) restore(ctx context.Context, step step) error {
	inputs := reverted(step)
	if len(inputs) == 0 {
		return nil
	}
	if err := r.recorded(step).Value.Following(inputs).Restore(ctx, step.Project, spec.ID(step.Inputs.LoadBalancerID.Value)); err != nil {
		return fmt.Errorf("undoing what an earlier run changed: %w", err)
	}
	return nil
}
