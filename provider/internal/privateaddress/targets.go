package privateaddress

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// displace stores targets that are about to be dropped in the state, so that they are put back later. It skips the
// declared ones, which are added again anyway.
func (u *update) displace(targets ...spec.Target) {
	for _, target := range targets {
		if !target.In(u.Inputs.Targets.Value) && !target.In(u.State.Displaced) {
			u.State.Displaced = append(u.State.Displaced, target)
		}
	}
}

// syncTargets gives lb every declared target, and puts back the others that it had: adopted ones, the cloud
// controller's, and those that the engine will remove once their successors are in place.
func (u *update) syncTargets(ctx context.Context, lb *cloud.Editor) error {
	declared, removedFirst := u.Inputs.Targets.Value, u.Inputs.RemovedFirst.Value
	if err := lb.Remove(ctx, removedFirst...); err != nil {
		return err
	}
	live := spec.TargetsOf(lb.LoadBalancer)
	for _, target := range live {
		if target != u.rerouted(target) {
			u.displace(target)
		}
	}

	// One target that fails is no reason to leave the load balancer without the others.
	var failure error
	wanted := slices.Clone(declared)
	for _, target := range u.State.Displaced {
		if !target.In(declared) && !removedFirst.Has(target.Part()) {
			wanted = append(wanted, u.rerouted(target))
		}
	}
	for _, target := range wanted {
		switch err := ensureTarget(ctx, lb, live, target); {
		case err == nil:
		case cloud.Transient(err):
			return fmt.Errorf("adding %s: %w", target, err)
		case target.In(declared):
			failure = cmp.Or(failure, fmt.Errorf("adding %s: %w", target, err))
		case !target.In(u.OldInputs.Targets.Value):
			u.Report.Warn(input.Meta{}, "%s is not declared here, and could not be put back: %s.", target, err)
		}
	}
	if err := lb.AwaitTargets(ctx); err != nil {
		return fmt.Errorf("adding targets: %w", err)
	}
	u.State.Displaced = nil
	return failure
}

func (u *update) rerouted(target spec.Target) spec.Target {
	return target.Rerouted(u.Inputs.SubnetID.Set, u.Inputs.PublicInterface.Value)
}

// ensureTarget starts adding target unless lb has it. Hetzner cannot change a target's route in place, so a target with
// the other route is removed first.
func ensureTarget(ctx context.Context, lb *cloud.Editor, live []spec.Target, target spec.Target) error {
	if slices.Contains(live, target) {
		return nil
	}
	if err := lb.Remove(ctx, target.Part()); err != nil {
		return err
	}
	return lb.StartTarget(ctx, target)
}
