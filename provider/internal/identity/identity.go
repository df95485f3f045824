// Package identity is the resource that stores the owner label of a pool or a NodeGroup. The label must outlast each of
// their load balancers and servers, so it cannot be kept with one of those.
package identity

import (
	"cmp"
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// The resource has one type for each component, so that the display says what it belongs to.
const (
	PoolToken  = "hcloudx:index:PoolIdentity"
	GroupToken = "hcloudx:index:GroupIdentity"
)

// State holds the owner label, which is empty in the preview of a new component.
type State struct {
	Owner string `pulumi:"owner"`
}

// Resource is a component's first child, and the last to be deleted.
type Resource struct{}

type step = custom.Step[struct{}, State]

// Owner returns the component's owner label.
func (Resource) Owner(step step) string { return step.State.Owner }

// Diff finds no change.
func (Resource) Diff(context.Context, step) (custom.Diff, error) { return custom.Diff{}, nil }

// Apply generates the owner label, unless the component has one.
func (Resource) Apply(_ context.Context, step step) (State, error) {
	if step.Preview {
		return step.State, nil
	}
	return State{cmp.Or(step.State.Owner, spec.NewOwner())}, nil
}

// Delete names the servers that a group leaves behind, which a killed run may have made without recording them.
func (Resource) Delete(ctx context.Context, step step) error {
	if step.URN.Type() != GroupToken {
		return nil
	}
	left, err := step.Project.CurrentServers(ctx, spec.OwnerLabel+"="+step.State.Owner)
	for _, server := range left {
		step.Report.Warn(input.Meta{}, "server %d was made for this group, and is still there and billed. "+
			"Delete it with `hcloud server delete %[1]d` if you do not need it.", server.ID)
	}
	return err
}
