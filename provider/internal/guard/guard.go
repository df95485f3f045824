// Package guard is the component's last child. Coming last in an update, it waits for healthy
// targets before the engine deletes anything old. Going first in a destroy or a replacement, it
// stops the removal of a protected load balancer while that is still whole.
package guard

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the resource's type.
const Token = "hcloudx:index:Guard"

// Inputs describe the finished load balancer.
type Inputs struct {
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
	Owner          input.Field[string] `pulumi:"owner"`
	// Former is what the component once declared, and no longer does.
	Former input.Field[spec.Inventory] `pulumi:"former"`
	// Additions tell what has come back since it was removed, in a run that never reached the guard.
	Additions  input.Field[spec.Additions]      `pulumi:"additions"`
	Names      input.Field[Names]               `pulumi:"names"`
	Edits      record.Edits                     `pulumi:"edits"`
	Wait       input.Field[spec.WaitForHealthy] `pulumi:"waitForHealthy"`
	HandedOver input.Field[bool]                `pulumi:"cloudControllerManaged"`
	// RecordName is the hostname, if the component keeps DNS records for it.
	RecordName input.Field[string] `pulumi:"recordName"`
	// Revision changes whenever health has to be shown anew. It is set only beside Wait.
	Revision input.Field[string] `pulumi:"revision"`
}

// State is what the last update finished.
type State struct {
	// Removed is not removed again unless the component has added it again: someone else may have.
	Removed spec.Inventory `pulumi:"removed"`
	// SettledAddition is the last run of [spec.Additions] that Removed accounts for.
	SettledAddition int `pulumi:"settledAddition"`
	// SettledAttempt is the last run of [spec.Attempts] whose names are all recorded or gone.
	SettledAttempt int `pulumi:"settledAttempt"`
	// Unrestored has the [reverted] groups if restoring has failed. A failed creation stores Edits all the same.
	Unrestored []string `pulumi:"unrestored"`
	RecordName string   `pulumi:"recordName"`
	Revision   string   `pulumi:"revision"`
}

// Resource guards load balancers.
type Resource struct {
	Records            *record.Resource
	expected, settings sync.Map
}

type step = custom.Step[Inputs, State]

// Expect returns a channel that is closed once the engine has the guard of a load balancer.
func (r *Resource) Expect(loadBalancerID string) <-chan struct{} {
	registered := make(chan struct{})
	r.expected.Store(loadBalancerID, registered)
	return registered
}

// Registered answers [Resource.Expect].
func (r *Resource) Registered(inputs Inputs) {
	if registered, ok := r.expected.LoadAndDelete(inputs.LoadBalancerID.Value); ok {
		close(registered.(chan struct{}))
	}
}

// Changes never looks at health: a target that falls ill later is no reason to hold up other work.
func (r *Resource) Changes(ctx context.Context, step step) ([]string, error) {
	changes := reasonsToWait(step)
	if step.Inputs.Names.Value.LastAttempt != step.State.SettledAttempt {
		changes = append(changes, "names")
	}
	astray, err := r.astray(ctx, step)
	if astray {
		changes = append(changes, "edits")
	}
	return changes, err
}

func reasonsToWait(step step) (changes []string) {
	if former := step.Inputs.Former; former.Unknown || !toRemove(step).Empty() || !step.State.Removed.Without(former.Value).Empty() {
		changes = append(changes, "former")
	}
	if want := step.Inputs.RecordName; want.Unknown || want.Value != step.State.RecordName {
		changes = append(changes, "recordName")
	}
	if want := step.Inputs.Revision; want.Unknown || want.Value != step.State.Revision {
		changes = append(changes, "revision")
	}
	return changes
}

func toRemove(step step) spec.Inventory {
	former := step.Inputs.Former.Value
	return former.Without(step.State.Removed).With(step.Inputs.Additions.Value.After(step.State.SettledAddition, former))
}

