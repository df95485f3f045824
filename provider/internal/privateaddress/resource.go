// Package privateaddress holds a load balancer's private address, and keeps the three things that depend on
// each other in order: the attachment, the targets' route and the public interface.
//
// Hetzner has no way to reserve or change an address. Attaching is the only atomic step, and detaching drops every
// private target. The hcloud provider's resources cannot foresee that, so this resource makes those writes itself, and
// adds every declared target. hcloud's attachment and target resources then only put the result in the state.
package privateaddress

import (
	"context"
	"errors"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the resource's type.
const Token = "hcloudx:index:PrivateAddress"

// Inputs say where the load balancer belongs. Without a subnet, it is kept out of every network.
type Inputs struct {
	LoadBalancerID  input.Field[string]        `pulumi:"loadBalancerId"`
	Owner           input.Field[string]        `pulumi:"owner"`
	SubnetID        input.Field[string]        `pulumi:"subnetId"`
	PrivateIP       input.Field[string]        `pulumi:"privateIp"`
	ExcludeIPs      input.Field[[]string]      `pulumi:"excludeIps"`
	Role            input.Field[spec.Role]     `pulumi:"role"`
	PublicInterface input.Field[bool]          `pulumi:"publicInterface"`
	Targets         input.Field[[]spec.Target] `pulumi:"targets"`
	// DropsTargets is true if the plan takes targets off the load balancer for a while.
	DropsTargets bool `pulumi:"dropsTargets"`
	// RemovedFirst are retired targets that must go before the declared ones can come.
	RemovedFirst input.Field[spec.Parts] `pulumi:"obstacles"`
	// SubnetStays is derived from the subnet's resource. It is unknown only when the engine is about to replace the
	// subnet, and calls Diff to find out what it must delete first.
	SubnetStays input.Field[bool] `pulumi:"subnetStays"`
}

// Resource holds a private address.
type Resource struct{}

type step = custom.Step[Inputs, record.Address]

// Owner returns the component's owner label.
func (Resource) Owner(step step) string { return step.Inputs.Owner.Value }

// Diff compares the inputs with the state and with the cloud, so that drift is repaired even without a refresh.
func (r Resource) Diff(ctx context.Context, step step) (custom.Diff, error) {
	if step.Inputs.SubnetStays.Unknown {
		step.Run.DetachedForSubnetReplacement.Put(r.Owner(step), step.State)
		return custom.Diff{Inputs: []string{"subnetId"}, Replace: true}, nil
	}
	var lb *hcloud.LoadBalancer
	if id := step.Inputs.LoadBalancerID; step.Project != nil && id.Known() {
		var err error
		if lb, err = step.Project.LoadBalancer(ctx, spec.ID(id.Value)); lb == nil {
			return custom.Diff{Inputs: []string{"loadBalancerId"}}, err
		}
	}
	return custom.Diff{Inputs: changes(step.Inputs, step.State, lb)}, nil
}

// changes names the inputs that differ from the state or from lb, which may be nil. excludeIps and role never count,
// since they matter only when a new address is chosen.
func changes(want Inputs, was record.Address, lb *hcloud.LoadBalancer) (inputs []string) {
	subnet, _ := spec.ParseSubnet(was.SubnetID)
	moved := lb != nil && !attachedAt(lb, subnet, parseAddr(was.IP.Value))
	interfaceDrifted := lb != nil && lb.PublicNet.Enabled != was.PublicInterface
	for name, differs := range map[string]bool{
		"loadBalancerId":  !spec.Is(want.LoadBalancerID, was.LoadBalancerID.Value),
		"subnetId":        want.SubnetID.Unknown || want.SubnetID.Value != was.SubnetID,
		"privateIp":       want.PrivateIP.Set && !spec.Is(want.PrivateIP, was.IP.Value) || moved,
		"publicInterface": !spec.Is(want.PublicInterface, was.PublicInterface) || interfaceDrifted,
		"targets":         len(was.Displaced) > 0 || lb != nil && lacksAny(lb, want.Targets.Value),
	} {
		if differs {
			inputs = append(inputs, name)
		}
	}
	return inputs
}

func lacksAny(lb *hcloud.LoadBalancer, targets []spec.Target) bool {
	live := spec.TargetsOf(lb)
	return slices.ContainsFunc(targets, func(t spec.Target) bool { return !slices.Contains(live, t) })
}

// Apply puts the load balancer where it belongs, or says what that would do.
func (r Resource) Apply(ctx context.Context, step step) (record.Address, error) {
	state, subnetReplaced := step.Run.DetachedForSubnetReplacement.Get(r.Owner(step))
	if subnetReplaced {
		step.State = state
	}
	u := newUpdate(step)
	u.interrupting = subnetReplaced
	if step.Preview {
		return u.preview(ctx)
	}
	err := u.run(ctx)
	switch unmoved := u.State.SubnetID == step.State.SubnetID && u.State.IP.Value == step.State.IP.Value; {
	case err == nil:
	case u.detached && unmoved:
		u.rollBack(context.WithoutCancel(ctx), step)
	case u.interrupting:
		err = u.edit(context.WithoutCancel(ctx)) // Traffic is down, so any failure is worth one more try.
	}
	return u.State, err
}

// Delete detaches the load balancer if its subnet is being replaced. Otherwise it does nothing, since deleting the load
// balancer frees the address.
func (r Resource) Delete(ctx context.Context, step step) error {
	if _, subnetReplaced := step.Run.DetachedForSubnetReplacement.Get(r.Owner(step)); !subnetReplaced {
		return nil
	}
	u := newUpdate(step)
	if err := step.Project.WaitForRequests(ctx, 2*requestsToMove+len(step.Inputs.Targets.Value)); err != nil {
		return err
	}
	err := step.Project.Edit(ctx, r.Owner(step), u.id, func(lb *cloud.Editor) error {
		return u.move(ctx, lb, netip.Addr{})
	})
	step.Run.DetachedForSubnetReplacement.Put(r.Owner(step), u.State)
	if len(u.State.Displaced) > 0 {
		step.Report.Warn(input.Meta{}, "taken off with the subnet, and put back only if this run succeeds: %s.",
			input.Enumerate(u.State.Displaced))
	}
	if errors.Is(err, cloud.ErrGone) {
		return nil
	}
	return err
}

// An update carries out one step. Its State is kept in line with the cloud after each write, so that it can be stored
// even if the step fails halfway.
type update struct {
	step
	subnet spec.Subnet
	// previousID is the load balancer that the stored state describes. After a replacement it differs from id, and may
	// still hold the address for a moment.
	id, previousID int64
	// refused are the addresses that Hetzner would not attach at.
	refused []netip.Addr
	// dropped are the targets that the detach took off.
	dropped  []spec.Target
	detached bool
	// interrupting is true once traffic may be down, after which the update ignores cancellation.
	interrupting bool
}

func newUpdate(step step) *update {
	u := &update{
		step: step, id: spec.ID(step.Inputs.LoadBalancerID.Value),
		previousID: spec.ID(step.State.LoadBalancerID.Value),
	}
	u.subnet, _ = spec.ParseSubnet(step.Inputs.SubnetID.Value)
	u.State.IP = u.State.IP.Or("")
	if u.previousID != 0 && u.id != u.previousID {
		u.State.Displaced = nil // Those targets belonged to the old load balancer.
	}
	return u
}

// rollBack restores the old address after a move that could not be finished.
func (u *update) rollBack(ctx context.Context, original step) {
	was := original.State
	original.State = u.State
	original.Inputs.SubnetID = input.Field[string]{Value: was.SubnetID, Meta: input.Meta{Set: was.SubnetID != ""}}
	original.Inputs.PrivateIP = was.IP
	original.Inputs.PublicInterface = input.Of(was.PublicInterface)
	oldTargets := slices.Clone(original.OldInputs.Targets.Value)
	original.Inputs.Targets.Value = slices.DeleteFunc(oldTargets, func(t spec.Target) bool {
		return !t.In(u.dropped) && !t.In(u.Inputs.Targets.Value) // It was already gone, and is no longer declared.
	})
	original.Inputs.RemovedFirst = input.Field[spec.Parts]{}
	original.Report = original.Report.Branch()
	back := newUpdate(original)
	back.displace(u.dropped...)
	if was.SubnetID == "" || back.edit(ctx) != nil {
		u.Report.Warn(input.Meta{}, "the move failed and could not be undone, "+
			"so the load balancer may be out of its network or lack targets until `pulumi up` succeeds.")
		return
	}
	u.State = back.State
	u.Report.Warn(input.Meta{}, "the move failed, so the load balancer is back at %s with its targets.", was.IP.Value)
}

// attachedAt reports whether lb is at addr in subnet or, for the zero address, in no network.
func attachedAt(lb *hcloud.LoadBalancer, subnet spec.Subnet, addr netip.Addr) bool {
	if !addr.IsValid() {
		return len(lb.PrivateNet) == 0
	}
	return cloud.AddressIn(lb, subnet) == addr
}

func parseAddr(text string) netip.Addr {
	addr, _ := netip.ParseAddr(text)
	return addr
}
