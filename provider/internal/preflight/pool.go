package preflight

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Locations checks a pool's locations. Its members check everything else about themselves.
func Locations(ctx context.Context, request plan.Request, pool *spec.Pool, report *input.Report) error {
	s := *pool.Spec
	if s.Network.Known() {
		// All subnets of a network are in one zone, so any will do.
		networks, err := request.Project.Networks(ctx)
		if err != nil {
			return err
		}
		network := cmp.Or(plan.FindNetwork(networks, s.Network.Value), &hcloud.Network{})
		for _, subnet := range plan.UsableSubnets(network) {
			s.UseSubnet(subnet, report.Branch())
		}
	}
	c := newCheck(nil, request, &plan.Plan{Spec: &s}, report)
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

// PoolNames makes the plan for a pool's names, and checks that they can point to its members.
func PoolNames(
	ctx context.Context, shared *run.Run, request plan.Request, pool *spec.Pool,
	members []*hcloud.LoadBalancer, report *input.Report,
) (plan.DNS, error) {
	names, err := plan.MakeDNS(ctx, request, pool.Spec, members...)
	if err == nil {
		planned := &plan.Plan{Spec: pool.Spec, Record: request.Record, DNS: names}
		err = newCheck(shared, request, planned, report).dns(ctx)
	}
	return names, err
}

// Move checks a change to a pool's locations. before are the pool's live load balancers, and members are the plans of
// its members, in the order of its locations.
func Move(pool *spec.Pool, before []*hcloud.LoadBalancer, members []plan.Plan, report *input.Report) {
	for _, lb := range before {
		stays := slices.ContainsFunc(members, func(member plan.Plan) bool {
			return member.Own.LoadBalancer != nil && member.Own.ID == lb.ID
		})
		if !stays && lb.Protection.Delete {
			report.Refuse(pool.Locations.Meta, "no longer has %s, whose load balancer is protected. "+
				"Put it back in locations. To take it out of DNS, add it to standbyLocations. "+
				"To delete it, set deleteProtection to false, run `pulumi up`, and then remove it.", lb.Location.Name)
		}
	}
	for _, member := range members {
		if member.Own.LoadBalancer != nil || len(before) == 0 {
			continue
		}
		s := member.Spec
		publishedWithoutTargets := !pool.DNSZone.Set && len(s.Targets) == 0
		if publishedWithoutTargets && s.KeepsServing() && len(health.ServingOnAny(before[0], before...)) > 0 {
			report.Refuse(pool.Locations.Meta, "adds %s with no target, so your records would get an address that "+
				"does not serve. Put it in standbyLocations and leave it out of your records, "+
				"until a run has given it its nodes.", s.Location.Value)
		}
		old := spec.Adopt(before[0], "")
		maps.DeleteFunc(old.Labels, func(key, value string) bool { return spec.Is(s.Labels.Value[key], value) })
		lacks := map[string]string{spec.LabelsSetting: spec.FormatLabels(old.Labels)}
		if !spec.Is(s.Type, old.Type.Value) {
			lacks[spec.TypeSetting] = old.Type.Value
		}
		if !spec.Is(s.Algorithm, old.Algorithm.Value) {
			lacks[spec.AlgorithmSetting] = string(old.Algorithm.Value)
		}
		for _, setting := range member.Ignored {
			if lacks[setting] != "" {
				report.Warn(input.Meta{Path: setting}, "the load balancer in %s has %q, which ignoreChanges keeps, "+
					"and the new one in %s will not. Declare it to give it to both.",
					before[0].Location.Name, lacks[setting], s.Location.Value)
			}
		}
	}
}
