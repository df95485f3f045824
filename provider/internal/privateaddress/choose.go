package privateaddress

import (
	"context"
	"fmt"
	"net/netip"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A choice is the address to attach at. It is the zero address without a subnet.
type choice struct {
	addr netip.Addr
	// certain is false for a newly chosen address, which something else may take first.
	certain bool
}

func (u *update) preferred() netip.Addr {
	return address.Preferred(u.Inputs.PrivateIP.Value, u.State.IP.Value, u.subnet.Range)
}

// choose returns the preferred address (the pin, or else the stored one) if it is free. Failing that, it returns the
// address that lb has, or else the best free one, but it fails if a pin is taken. lb is nil in the preview of a new
// load balancer.
func (u *update) choose(ctx context.Context, lb *hcloud.LoadBalancer) (choice, error) {
	preferred, current := u.preferred(), cloud.AddressIn(lb, u.subnet)
	if !u.Inputs.SubnetID.Set || current.IsValid() && (preferred == current || !preferred.IsValid()) {
		return choice{current, true}, nil
	}

	occupancy, err := u.readOccupancy(ctx)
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
	addr, ok := u.Run.Addresses.Choose(run.Attaching, string(u.URN), u.subnet.NetworkID, pool, spareTop)
	if !ok {
		occupancy.RefuseFull(ctx, refusal, u.Inputs.SubnetID.Meta)
	}
	return choice{addr: addr}, refusal.Err()
}

func (u *update) readOccupancy(ctx context.Context) (*cloud.Occupancy, error) {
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
