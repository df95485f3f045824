package node

import (
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Claimed is both the inputs and the state of a [Claim].
type Claimed struct {
	Node spec.Claim `pulumi:"node"`
}

// Claim is in the state before the target is added, and stays while the server is replaced. So it tells a target that a killed
// run has added from someone else's, and shows that a node is missing after a roll has stopped halfway.
type Claim struct{}

type claimStep = custom.Step[Claimed, Claimed]

// Owner is empty, since a claim has nothing in the cloud.
func (Claim) Owner(claimStep) string { return "" }

// Diff compares the inputs with the state.
func (Claim) Diff(_ context.Context, step claimStep) (custom.Diff, error) {
	return custom.Diff{Inputs: input.Differences(step.Inputs, step.OldInputs)}, nil
}

// Apply stores the inputs.
func (Claim) Apply(_ context.Context, step claimStep) (Claimed, error) { return step.Inputs, nil }

// Delete has nothing to do.
func (Claim) Delete(context.Context, claimStep) error { return nil }
