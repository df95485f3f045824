package guard

import (
	"context"
	"fmt"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// skippedAnEdit reports whether inputs have come and gone since the guard was last reached. A run with
// those may have written values that it did not live to record, and the engine sees nothing to undo.
// At any other time a difference is drift, which is for a refresh to find.
func skippedAnEdit(step step) bool {
	return step.State.Unrestored || step.Inputs.Edits.Value > step.OldInputs.Edits.Value+1
}

func settingsAreAstray(ctx context.Context, step step) (bool, error) {
	want := step.Inputs
	if !skippedAnEdit(step) || step.Project == nil || !want.Settings.Known() || !want.LoadBalancerID.Known() {
		return false, nil
	}
	missing, err := want.Settings.Value.Missing(ctx, step.Project, spec.ID(want.LoadBalancerID.Value))
	return len(missing) > 0, err
}

func restoreSettings(ctx context.Context, step step) error {
	if !skippedAnEdit(step) {
		return nil
	}
	if err := step.Inputs.Settings.Value.Restore(ctx, step.Project, spec.ID(step.Inputs.LoadBalancerID.Value)); err != nil {
		return fmt.Errorf("undoing what an earlier run changed: %w", err)
	}
	return nil
}
