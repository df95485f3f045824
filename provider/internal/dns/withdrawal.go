package dns

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// WithdrawalInputs are one load balancer, and the names that point to it.
type WithdrawalInputs struct {
	Names          Names               `pulumi:"records"`
	TTL            input.Field[int]    `pulumi:"ttl"`
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
	// Addresses are the load balancer's. They are stored in case it is already gone when this resource is deleted.
	Addresses input.List[string] `pulumi:"addresses"`
}

// Withdrawal is the resource that takes a load balancer out of DNS before the engine deletes it. It does not store how
// long it has waited, so after an interruption the next run waits for the whole TTL again.
type Withdrawal struct {
	custom.Marker[WithdrawalInputs]
}

type withdrawalStep = custom.Step[WithdrawalInputs, struct{}]

// Owner returns the owner label of the names.
func (Withdrawal) Owner(step withdrawalStep) string { return step.Inputs.Names.Owner.Value }

// Delete removes the load balancer's addresses from the names' records. If a name goes on pointing to other load
// balancers, Delete waits until the old address has expired from resolvers' caches.
func (w Withdrawal) Delete(ctx context.Context, step withdrawalStep) error {
	id := spec.ID(step.Inputs.LoadBalancerID.Value)
	lb, err := step.Project.Current(ctx, id)
	gone := errors.Is(err, cloud.ErrGone)
	if !gone && (err != nil || lb.Protection.Delete) {
		return err
	}
	step.Project.ClearCache()
	addresses := cloud.AddressesOf(lb)
	if gone {
		addresses = input.Flatten(step.Inputs.Addresses).Value
	}
	exclusive, err := exclusiveTo(ctx, step.Project, id, addresses)
	if err != nil {
		return err
	}

	names := step.Inputs.Names
	// If a pool's DNS is managed elsewhere, assume that its names remain for as long as the pool does.
	nameRemains := !names.Zone.Set && step.InProgram
	for _, part := range names.recordSets() {
		set, err := step.Project.RecordSet(ctx, part)
		switch made, handedOver := cloud.MadeBy(w.Owner(step), set), changesOwner(step.Run, id, part); {
		case set == nil:
		case !cloud.HasAny(set, exclusive):
			nameRemains = nameRemains || made && !set.Protection.Change
			if !made && !handedOver && cloud.HasAny(set, addresses) {
				step.Report.Warn(input.Meta{},
					"%s stays, since another load balancer has the same address. Delete it unless it is for that one.",
					part)
			}
		case handedOver && !gone:
		case set.Protection.Change || !made && set.Labels[spec.OwnerLabel] != "":
			step.Report.Warn(input.Meta{}, "%s stays, since it is protected or another component's, "+
				"and points to an address that is now released. Change or delete it.", part)
		default:
			err = step.Project.Withdraw(ctx, part, exclusive)
		}
		if err != nil {
			return err
		}
	}
	if gone {
		return nil
	}
	return names.AwaitResolvers(ctx, step.Run, step.Project, lb, step.Inputs.TTL.Value, nameRemains)
}

// exclusiveTo returns those of addresses that no load balancer but id has. Another may have been given a released
// public address, or may have the same private address in a different network.
func exclusiveTo(ctx context.Context, project *cloud.Project, id int64, addresses []string) ([]string, error) {
	all, err := project.LoadBalancers(ctx)
	isSelf := func(lb *hcloud.LoadBalancer) bool { return lb.ID == id }
	others := cloud.AddressesOf(slices.DeleteFunc(slices.Clone(all), isSelf)...)
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		return slices.Contains(others, address)
	}), err
}

// changesOwner reports whether a load balancer leaves the program while another component declares one of its names.
func changesOwner(shared *run.Run, id int64, set spec.Part) bool {
	return !shared.Announcements.Has(id) && shared.NameOwners.Has(set.Hostname())
}

// AwaitResolvers waits for one TTL before a load balancer that has left the program is deleted, so that clients with a
// cached address are still served. It waits only if a name remains: the caller says so, or another component now
// declares it. It fails if such a component has not yet pointed the name away from lb.
func (n Names) AwaitResolvers(
	ctx context.Context, shared *run.Run, project *cloud.Project, lb *hcloud.LoadBalancer, ttl int, nameRemains bool,
) error {
	for _, part := range n.recordSets().Where(func(set spec.Part) bool { return changesOwner(shared, lb.ID, set) }) {
		addresses, addressesErr := exclusiveTo(ctx, project, lb.ID, cloud.AddressesOf(lb))
		set, err := project.RecordSet(ctx, part)
		if err := cmp.Or(addressesErr, err); err != nil {
			return err
		}
		if cloud.HasAny(set, addresses) {
			return fmt.Errorf("%s still points to load balancer %d, so that stays: run `pulumi up` again, "+
				"with overwriteDns if the record has been edited by hand", part, lb.ID)
		}
		nameRemains = nameRemains || set != nil
	}
	hasTargets := len(health.OfTargets(lb, nil)) > 0 // Unhealthy ones count, since they may recover within the TTL.
	if !nameRemains || shared.Announcements.Has(lb.ID) || !hasTargets {
		return nil
	}
	reason := fmt.Sprint("resolvers may still send clients to load balancer ", lb.ID)
	if err := cloud.Countdown(ctx, time.Duration(ttl)*time.Second, reason); err != nil {
		return fmt.Errorf(
			"load balancer %d keeps serving, and the next `pulumi up` waits again before it deletes it: %w", lb.ID, err)
	}
	return nil
}
