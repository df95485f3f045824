package privateaddress

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// maxRaces limits the attempts to attach. An attempt fails when a new network member has taken the address first, and a
// network holds at most 100 members.
const maxRaces = 100

// requestsToMove is how many API requests it may take to detach, attach and roll back, polling included. Each target
// needs more on top.
const requestsToMove = 20

// run applies the update. Before a change that interrupts traffic, it waits until the rate limit has room for the whole
// change. From then on it ignores Ctrl-C, so as not to stop with the targets removed.
func (u *update) run(ctx context.Context) error {
	if u.interrupting {
		return u.edit(context.WithoutCancel(ctx))
	}
	listed, err := u.Project.LoadBalancer(ctx, u.id)
	switch {
	case err != nil:
		return err
	case listed == nil && u.id != u.previousID:
		return u.Project.EditNew(ctx, u.Inputs.Owner.Value, u.id, func(lb *cloud.Editor) error {
			return u.converge(ctx, lb)
		})
	case listed != nil && u.Inputs.DropsTargets:
		requests := requestsToMove + len(listed.Targets) + len(u.Inputs.Targets.Value)
		if err := u.Project.WaitForRequests(ctx, requests); err != nil {
			return err
		}
		ctx, u.interrupting = context.WithoutCancel(ctx), true
	}
	return u.edit(ctx)
}

func (u *update) edit(ctx context.Context) error {
	return u.Project.Edit(ctx, u.Inputs.Owner.Value, u.id, func(lb *cloud.Editor) error {
		u.Project.ClearMembersCache(u.subnet.NetworkID)
		return u.converge(ctx, lb)
	})
}

// converge makes its changes in the only order that Hetzner accepts: public targets need the public interface on,
// private ones need the attachment, and the interface can go off only when every target is private.
func (u *update) converge(ctx context.Context, lb *cloud.Editor) error {
	public := u.Inputs.PublicInterface.Value
	if public {
		if err := lb.SetPublicInterface(ctx, true); err != nil {
			return err
		}
	}
	addr, err := u.place(ctx, lb)
	if err != nil {
		return err
	}
	u.State.LoadBalancerID, u.State.SubnetID = u.Inputs.LoadBalancerID, u.Inputs.SubnetID.Value
	u.State.IP = input.Of(formatAddr(addr))

	if err := u.syncTargets(ctx, lb); err != nil {
		return err
	}
	if !public {
		if err := lb.SetPublicInterface(ctx, false); err != nil {
			return err
		}
	}
	u.State.PublicInterface = public
	return nil
}

// place chooses an address and moves lb to it. If something else takes the address first, it chooses again.
func (u *update) place(ctx context.Context, lb *cloud.Editor) (netip.Addr, error) {
	for range maxRaces {
		// Choose before detaching, so that lb stays attached if no address is available.
		chosen, err := u.choose(ctx, lb.LoadBalancer)
		if err != nil || attachedAt(lb.LoadBalancer, u.subnet, chosen.addr) {
			return chosen.addr, err
		}
		err = u.move(ctx, lb, chosen.addr)
		switch {
		case err == nil:
			if !chosen.certain {
				u.explain(chosen, "is")
			}
			return chosen.addr, u.awaitAttachment(ctx, lb, chosen.addr)
		case hcloud.IsError(err, hcloud.ErrorCodeLoadBalancerAlreadyAttached):
			return chosen.addr, fmt.Errorf("%w: %w", cloud.ErrNotYet, err)
		case !cloud.HasCode(err, hcloud.ErrorCodeIPNotAvailable):
			return chosen.addr, err
		case slices.Contains(u.refused, chosen.addr):
			return chosen.addr, fmt.Errorf("%w: no member of the network holds the address, and yet %w",
				cloud.ErrNotYet, err)
		}
		u.refused = append(u.refused, chosen.addr)
		u.Project.ClearMembersCache(u.subnet.NetworkID)
	}
	return netip.Addr{}, fmt.Errorf(
		"subnetId: Hetzner refused %d addresses in a row in %s: run again, or set privateIp", maxRaces, u.subnet.Range)
}

// move detaches lb, and attaches it unless to is the zero address.
func (u *update) move(ctx context.Context, lb *cloud.Editor, to netip.Addr) error {
	if len(lb.PrivateNet) > 0 {
		u.dropped, u.detached = append(u.dropped, spec.TargetsOf(lb.LoadBalancer)...), true
		u.displace(u.dropped...)
	}
	return lb.Move(ctx, u.subnet.NetworkID, to)
}

// awaitAttachment polls until Hetzner shows lb at addr. Reads can lag behind writes, and hcloud's attachment resource,
// which comes next, reads only once.
func (u *update) awaitAttachment(ctx context.Context, lb *cloud.Editor, addr netip.Addr) error {
	return u.Project.Retry(ctx, func() (err error) {
		lb.LoadBalancer, err = u.Project.Current(ctx, u.id)
		if err == nil && !attachedAt(lb.LoadBalancer, u.subnet, addr) {
			return fmt.Errorf("%w: load balancer %d does not show its new attachment", cloud.ErrNotYet, u.id)
		}
		return err
	})
}

func formatAddr(addr netip.Addr) string {
	if !addr.IsValid() {
		return ""
	}
	return addr.String()
}
