package wiring

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A choice is the address to attach at. It is the zero address without a subnet.
type choice struct {
	addr netip.Addr
	// settled is false for a new address, which a race may still change.
	settled bool
}

// preferred returns the pin, else the remembered address if it lies in the subnet.
func (w *wiring) preferred() netip.Addr {
	if w.Inputs.PrivateIP.Set {
		return parseAddr(w.Inputs.PrivateIP.Value)
	}
	if remembered := parseAddr(w.State.IP.Value); w.subnet.Range.Contains(remembered) {
		return remembered
	}
	return netip.Addr{}
}

// choose returns the preferred address, else the one that lb has, else the best free one.
// lb is nil in the preview of a new load balancer.
func (w *wiring) choose(ctx context.Context, lb *hcloud.LoadBalancer) (choice, error) {
	preferred, current := w.preferred(), cloud.AddressIn(lb, w.subnet)
	if !w.Inputs.SubnetID.Set || current.IsValid() && (preferred == current || !preferred.IsValid()) {
		return choice{current, true}, nil
	}

	occupancy, err := w.survey(ctx)
	if err != nil {
		return choice{}, err
	}
	refusal, spareTop := w.Report.Branch(), w.Inputs.Role.Value == spec.Ingress
	switch {
	case occupancy.Free(preferred):
		return choice{preferred, true}, nil
	case w.Inputs.PrivateIP.Set:
		occupancy.RefusePin(ctx, refusal, w.Inputs.PrivateIP.Meta, preferred, spareTop)
		return choice{}, refusal.Err()
	case preferred.IsValid():
		w.Report.Warn(input.Meta{}, "the private address %s has been taken by %s, so the load balancer gets another. "+
			"To keep it, free it first.", preferred, occupancy.Holder(ctx, preferred))
	}
	if current.IsValid() {
		return choice{current, true}, nil
	}

	pool := occupancy.Pool
	pool.Taken = append(pool.Taken, w.lost...)
	addr, ok := w.Project.Claims.Choose(cloud.Attaching, string(w.URN), w.subnet.NetworkID, pool, spareTop)
	if !ok {
		occupancy.RefuseFull(ctx, refusal, w.Inputs.SubnetID.Meta)
	}
	return choice{addr: addr}, refusal.Err()
}

func (w *wiring) survey(ctx context.Context) (*cloud.Occupancy, error) {
	network, subnet, err := w.Project.Subnet(ctx, w.subnet)
	if err != nil {
		return nil, err
	}
	if subnet == nil {
		return nil, fmt.Errorf("subnetId: subnet %s no longer exists: make it again, or use another", w.subnet)
	}
	excluded := spec.Exclusions(w.Inputs.ExcludeIPs.Value)
	return w.Project.Occupancy(ctx, network, w.subnet.Range, excluded, w.previousID, spec.ID(w.Inputs.LoadBalancerID.Value))
}
