// Package guard comes after a load balancer and all of its parts. Coming last in an update, it waits for healthy targets
// before the engine deletes anything old. Going first in a destroy or a replacement, it stops the
// removal of a load balancer that must stay while that is still whole.
//
// A run that fails has no guard yet. So the component makes a second one, the lock, straight after the load balancer.
package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the resource's type.
const Token = "hcloudx:index:Guard"

// Inputs describe the finished load balancer.
type Inputs struct {
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
	Owner          input.Field[string] `pulumi:"owner"`
	// PrimaryIPs are those that a successor would need.
	PrimaryIPs []input.Field[string] `pulumi:"primaryIps"`
	// Retained is the component's option, under which a successor would find its name taken.
	Retained bool `pulumi:"retainOnDelete"`

	// Settings are the lock's alone: those that hcloud's resource has just been given.
	Settings input.Field[spec.Settings] `pulumi:"settings"`

	// The rest are the guard's alone. Leftovers have the component's label, and are neither declared nor in the stack's state.
	Leftovers  input.Field[spec.Parts]          `pulumi:"leftovers"`
	Wait       input.Field[spec.WaitForHealthy] `pulumi:"waitForHealthy"`
	HandedOver input.Field[bool]                `pulumi:"cloudControllerManaged"`
	Adopted    bool                             `pulumi:"adopted"`
	// Revision changes whenever health has to be shown anew. It is set only beside Wait.
	Revision input.Field[string] `pulumi:"revision"`
}

// State is what the last update finished.
type State struct {
	Revision string `pulumi:"revision"`
	// Adopting is true until the first wait for an adopted load balancer has succeeded.
	Adopting bool `pulumi:"adopting"`
	// Settings tell the next run which values were set by hand.
	Settings input.Field[spec.Settings] `pulumi:"settings"`
}

// Resource guards load balancers.
type Resource struct{}

type step = custom.Step[Inputs, State]

// Owner returns the component's owner label.
func (Resource) Owner(step step) string { return step.Inputs.Owner.Value }

// Diff never looks at health: a target that falls ill later is no reason to hold up other work.
//
// Before the engine replaces the load balancer, it asks with an unknown ID. An error then stops it
// before it has marked any child as deleted.
func (Resource) Diff(ctx context.Context, step step) (custom.Diff, error) {
	if step.Inputs.LoadBalancerID.Unknown && step.Project != nil {
		if err := checkReplacement(ctx, step); err != nil {
			return custom.Diff{}, err
		}
	}
	diff := custom.Diff{Inputs: changes(step.Inputs, step.State)}
	if step.Project != nil && len(changeOf(step).MustServe) > 0 {
		diff.Inputs = append(diff.Inputs, "health")
	}
	return diff, nil
}

func changes(in Inputs, state State) (inputs []string) {
	if in.Revision.Unknown || in.Revision.Value != state.Revision {
		inputs = append(inputs, "revision")
	}
	if in.Settings.Unknown || !maps.Equal(in.Settings.Value, state.Settings.Value) {
		inputs = append(inputs, "settings")
	}
	if len(in.Leftovers.Value) > 0 {
		inputs = append(inputs, "leftovers")
	}
	return inputs
}

// Apply waits for health, and then removes the leftovers.
func (Resource) Apply(ctx context.Context, step step) (State, error) {
	want, state := step.Inputs, step.State
	state.Settings = want.Settings
	if step.Preview {
		state.Revision = want.Revision.Value
		return state, nil
	}
	change := changeOf(step)
	if err := await(ctx, step); err != nil {
		// The stored guard depends on the old targets, and only that keeps them under --continue-on-error.
		if len(change.Leaving) > 0 && step.OldInputs.Owner.Set {
			return state, custom.Refuse(custom.Redact(step.Report, err))
		}
		state.Revision = ""
		state.Adopting = state.Adopting || want.Adopted && !step.OldInputs.Owner.Set
		return state, err
	}
	state = State{Revision: want.Revision.Value, Settings: want.Settings}
	if err := step.Project.Remove(ctx, want.Owner.Value, 0, want.Leftovers.Value...); err != nil || len(change.Leaving) == 0 {
		return state, err
	}
	return state, step.Project.WaitForRateLimit(ctx) // The engine deletes the old services and targets next.
}

// Delete refuses while the load balancer must stay. The hcloud provider would delete another's,
// and would find out about protection only after it had taken the load balancer apart.
func (r Resource) Delete(ctx context.Context, step step) error {
	lb, err := step.Project.Current(ctx, spec.ID(step.Inputs.LoadBalancerID.Value))
	if err == nil {
		err = cmp.Or(MayDelete(lb, r.Owner(step)), checkHandover(step, lb))
	}
	if err != nil && !errors.Is(err, cloud.ErrGone) {
		return err
	}
	return step.Project.WaitForRateLimit(ctx) // No hook comes before the deletions that follow.
}

const forget = "forget the component with `pulumi state delete --force --target-dependents <its URN>`"

// checkHandover fails if lb is halfway into the component's hands, or out of them.
func checkHandover(step step, lb *hcloud.LoadBalancer) error {
	switch {
	case step.State.Adopting:
		return fmt.Errorf("load balancer %d is not deleted, since the run that adopted it failed: correct the component's inputs and run `pulumi up`. "+
			"To back out instead, "+forget+", and undo its changes by hand", lb.ID)
	case lb.Labels[spec.OwnerLabel] == "" && !step.InProgram:
		return fmt.Errorf("load balancer %d is not deleted, since it has lost its owner label. If your own resources have imported it, "+forget+
			". To delete it, give it the label %s=%s again", lb.ID, spec.OwnerLabel, step.Inputs.Owner.Value)
	}
	return nil
}

func checkReplacement(ctx context.Context, step step) error {
	lb, err := step.Project.LoadBalancer(ctx, spec.ID(step.OldInputs.LoadBalancerID.Value))
	if lb == nil {
		return err
	}
	err = MayDelete(lb, step.Inputs.Owner.Value)
	if step.Inputs.Retained {
		err = errors.Join(err, errors.New("the retainOnDelete option forbids replacing the load balancer: remove it and run `pulumi up` first"))
	}
	for _, id := range step.Inputs.PrimaryIPs {
		err = errors.Join(err, step.Project.CheckPrimaryIP(ctx, lb, spec.ID(id.Value)))
	}
	return err
}

// MayDelete fails if lb is protected or another's. It leaves the name out: that may be secret, and no input here would tell.
func MayDelete(lb *hcloud.LoadBalancer, owner string) error {
	if err := cloud.CheckOwner(owner, lb); err != nil || !lb.Protection.Delete {
		return err
	}
	return fmt.Errorf("load balancer %d is protected against deletion: set deleteProtection to false, run `pulumi up --refresh`, "+
		"and then delete it. To keep it and back out of an adoption, "+forget, lb.ID)
}
