package privateaddress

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
	// certain is false for a new address, which a race may still change.
	certain bool
}

// preferred returns the pin, else the remembered address if it lies in the subnet.
func (u *update) preferred() netip.Addr {
	if u.Inputs.PrivateIP.Set {
		return parseAddr(u.Inputs.PrivateIP.Value)
	}
	if remembered := parseAddr(u.State.IP.Value); u.subnet.Range.Contains(remembered) {
		return remembered
	}
	return netip.Addr{}
}

// choose returns the preferred address, else the one that lb has, else the best free one.
// lb is nil in the preview of a new load balancer.
func (u *update) choose(ctx context.Context, lb *hcloud.LoadBalancer) (choice, error) {
	preferred, current := u.preferred(), cloud.AddressIn(lb, u.subnet)
	if !u.Inputs.SubnetID.Set || current.IsValid() && (preferred == current || !preferred.IsValid()) {
		return choice{current, true}, nil
	}

	occupancy, err := u.survey(ctx)
	if err != nil {
		return choice{}, err
	}
	refusal, spareTop := u.Report.Branch(), u.Inputs.Role.Value == spec.Ingress
	switch {
	case occupancy.Free(preferred):
		return choice{preferred, true}, nil
	case u.Inputs.PrivateIP.Set:
		occupancy.RefusePin(ctx, refusal, u.Inputs.PrivateIP.Meta, preferred, spareTop)
		return choice{}, refusal.Err()
	case preferred.IsValid():
		u.Report.Warn(input.Meta{}, "the private address %s has been taken by %s, so the load balancer gets another. "+
			"To keep it, free it first.", preferred, occupancy.Holder(ctx, preferred))
	}
	if current.IsValid() {
		return choice{current, true}, nil
	}

	pool := occupancy.Pool
	pool.Taken = append(pool.Taken, u.refused...)
	addr, ok := u.Project.Claims.Choose(cloud.Attaching, string(u.URN), u.subnet.NetworkID, pool, spareTop)
	if !ok {
		occupancy.RefuseFull(ctx, refusal, u.Inputs.SubnetID.Meta)
	}
	return choice{addr: addr}, refusal.Err()
}

func (u *update) survey(ctx context.Context) (*cloud.Occupancy, error) {
	network, subnet, err := u.Project.Subnet(ctx, u.subnet)
	if err != nil {
		return nil, err
	}
	if subnet == nil {
		return nil, fmt.Errorf("subnetId: subnet %s no longer exists: make it again, or use another", u.subnet)
	}
	excluded := spec.Exclusions(u.Inputs.ExcludeIPs.Value)
	return u.Project.Occupancy(ctx, network, u.subnet.Range, excluded, u.previousID, u.id)
}
