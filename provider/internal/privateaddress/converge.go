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

// maxRaces bounds the attempts to attach. Each lost race adds a member, and a network holds 100.
const maxRaces = 100

// requestsToMove is enough to detach, attach and go back, polling included. Each target takes more.
const requestsToMove = 20

// run interrupts traffic only if it can finish, and is then deaf to Ctrl-C.
func (u *update) run(ctx context.Context) error {
	if u.interrupting {
		return u.edit(context.WithoutCancel(ctx))
	}
	listed, err := u.Project.LoadBalancer(ctx, u.id)
	switch {
	case err != nil:
		return err
	case listed == nil && u.id != u.previousID:
		return u.Project.EditNew(ctx, u.Inputs.Owner.Value, u.id, func(lb *cloud.Editor) error { return u.converge(ctx, lb) })
	case listed != nil && u.dropsTargets(listed):
		if err := u.Project.WaitForRequests(ctx, requestsToMove+len(listed.Targets)+len(u.Inputs.Targets.Value)); err != nil {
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

// dropsTargets reports whether lb will be without some of its targets for a while.
func (u *update) dropsTargets(lb *hcloud.LoadBalancer) bool {
	current, preferred := cloud.AddressIn(lb, u.subnet), u.preferred()
	moves := len(lb.PrivateNet) > 0 && (!current.IsValid() || preferred.IsValid() && preferred != current)
	return moves || len(u.reroutes(lb)) > 0 || len(u.Inputs.Obstacles.Value) > 0
}

// converge takes the one order that Hetzner accepts: public targets need the public interface on,
// private ones need the attachment, and the interface goes off only when every target is private.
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
	u.State.LoadBalancerID, u.State.SubnetID, u.State.IP = u.Inputs.LoadBalancerID, u.Inputs.SubnetID.Value, input.Of(text(addr))

	if err := u.route(ctx, lb); err != nil {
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

// place brings lb to its address.
func (u *update) place(ctx context.Context, lb *cloud.Editor) (netip.Addr, error) {
	for range maxRaces {
		// Choosing comes first, so that nothing is detached for an address that is not to be had.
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
			return chosen.addr, fmt.Errorf("%w: no member of the network holds the address, and yet %w", cloud.ErrNotYet, err)
		}
		u.refused = append(u.refused, chosen.addr)
		u.Project.ClearMembersCache(u.subnet.NetworkID)
	}
	return netip.Addr{}, fmt.Errorf("subnetId: Hetzner refused %d addresses in a row in %s: run again, or set privateIp",
		maxRaces, u.subnet.Range)
}

// move detaches lb, and attaches it unless to is the zero address.
func (u *update) move(ctx context.Context, lb *cloud.Editor, to netip.Addr) error {
	if len(lb.PrivateNet) > 0 {
		u.dropped, u.detached = append(u.dropped, spec.TargetsOf(lb.LoadBalancer)...), true
		u.displace(u.dropped...)
	}
	return lb.Move(ctx, u.subnet.NetworkID, to)
}

// awaitAttachment reads lb anew until the move shows. Reads can lag, and the attachment child reads only once.
func (u *update) awaitAttachment(ctx context.Context, lb *cloud.Editor, addr netip.Addr) error {
	return u.Project.Retry(ctx, func() (err error) {
		if lb.LoadBalancer, err = u.Project.Current(ctx, u.id); err == nil && !attachedAt(lb.LoadBalancer, u.subnet, addr) {
			return fmt.Errorf("%w: load balancer %d does not show its new attachment", cloud.ErrNotYet, u.id)
		}
		return err
	})
}

func text(addr netip.Addr) string {
	if !addr.IsValid() {
		return ""
	}
	return addr.String()
}
