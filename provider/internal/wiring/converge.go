package wiring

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

// run converges, starting over from a fresh read after each passing failure.
func (w *wiring) run(ctx context.Context) error {
	id := spec.ID(w.Inputs.LoadBalancerID.Value)
	listed, err := w.Project.LoadBalancer(ctx, id)
	if err != nil {
		return err
	}
	// One that was made in this run is known to be bare, which saves a request.
	bare := listed == nil && id != w.previousID
	return w.Project.Retry(ctx, func() (err error) {
		lb := &hcloud.LoadBalancer{ID: id, PublicNet: hcloud.LoadBalancerPublicNet{Enabled: true}}
		if !bare {
			w.Project.ForgetMembers(w.subnet.NetworkID)
			if lb, err = w.Project.Current(ctx, id); err != nil {
				return err
			}
		}
		bare = false
		return w.converge(ctx, lb)
	})
}

// converge takes the one order that Hetzner accepts: public targets need the public interface on,
// private ones need the attachment, and the interface goes off only when every target is private.
func (w *wiring) converge(ctx context.Context, lb *hcloud.LoadBalancer) error {
	client, await, public := &w.Project.Client.LoadBalancer, w.Project.Await(ctx), w.Inputs.PublicInterface.Value
	if public && !lb.PublicNet.Enabled {
		if err := await(client.EnablePublicInterface(ctx, lb)); err != nil {
			return fmt.Errorf("enabling the public interface: %w", err)
		}
	}

	lb, addr, err := w.place(ctx, lb)
	if err != nil {
		return err
	}
	w.State.LoadBalancerID, w.State.SubnetID, w.State.IP = w.Inputs.LoadBalancerID.Value, w.Inputs.SubnetID.Value, input.Of(text(addr))

	if err := w.route(ctx, lb); err != nil {
		return err
	}
	if !public && lb.PublicNet.Enabled {
		if err := await(client.DisablePublicInterface(ctx, lb)); err != nil {
			return fmt.Errorf("disabling the public interface: %w", err)
		}
	}
	w.State.PublicInterface = public
	return nil
}

// place brings lb to its address, and returns it as it then is.
func (w *wiring) place(ctx context.Context, lb *hcloud.LoadBalancer) (*hcloud.LoadBalancer, netip.Addr, error) {
	for range maxRaces {
		// Choosing comes first, so that nothing is detached for an address that is not to be had.
		chosen, err := w.choose(ctx, lb)
		if err != nil || attachedAt(lb, w.subnet, chosen.addr) {
			return lb, chosen.addr, err
		}
		err = w.move(ctx, lb, chosen.addr)
		switch {
		case err == nil:
			if !chosen.settled {
				w.explain(chosen, "is")
			}
			lb, err = w.awaitAttachment(ctx, lb.ID, chosen.addr)
			return lb, chosen.addr, err
		case hcloud.IsError(err, hcloud.ErrorCodeLoadBalancerAlreadyAttached):
			return nil, chosen.addr, fmt.Errorf("%w: %w", cloud.ErrNotYet, err)
		case !cloud.HasCode(err, hcloud.ErrorCodeIPNotAvailable):
			return nil, chosen.addr, err
		case slices.Contains(w.lost, chosen.addr):
			return nil, chosen.addr, fmt.Errorf("%w: no member of the network holds the address, and yet %w", cloud.ErrNotYet, err)
		}
		w.lost = append(w.lost, chosen.addr)
		w.Project.ForgetMembers(w.subnet.NetworkID)
	}
	return nil, netip.Addr{}, fmt.Errorf("subnetId: Hetzner refused %d addresses in a row in %s: run again, or set privateIp",
		maxRaces, w.subnet.Range)
}

func (w *wiring) move(ctx context.Context, lb *hcloud.LoadBalancer, to netip.Addr) error {
	client, await := &w.Project.Client.LoadBalancer, w.Project.Await(ctx)
	for _, attached := range lb.PrivateNet {
		w.displace(spec.TargetsOf(lb)...)
		w.detached = true
		if err := await(client.DetachFromNetwork(ctx, lb, hcloud.LoadBalancerDetachFromNetworkOpts{Network: attached.Network})); err != nil {
			return fmt.Errorf("detaching from network %d: %w", attached.Network.ID, err)
		}
	}
	lb.PrivateNet = nil
	if !to.IsValid() {
		return nil
	}
	opts := hcloud.LoadBalancerAttachToNetworkOpts{Network: &hcloud.Network{ID: w.subnet.NetworkID}, IP: to.AsSlice()}
	if err := await(client.AttachToNetwork(ctx, lb, opts)); err != nil {
		return fmt.Errorf("attaching at %s: %w", to, err)
	}
	return nil
}

// awaitAttachment reads until the move shows. Reads can lag, and the attachment child reads only once.
func (w *wiring) awaitAttachment(ctx context.Context, id int64, addr netip.Addr) (lb *hcloud.LoadBalancer, err error) {
	err = w.Project.Retry(ctx, func() error {
		if lb, err = w.Project.Current(ctx, id); err == nil && !attachedAt(lb, w.subnet, addr) {
			return fmt.Errorf("%w: load balancer %d does not show its new attachment", cloud.ErrNotYet, id)
		}
		return err
	})
	return lb, err
}

func text(addr netip.Addr) string {
	if !addr.IsValid() {
		return ""
	}
	return addr.String()
}
