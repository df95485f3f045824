package guard

import (
	"context"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/settings"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Names is what the guard needs to finish the attempts at DNS entries and certificates.
type Names struct {
	// LastAttempt is the record's latest run of [spec.Attempts].
	LastAttempt int `pulumi:"lastAttempt"`
	// Abandoned are the attempts at names that are no longer declared.
	Abandoned spec.Attempts `pulumi:"abandoned"`
	// ReverseDNS is the hostname, if the public addresses point to it.
	ReverseDNS string `pulumi:"reverseDns"`
}

// settleNames covers the runs since the guard was last reached. What they made may be missing from
// the state. Older names are not: those are the engine's to delete, or to retain.
func settleNames(ctx context.Context, step step, recordSets []settings.RecordSet) error {
	names := step.Inputs.Names.Value
	if names.LastAttempt == step.State.SettledAttempt {
		return nil
	}
	leftovers := names.Abandoned.After(step.State.SettledAttempt)
	if err := step.Project.DeleteNames(ctx, step.Inputs.Owner.Value, leftovers...); err != nil {
		return err
	}
	// The engine does not replace a missing record if the state has no earlier attempt to compare with.
	for _, set := range recordSets {
		if err := set.Ensure(ctx, step.Project); err != nil {
			return err
		}
	}
	return step.Project.Repoint(ctx, spec.ID(step.Inputs.LoadBalancerID.Value), func(present string) string {
		if names.ReverseDNS != "" || slices.Contains(leftovers, spec.Name{Kind: spec.ReverseDNS, Key: present}) {
			return names.ReverseDNS
		}
		return present
	})
}

// warnOfLeftovers tells of deletions that the preview has no step for.
func warnOfLeftovers(ctx context.Context, step step) error {
	if step.Project == nil {
		return nil
	}
	for _, name := range step.Inputs.Names.Value.Abandoned.After(step.State.SettledAttempt) {
		exists, err := step.Project.HasName(ctx, step.Inputs.Owner.Value, nil, name)
		if err != nil {
			return err
		}
		if exists {
			step.Report.Warn(input.Meta{}, "DNS records or certificates that are no longer declared are deleted, even if the state lacks them. "+
				"Take the %s label off those that should stay.", spec.OwnerLabel)
			break
		}
	}
	return nil
}
