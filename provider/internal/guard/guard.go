// Package guard has a resource that depends on a load balancer and all of its parts. In an update it therefore comes
// last, and waits for healthy targets before the engine deletes anything old. In a destroy or a replacement it comes
// first, and refuses to delete a load balancer that must stay before any part of it is removed.
//
// A first run may fail before it reaches the guard. So the component creates a second resource of this type, called the
// lock, straight after the load balancer. The lock refuses deletions too, but waits for nothing.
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
	// PrimaryIPs are the IDs of the Primary IPs that a replacement of the load balancer would need.
	PrimaryIPs []input.Field[string] `pulumi:"primaryIps"`
	// Retained is the component's retainOnDelete option. It rules out a replacement, since the old load balancer would
	// keep the name.
	Retained bool `pulumi:"retainOnDelete"`

	// Settings are set only on the lock. They are the values that hcloud's load balancer resource has just been given.
	Settings input.Field[spec.Settings] `pulumi:"settings"`

	// The remaining fields are set only on the guard.
	//
	// Leftovers are parts that have the component's owner label, and are neither declared nor in the stack's state.
	Leftovers  input.Field[spec.Parts]          `pulumi:"leftovers"`
	Wait       input.Field[spec.WaitForHealthy] `pulumi:"waitForHealthy"`
	HandedOver input.Field[bool]                `pulumi:"cloudControllerManaged"`
	Adopted    bool                             `pulumi:"adopted"`
	// Revision changes whenever waitForHealthy must wait again. It is set only if Wait is.
	Revision input.Field[string] `pulumi:"revision"`
}

// State is what the last update finished.
type State struct {
	Revision string `pulumi:"revision"`
	// Adopting is true until the first wait for an adopted load balancer has succeeded.
	Adopting bool `pulumi:"adopting"`
	// Settings are the values that were last applied. The next run compares them with the live ones to find drift.
	Settings input.Field[spec.Settings] `pulumi:"settings"`
}

// Resource guards load balancers.
type Resource struct{}

type step = custom.Step[Inputs, State]

// Owner returns the component's owner label.
func (Resource) Owner(step step) string { return step.Inputs.Owner.Value }

// Diff ignores the targets' health, so a target that turns unhealthy later does not block other work.
//
// Before the engine replaces the load balancer, it calls Diff with an unknown ID. An error at that point stops the
// replacement before any child is marked as deleted.
func (Resource) Diff(ctx context.Context, step step) (custom.Diff, error) {
	if step.Inputs.LoadBalancerID.Unknown && step.Project != nil {
		if err := checkReplacement(ctx, step); err != nil {
			return custom.Diff{}, err
		}
	}
	diff := custom.Diff{Inputs: changes(step.Inputs, step.State)}
	// A preview cannot look up the plan of a load balancer that is being replaced, since that has no ID yet.
	mayWait := step.Inputs.LoadBalancerID.Unknown && !step.Inputs.Settings.Set
	if planned := planToAwait(step); len(planned.MustServe()) > 0 || mayWait {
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
	planned := planToAwait(step)
	if err := await(ctx, step, planned); err != nil {
		// Refusing keeps the guard's old state, which depends on the old targets. Under --continue-on-error, only that
		// dependency stops the engine from deleting them.
		if len(planned.Leaving) > 0 && step.OldInputs.Owner.Set {
			return state, custom.Refuse(custom.Redact(step.Report, err))
		}
		state.Revision = ""
		state.Adopting = state.Adopting || want.Adopted && !step.OldInputs.Owner.Set
		return state, err
	}
	state = State{Revision: want.Revision.Value, Settings: want.Settings}
	err := step.Project.Remove(ctx, want.Owner.Value, 0, want.Leftovers.Value...)
	if err != nil || len(planned.Leaving) == 0 {
		return state, err
	}
	return state, step.Project.WaitForRateLimit(ctx) // The engine deletes the old services and targets next.
}

// Delete fails if the load balancer must stay. The hcloud provider would delete one that another component owns, and
// would notice deletion protection only after it had removed the services and targets.
func (r Resource) Delete(ctx context.Context, step step) error {
	lb, err := step.Project.Current(ctx, spec.ID(step.Inputs.LoadBalancerID.Value))
	if err == nil {
		err = cmp.Or(MayDelete(lb, r.Owner(step)), checkHandover(step, lb))
	}
	if err != nil && !errors.Is(err, cloud.ErrGone) {
		return err
	}
	// This is the last chance to wait for the rate limit before the hcloud provider starts deleting.
	return step.Project.WaitForRateLimit(ctx)
}

const forgetComponent = "forget the component with `pulumi state delete --force --target-dependents <its URN>`"

// checkHandover fails if the run that adopted lb has failed, or if the user's own resources may have begun to take lb
// over.
func checkHandover(step step, lb *hcloud.LoadBalancer) error {
	switch {
	case step.State.Adopting:
		return fmt.Errorf("load balancer %d is not deleted, since the run that adopted it failed: "+
			"correct the component's inputs and run `pulumi up`. To back out instead, "+forgetComponent+
			", and undo its changes by hand", lb.ID)
	case lb.Labels[spec.OwnerLabel] == "" && !step.InProgram:
		return fmt.Errorf("load balancer %d is not deleted, since it has lost its owner label. "+
			"If your own resources have imported it, "+forgetComponent+". To delete it, give it the label %s=%s again",
			lb.ID, spec.OwnerLabel, step.Inputs.Owner.Value)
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
		err = errors.Join(err, errors.New(
			"the retainOnDelete option forbids replacing the load balancer: remove it and run `pulumi up` first"))
	}
	for _, id := range step.Inputs.PrimaryIPs {
		err = errors.Join(err, step.Project.CheckPrimaryIP(ctx, lb, spec.ID(id.Value)))
	}
	return err
}

// MayDelete fails if lb is protected, or has another component's owner label. The error gives lb's ID and not its name,
// because the name may be secret and the guard's inputs do not say whether it is.
func MayDelete(lb *hcloud.LoadBalancer, owner string) error {
	if err := cloud.CheckOwner(owner, lb); err != nil || !lb.Protection.Delete {
		return err
	}
	return fmt.Errorf("load balancer %d is protected against deletion: set deleteProtection to false, "+
		"run `pulumi up --refresh`, and then delete it. To keep it and back out of an adoption, "+forgetComponent,
		lb.ID)
}
