package wiring

import (
	"context"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// displace notes targets that are about to be dropped, unless they are declared and so come back anyway.
func (w *wiring) displace(targets ...spec.Target) {
	for _, target := range targets {
		if !target.In(w.Inputs.Targets.Value) && !target.In(w.State.Displaced) {
			w.State.Displaced = append(w.State.Displaced, target)
		}
	}
}

// route gives lb every declared target, and puts back the others that it had: adopted ones, the
// cloud controller's, and those that the engine will remove once their successors are in place.
func (w *wiring) route(ctx context.Context, lb *hcloud.LoadBalancer) error {
	live, declared := spec.TargetsOf(lb), w.Inputs.Targets.Value
	for _, target := range live {
		if target != w.rerouted(target) {
			w.displace(target)
		}
	}

	var actions []*hcloud.Action
	for _, target := range slices.Concat(declared, w.State.Displaced) {
		isDeclared := target.In(declared)
		if !isDeclared {
			target = w.rerouted(target)
		}
		action, err := w.ensure(ctx, lb, live, target)
		switch {
		case err == nil:
			actions = append(actions, action)
		case isDeclared || cloud.Transient(err):
			return fmt.Errorf("adding %s: %w", target, err)
		case !target.In(w.OldInputs.Targets.Value):
			w.Report.Warn(input.Meta{}, "%s is not declared here, and could not be put back: %s.", target, err)
		}
	}
	if err := w.Project.Client.Action.WaitFor(ctx, actions...); err != nil {
		return fmt.Errorf("adding targets: %w", err)
	}
	w.State.Displaced = nil
	return nil
}

// rerouted changes an undeclared target's route only if the new wiring leaves it no other.
func (w *wiring) rerouted(target spec.Target) spec.Target {
	target.Private = target.Kind != spec.IPTarget && w.Inputs.SubnetID.Set && (target.Private || !w.Inputs.PublicInterface.Value)
	return target
}

// ensure starts adding target unless lb has it. Hetzner changes a route only by way of removal.
func (w *wiring) ensure(ctx context.Context, lb *hcloud.LoadBalancer, live []spec.Target, target spec.Target) (*hcloud.Action, error) {
	if slices.Contains(live, target) {
		return nil, nil
	}
	if target.In(live) {
		if err := w.Project.Await(ctx)(w.Project.RemoveTarget(ctx, lb, target)); err != nil {
			return nil, err
		}
	}
	action, _, err := w.Project.AddTarget(ctx, lb, target)
	if hcloud.IsError(err, hcloud.ErrorCodeTargetAlreadyDefined, hcloud.ErrorCodeLoadBalancerNotAttachedToNetwork) {
		err = fmt.Errorf("%w: %w", cloud.ErrNotYet, err)
	}
	return action, err
}
