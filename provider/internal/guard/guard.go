// Package guard is the component's last child. Coming last in an update, it waits for healthy targets
// before the engine deletes anything old. Going first in a destroy or a replacement, it stops the
// removal of a load balancer that must stay while that is still whole.
//
// A run that fails has no guard yet. So the component makes a second one, the lock, straight after the load balancer.
package guard

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the resource's type.
const Token = "hcloudx:index:Guard"

// Inputs describe the finished load balancer. The lock has only the first four.
type Inputs struct {
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
	Owner          input.Field[string] `pulumi:"owner"`
	// PrimaryIPs are those that a successor would need.
	PrimaryIPs []input.Field[string] `pulumi:"primaryIps"`
	// Retained is the component's option, under which a successor would find its name taken.
	Retained bool `pulumi:"retainOnDelete"`

	// Retired does not count toward health. Its leftovers are removed just before the guard's update.
	Retired    input.Field[memory.Ledger]       `pulumi:"retired"`
	Wait       input.Field[spec.WaitForHealthy] `pulumi:"waitForHealthy"`
	HandedOver input.Field[bool]                `pulumi:"cloudControllerManaged"`
	// Revision changes whenever health has to be shown anew. It is set only beside Wait.
	Revision input.Field[string] `pulumi:"revision"`
	// RecordSets are those that the engine would delete after the guard.
	RecordSets input.Field[spec.Parts] `pulumi:"checkedOnDelete"`
}

// State is what the last update finished.
type State struct {
	Revision string `pulumi:"revision"`
	// These are format 1's [memory.Settled].
	SettledAddition int `pulumi:"settledAddition"`
	SettledAttempt  int `pulumi:"settledAttempt"`
}

func (s State) settled() memory.Settled {
	return memory.Settled{Addition: s.SettledAddition, Attempt: s.SettledAttempt}
}

// Leftovers lists those of the retired parts that the stack's state may lack.
func (s State) Leftovers(retired memory.Ledger) spec.Parts {
	return s.settled().Settle(retired).Pending().Parts()
}

// Resource guards load balancers.
type Resource struct {
	// Settled takes what a guard knew when it was deleted.
	Settled *custom.Relay[memory.Settled]
}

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
	return custom.Diff{Inputs: changes(step.Inputs, step.State)}, nil
}

func changes(in Inputs, state State) (inputs []string) {
	if in.Revision.Unknown || in.Revision.Value != state.Revision {
		inputs = append(inputs, "revision")
	}
	// The ledger is closed only in a run that writes, and a removal alone would not be one.
	recorded := slices.ContainsFunc(in.Retired.Value, func(e memory.Entry) bool { return e.Stage == memory.Recorded })
	if recorded || len(state.Leftovers(in.Retired.Value)) > 0 {
		inputs = append(inputs, "retired")
	}
	return inputs
}

// Apply waits for health.
func (Resource) Apply(ctx context.Context, step step) (State, error) {
	want, state := step.Inputs, step.State
	retired := want.Retired.Value.Parts()
	switch {
	case step.Preview:
	case !want.Wait.Set:
		if err := awaitSuccessors(ctx, step, retired); err != nil {
			return state, err
		}
	case want.Revision.Value == state.Revision:
	case want.HandedOver.Value && len(retired) > 0:
		step.Report.Note(want.Wait.Meta, "does not wait in this run, since the cloud controller starts once the old services are gone.")
	default:
		wait := want.Wait.Value
		condition := health.Condition{MinTargets: wait.MinTargets.Value, Retired: retired}
		if err := condition.Await(ctx, step.Project, spec.ID(want.LoadBalancerID.Value), wait.Timeout.Value, step.Report.Redactor); err != nil {
			state.Revision = ""
			return state, fmt.Errorf("waitForHealthy: %w", err)
		}
	}
	state.Revision = want.Revision.Value
	if len(retired) > 0 && !step.Preview {
		return state, step.Project.LeaveRequests(ctx) // The engine deletes them next.
	}
	return state, nil
}

// awaitSuccessors keeps the engine from removing the old targets before the new ones have had time to take traffic.
// Only waitForHealthy makes a run fail for ill health.
func awaitSuccessors(ctx context.Context, step step, retired spec.Parts) error {
	if !slices.ContainsFunc(retired, spec.Part.IsTarget) {
		return nil
	}
	ports, err := health.AwaitSuccessors(ctx, step.Project, spec.ID(step.Inputs.LoadBalancerID.Value), retired)
	for _, port := range ports {
		step.Report.Warn(input.Meta{}, "no new target is healthy on port %d, so removing the old ones interrupts its traffic. "+
			"With waitForHealthy, a run fails and keeps them.", port)
	}
	return err
}

// Delete refuses while the load balancer must stay. The hcloud provider would delete another's,
// and would find out about protection only after it had taken the load balancer apart.
func (r Resource) Delete(ctx context.Context, step step) error {
	if settled := step.State.settled(); settled != (memory.Settled{}) {
		r.Settled.Put(r.Owner(step), settled)
	}
	lb, err := step.Project.Current(ctx, spec.ID(step.Inputs.LoadBalancerID.Value))
	if err == nil {
		err = mayDelete(lb, r.Owner(step))
	}
	if err != nil && !errors.Is(err, cloud.ErrGone) {
		return err
	}
	if err := checkRecordSets(ctx, step); err != nil {
		return err
	}
	return step.Project.LeaveRequests(ctx) // No hook comes before the deletions that follow.
}

// checkRecordSets fails if one has passed to another owner since the last run. The hcloud provider would delete it all the same.
func checkRecordSets(ctx context.Context, step step) error {
	step.Project.Forget()
	for _, part := range step.Inputs.RecordSets.Value {
		set, err := step.Project.RecordSet(ctx, part)
		if err != nil {
			return err
		}
		if set != nil && !spec.Owns(step.Inputs.Owner.Value, set.Labels) {
			return fmt.Errorf("the %s record of hostname has passed to another owner, and would be deleted with this component: "+
				"remove hostname (or dnsZone, if that is the only name), run `pulumi up`, and then remove the component", part.Kind)
		}
	}
	return nil
}

func checkReplacement(ctx context.Context, step step) error {
	lb, err := step.Project.LoadBalancer(ctx, spec.ID(step.OldInputs.LoadBalancerID.Value))
	if lb == nil {
		return err
	}
	err = mayDelete(lb, step.Inputs.Owner.Value)
	if step.Inputs.Retained {
		err = errors.Join(err, errors.New("the retainOnDelete option forbids replacing the load balancer: remove it and run `pulumi up` first"))
	}
	for _, id := range step.Inputs.PrimaryIPs {
		err = errors.Join(err, step.Project.CheckPrimaryIP(ctx, lb, spec.ID(id.Value)))
	}
	return err
}

// mayDelete leaves the name out of its errors: that may be secret, and no input here would tell.
func mayDelete(lb *hcloud.LoadBalancer, owner string) error {
	if err := cloud.CheckOwner(owner, lb); err != nil || !lb.Protection.Delete {
		return err
	}
	return fmt.Errorf("load balancer %d is protected against deletion: set deleteProtection to false, run `pulumi up --refresh`, "+
		"and then delete it", lb.ID)
}
