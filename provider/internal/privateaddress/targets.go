package privateaddress

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// displace notes targets that are about to be dropped, unless they are declared and so come back anyway.
func (u *update) displace(targets ...spec.Target) {
	for _, target := range targets {
		if !target.In(u.Inputs.Targets.Value) && !target.In(u.State.Displaced) {
			u.State.Displaced = append(u.State.Displaced, target)
		}
	}
}

// route gives lb every declared target, and puts back the others that it had: adopted ones, the
// cloud controller's, and those that the engine will remove once their successors are in place.
func (u *update) route(ctx context.Context, lb *cloud.Editor) error {
	declared, obstacles := u.Inputs.Targets.Value, u.Inputs.Obstacles.Value
	if err := lb.Remove(ctx, obstacles...); err != nil {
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
		if !target.In(declared) && !obstacles.Has(target.Part()) {
			wanted = append(wanted, u.rerouted(target))
		}
	}
	for _, target := range wanted {
		switch err := ensure(ctx, lb, live, target); {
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

// reroutes returns the targets that lb has over the other route, as they are to be.
func (u *update) reroutes(lb *hcloud.LoadBalancer) (targets []spec.Target) {
	declared := u.Inputs.Targets
	for _, live := range spec.TargetsOf(lb) {
		wanted := live
		if i := slices.IndexFunc(declared.Value, live.Same); i >= 0 {
			wanted = declared.Value[i]
		} else if u.Inputs.PublicInterface.Known() {
			wanted = u.rerouted(live)
		}
		if wanted != live {
			targets = append(targets, wanted)
		}
	}
	return targets
}

func (u *update) rerouted(target spec.Target) spec.Target {
	return target.Rerouted(u.Inputs.SubnetID.Set, u.Inputs.PublicInterface.Value)
}

// ensure starts adding target unless lb has it. Hetzner changes a route only by way of removal.
func ensure(ctx context.Context, lb *cloud.Editor, live []spec.Target, target spec.Target) error {
	if slices.Contains(live, target) {
		return nil
	}
	if err := lb.Remove(ctx, target.Part()); err != nil {
		return err
	}
	return lb.StartTarget(ctx, target)
}
