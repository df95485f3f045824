package dns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// DrainInputs are one load balancer, and the names that point to it.
type DrainInputs struct {
	Names          Names               `pulumi:"records"`
	TTL            input.Field[int]    `pulumi:"ttl"`
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
	// Addresses are its own, in case it is gone by the time that this is deleted.
	Addresses input.List[string] `pulumi:"addresses"`
}

// Drain is the resource that the engine deletes before a load balancer that has names. It keeps no clock, so a run that follows
// an interrupted one waits in full.
type Drain struct {
	custom.Marker[DrainInputs]
}

type drainStep = custom.Step[DrainInputs, struct{}]

// Owner returns the owner label of the names.
func (Drain) Owner(step drainStep) string { return step.Inputs.Names.Owner.Value }

// Delete leaves no name pointing at the load balancer. If a name lives on elsewhere, it waits until resolvers have forgotten the old address.
func (d Drain) Delete(ctx context.Context, step drainStep) error {
	id := spec.ID(step.Inputs.LoadBalancerID.Value)
	lb, err := step.Project.Current(ctx, id)
	gone := errors.Is(err, cloud.ErrGone)
	if !gone && (err != nil || lb.Protection.Delete) {
		return err
	}
	step.Project.ClearCache()
	addresses := cloud.AddressesOf(lb)
	if gone {
		all, err := step.Project.LoadBalancers(ctx)
		if err != nil {
			return err
		}
		reused := func(address string) bool { return slices.Contains(cloud.AddressesOf(all...), address) }
		addresses = slices.DeleteFunc(input.Flatten(step.Inputs.Addresses).Value, reused)
	}

	// `destroy --run-program` declares the names too, but also this load balancer.
	leavesTheProgram := !step.Project.ChangeTo(id).Declared.Set
	// The names of a pool whose DNS is elsewhere live as long as the pool does.
	livesOn := leavesTheProgram && !step.Inputs.Names.Zone.Set && step.InProgram
	for _, part := range step.Inputs.Names.recordSets() {
		set, err := step.Project.RecordSet(ctx, part)
		declared, made := leavesTheProgram && declarerOf(step.Project, part) != "", cloud.MadeBy(d.Owner(step), set)
		switch {
		case set == nil:
		case !cloud.HasAny(set, addresses):
			livesOn = livesOn || declared || made && !set.Protection.Change
		case declared && !gone:
			err = fmt.Errorf("%s still points to load balancer %d, so that stays: run `pulumi up` again, "+
				"with overwriteDns if the record has been edited by hand", part, id)
		case set.Protection.Change || !made && set.Labels[spec.OwnerLabel] != "":
			step.Report.Warn(input.Meta{}, "%s stays, since it is protected or another component's, and points to an address that is now "+
				"released. Change or delete it.", part)
		default:
			err = step.Project.Withdraw(ctx, part, addresses)
		}
		if err != nil {
			return err
		}
	}
	if !livesOn || gone || len(health.Standings(lb, nil, nil)) == 0 { // Servers that are sick now may recover within the TTL.
		return nil
	}
	reason := fmt.Sprint("resolvers may still send clients to load balancer ", lb.ID)
	if err := cloud.Countdown(ctx, time.Duration(step.Inputs.TTL.Value)*time.Second, reason); err != nil {
		return fmt.Errorf("load balancer %d keeps serving, and the next `pulumi up` waits again before it deletes it: %w", lb.ID, err)
	}
	return nil
}