// Apply waits for health, and then removes what is no longer declared. The engine would do that
// next, but it does not know what an interrupted run has left, and the hcloud provider takes any
// failed read of a service for "already gone".
func (r *Resource) Apply(ctx context.Context, step step) (State, error) {
	step.State.SettledAttempt = max(step.State.SettledAttempt, r.Records.Received(r.Owner(step)).SettledAttempt)
	want := step.Inputs
	retired := toRemove(step)
	done := State{
		Removed: want.Former.Value, SettledAddition: want.Additions.Value.Run, SettledAttempt: want.Names.Value.LastAttempt,
		RecordName: want.RecordName.Value, Revision: want.Revision.Value,
	}
	if step.Preview {
		warnOfEndings(step, retired)
		return done, errors.Join(warnOfLeftovers(ctx, step), r.restore(ctx, step))
	}

	unfinished := step.State
	unfinished.Removed, unfinished.RecordName, unfinished.Revision = step.State.Removed.Within(want.Former.Value), done.RecordName, ""
	if err := r.restore(ctx, step); err != nil {
		unfinished.Unrestored = reverted(step)
		return unfinished, err
	}
	unfinished.Unrestored = nil
	if want.Wait.Set && want.HandedOver.Value && !retired.Empty() {
		step.Report.Note(want.Wait.Meta, "does not wait in this run, since the cloud controller starts once the old services are gone.")
	} else if want.Wait.Set && len(reasonsToWait(step)) > 0 {
		if err := awaitHealth(ctx, step, retired); err != nil {
			return unfinished, err
		}
	}
	if err := step.Project.Remove(ctx, spec.ID(want.LoadBalancerID.Value), retired); err != nil {
		return unfinished, err
	}
	if err := settleNames(ctx, step, r.recorded(step).Value.RecordSets); err != nil {
		return unfinished, err
	}
	return done, nil
}

func warnOfEndings(step step, retired spec.Inventory) {
	if step.Inputs.Former.Known() {
		for _, port := range retired.Ports {
			step.Report.Warn(input.Meta{Path: "services"}, "port %d is no longer served, which interrupts its traffic.", port)
		}
	}
	if name := step.Inputs.RecordName; !name.Unknown && step.State.RecordName != "" && name.Value != step.State.RecordName {
		step.Report.Warn(input.Meta{Path: "hostname"}, "the old name's DNS records are deleted, which interrupts traffic that uses it.")
	}
}

// GoesWith puts the guard in the way of a replacement too. The engine asks with an unknown ID.
func (*Resource) GoesWith(ctx context.Context, step step) string {
	if step.Project != nil && step.Inputs.LoadBalancerID.Unknown {
		if lb, _ := step.Project.LoadBalancer(ctx, spec.ID(step.OldInputs.LoadBalancerID.Value)); lb != nil {
			return "loadBalancerId"
		}
	}
	return ""
}

// Owner returns the component's identity.
func (*Resource) Owner(step step) string { return step.Inputs.Owner.Value }

// Delete refuses if the load balancer has passed to another component, or while Hetzner protects
// it. The hcloud provider would find that out only after it had taken the load balancer apart.
// The errors leave out its name: that may be secret, and a deletion has no input that would tell.
func (r *Resource) Delete(ctx context.Context, step step) error {
	lb, err := step.Project.Current(ctx, spec.ID(step.Inputs.LoadBalancerID.Value))
	r.Records.Receive(r.Owner(step), record.Handover{SettledAttempt: step.State.SettledAttempt, Recorded: !errors.Is(err, cloud.ErrGone)})
	switch {
	case errors.Is(err, cloud.ErrGone):
		return nil
	case err != nil:
		return err
	case lb.Labels[spec.OwnerLabel] != "" && lb.Labels[spec.OwnerLabel] != step.Inputs.Owner.Value:
		return fmt.Errorf("load balancer %d has been adopted by another ClusterLoadBalancer, so this one must not delete it: "+
			"forget this one with `pulumi state delete --target-dependents <its URN>`", lb.ID)
	case lb.Protection.Delete:
		return fmt.Errorf("load balancer %d is protected against deletion: set deleteProtection to false, run `pulumi up --refresh`, "+
			"and then delete it", lb.ID)
	default:
		return nil
	}
}
