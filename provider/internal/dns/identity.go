package dns

import (
	"cmp"
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// IdentityState holds a pool's owner label, which is empty in the preview of a new pool.
type IdentityState struct {
	Owner string `pulumi:"owner"`
}

// Identity is the resource that stores the owner label of a pool's DNS records. The label cannot be a member's, since
// any member may leave the pool.
type Identity struct{}

type identityStep = custom.Step[struct{}, IdentityState]

// Owner returns the pool's owner label.
func (Identity) Owner(step identityStep) string { return step.State.Owner }

// Diff finds no change.
func (Identity) Diff(context.Context, identityStep) (custom.Diff, error) { return custom.Diff{}, nil }

// Apply generates the owner label, unless the pool has one.
func (Identity) Apply(_ context.Context, step identityStep) (IdentityState, error) {
	if step.Preview {
		return step.State, nil
	}
	return IdentityState{cmp.Or(step.State.Owner, spec.NewOwner())}, nil
}

// Delete has nothing to do.
func (Identity) Delete(context.Context, identityStep) error { return nil }
