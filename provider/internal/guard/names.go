package guard

import (
	"context"
	"slices"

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
func settleNames(ctx context.Context, step step) error {
	names := step.Inputs.Names.Value
	if names.LastAttempt == step.State.SettledAttempt {
		return nil
	}
	leftovers := names.Abandoned.After(step.State.SettledAttempt)
	if err := step.Project.DeleteNames(ctx, step.Inputs.Owner.Value, leftovers...); err != nil {
		return err
	}
	return step.Project.Repoint(ctx, spec.ID(step.Inputs.LoadBalancerID.Value), func(present string) string {
		if names.ReverseDNS != "" || slices.Contains(leftovers, spec.Name{Kind: spec.ReverseDNS, Key: present}) {
			return names.ReverseDNS
		}
		return present
	})
}
