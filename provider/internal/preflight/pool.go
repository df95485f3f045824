package preflight

import (
	"cmp"
	"context"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Locations checks a pool's locations. Its members check everything else about themselves.
func Locations(ctx context.Context, request Request, pool *spec.Pool, report *input.Report) error {
	s := *pool.Spec
	if s.Network.Known() {
		// All subnets of a network are in one zone, so any will do.
		networks, err := request.Project.Networks(ctx)
		if err != nil {
			return err
		}
		for _, subnet := range usableSubnets(cmp.Or(findNetwork(networks, s.Network.Value), &hcloud.Network{})) {
			s.UseSubnet(subnet, report.Branch())
		}
	}
	c := check{&Plan{Spec: &s}, report, request, request.Project}
	for _, location := range pool.Locations.Value {
		if !location.Known() {
			continue
		}
		if err := c.locationNamed(ctx, location.Meta, location.Value); err != nil {
			return err
		}
	}
	return nil
}

// PoolNames checks that a pool's names can point to its members.
func PoolNames(ctx context.Context, request Request, pool *spec.Pool, members []*hcloud.LoadBalancer, report *input.Report) (DNSPlan, error) {
	plan := &Plan{Spec: pool.Spec, Memory: request.Memory}
	err := check{plan, report, request, request.Project}.dns(ctx, members...)
	return plan.DNS, err
}
