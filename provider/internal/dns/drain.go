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
		addresses = input.Flatten(step.Inputs.Addresses).Value
	}
	exclusive, err := exclusiveTo(ctx, step.Project, id, addresses)
	if err != nil {
		return err
	}

	names := step.Inputs.Names
	livesOn := !names.Zone.Set && step.InProgram // The names of a pool whose DNS is elsewhere live as long as the pool does.
	for _, part := range names.recordSets() {
		set, err := step.Project.RecordSet(ctx, part)
		switch made, passesOn := cloud.MadeBy(d.Owner(step), set), passesOn(step.Project, id, part); {
		case set == nil:
		case !cloud.HasAny(set, exclusive):
			livesOn = livesOn || made && !set.Protection.Change
			if !made && !passesOn && cloud.HasAny(set, addresses) {
				step.Report.Warn(input.Meta{}, "%s stays, since another load balancer has the same address. Delete it unless it is for that one.", part)
			}
		case passesOn && !gone:
		case set.Protection.Change || !made && set.Labels[spec.OwnerLabel] != "":
			step.Report.Warn(input.Meta{}, "%s stays, since it is protected or another component's, and points to an address that is now "+
				"released. Change or delete it.", part)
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
	return names.AwaitResolvers(ctx, step.Project, lb, step.Inputs.TTL.Value, livesOn)
}

// exclusiveTo leaves out the addresses that another load balancer has: one that was reused, or a private one in another network.
func exclusiveTo(ctx context.Context, project *cloud.Project, id int64, addresses []string) ([]string, error) {
	all, err := project.LoadBalancers(ctx)
	others := cloud.AddressesOf(slices.DeleteFunc(slices.Clone(all), func(lb *hcloud.LoadBalancer) bool { return lb.ID == id })...)
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool { return slices.Contains(others, address) }), err
}

func passesOn(project *cloud.Project, id int64, set spec.Part) bool {
	return !project.InProgram(id) && declarerOf(project, set) != ""
}

// AwaitResolvers keeps a load balancer that leaves the program serving for one TTL, if one of its names is known to live on
// or is declared for another.
func (n Names) AwaitResolvers(ctx context.Context, project *cloud.Project, lb *hcloud.LoadBalancer, ttl int, livesOn bool) error {
	for _, part := range n.recordSets().Where(func(set spec.Part) bool { return passesOn(project, lb.ID, set) }) {
		addresses, addressesErr := exclusiveTo(ctx, project, lb.ID, cloud.AddressesOf(lb))
		set, err := project.RecordSet(ctx, part)
		if err := cmp.Or(addressesErr, err); err != nil {
			return err
		}
		if cloud.HasAny(set, addresses) {
			return fmt.Errorf("%s still points to load balancer %d, so that stays: run `pulumi up` again, "+
				"with overwriteDns if the record has been edited by hand", part, lb.ID)
		}
		livesOn = livesOn || set != nil
	}
	if !livesOn || project.InProgram(lb.ID) || len(health.Standings(lb, nil, nil)) == 0 { // Sick servers may recover within the TTL.
		return nil
	}
	if err := cloud.Countdown(ctx, time.Duration(ttl)*time.Second, fmt.Sprint("resolvers may still send clients to load balancer ", lb.ID)); err != nil {
		return fmt.Errorf("load balancer %d keeps serving, and the next `pulumi up` waits again before it deletes it: %w", lb.ID, err)
	}
	return nil
}
