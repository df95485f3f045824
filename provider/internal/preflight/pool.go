package preflight

import (
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Locations checks a pool's locations. Its members check everything else about themselves.
func Locations(ctx context.Context, request Request, pool *spec.Pool, report *input.Report) error {
	c := check{&Plan{Spec: pool.Spec}, report, request, request.Project}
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

// PoolNames checks that a pool's names can point to its members, and returns the name of its zone.
func PoolNames(ctx context.Context, request Request, pool *spec.Pool, members []Plan, report *input.Report) (zone string, err error) {
	if zone, err = findZone(ctx, request.Project, pool.DNSZone); err != nil {
		return "", err
	}
	var own []string
	for _, member := range members {
		own = append(own, cloud.AddressesOf(member.Own.LoadBalancer)...)
	}
	plan := &Plan{Spec: pool.Spec, Memory: request.Memory, Zone: zone, Published: pool.Hostnames()}
	return zone, check{plan, report, request, request.Project}.names(ctx, own)
}
