package node

import (
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// preview asks what the update would ask, and notes the server as healthy for the NodeTargets that come after it.
func preview(ctx context.Context, step step) error {
	in, node := step.Inputs, nodeOf(step)
	if !step.Run.IsPreview.Load() || step.Project == nil || !in.LoadBalancerID.Known() {
		return nil
	}
	if spec.Is(in.InService, false) {
		_, err := node.mayRest(ctx, step.State.Places...)
		return err
	}
	if err := previewChangeInPlace(ctx, step); err != nil {
		return err
	}
	step.Run.Nodes.LetGo.Delete(in.Place())
	step.Run.Nodes.Previewed.Put(step.URN, run.PreviewedNode{Place: in.Place(), Ports: node.Ports})
	former, err := formerPlaces(ctx, step)
	if err == nil {
		_, err = mayLeaveFormer(ctx, step, former)
	}
	return err
}

// previewChangeInPlace is the only chance to refuse a change in place. In an update, the engine changes the server
// before it comes to the NodeTarget.
func previewChangeInPlace(ctx context.Context, step step) error {
	now, before := step.Inputs.Fingerprints, step.OldInputs.Fingerprints
	if !now.Changed(before) || len(step.State.Places) == 0 {
		return nil
	}
	step.Report.Warn(input.Meta{}, "the server changes in place, so it is not drained first. If the change "+
		"restarts it or takes it off its network, requests fail until its health check does. "+
		"To avoid that, set inService to false in a run before this one.")
	if !now.Restarted(before) {
		return nil
	}
	_, err := nodeOf(step).MayLeave(ctx, run.Replacement, step.State.Places...)
	return err
}
