package preflight

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// capacity checks that the type exists and can carry the services and the matching servers.
func (c check) capacity(ctx context.Context) error {
	s, lbType := c.Spec, c.Capacity.Type
	if lbType == nil {
		return c.refuseUnknownType(ctx)
	}
	if lbType.IsDeprecated() {
		c.Warn(s.Type.Meta, "%s is deprecated, and cannot be ordered after %s. Choose another type.",
			lbType.Name, lbType.UnavailableAfter().Format(time.DateOnly))
	}
	if wanted := s.WaitForHealthy.Value.MinTargets; wanted.Known() && wanted.Value > lbType.MaxTargets {
		c.Refuse(wanted.Meta, "%d is more than the %d targets that %s can have. Lower it, or use a larger type.",
			wanted.Value, lbType.MaxTargets, lbType.Name)
	}
	if !c.Capacity.Need.Fits(plan.LimitsOf(lbType)) {
		return c.reportOverload(ctx)
	}
	if option, first := c.request.BlockingOption(), c.Capacity.RemovedFirst; option != "" && len(first) > 0 {
		c.Refuse(input.Meta{}, "%d of the old services and targets must go first to make room, which the "+option+
			" option forbids. Remove that option and run `pulumi up` before this change.", len(first))
	}
	return cmp.Or(c.targetsRemovedFirst(ctx), c.roomForTrial(ctx))
}

func (c check) refuseUnknownType(ctx context.Context) error {
	declared := c.Spec.Type
	if !declared.Known() {
		return nil
	}
	types, err := c.project.Types(ctx)
	if err == nil {
		c.Refuse(declared.Meta, "%q is not a load balancer type. Use one of: %s.", declared.Value,
			input.Enumerate(slice.Map(types, func(t *hcloud.LoadBalancerType) string { return t.Name })))
	}
	return err
}

// reportOverload refuses a load that the type cannot carry. It only warns if the run does not cause the excess, because
// more servers have come to match an existing selector.
func (c check) reportOverload(ctx context.Context) error {
	lb, lbType, need := c.SurvivingLoadBalancer(), c.Capacity.Type, c.Capacity.Need
	remedy := plan.NoTypeFits
	larger, err := c.typeFor(ctx, need)
	if larger != nil {
		remedy = c.setTypeTo(larger) + ", or declare fewer."
	}
	retyped, limits := lb == nil || lb.LoadBalancerType.Name != lbType.Name, plan.LimitsOf(lbType)
	for _, dimension := range []struct {
		what        string
		need, limit int
		grows       bool
	}{
		{"services", need.Services, limits.Services, true},
		{"targets", need.Targets, limits.Targets, retyped || c.AddsTargets()},
		{"certificates", need.Certificates, limits.Certificates, true},
	} {
		if dimension.need > dimension.limit {
			c.RefuseIf(dimension.grows, c.Spec.Type.Meta,
				"%s allows %d "+dimension.what+", and this load balancer would have %d. "+remedy,
				lbType.Name, dimension.limit, dimension.need)
		}
	}
	return err
}

// typeFor returns the first type that can carry need, or nil.
func (c check) typeFor(ctx context.Context, need plan.Load) (*hcloud.LoadBalancerType, error) {
	types, err := c.project.Types(ctx)
	return cloud.Find(types, func(t *hcloud.LoadBalancerType) bool {
		return !t.IsDeprecated() && need.Fits(plan.LimitsOf(t))
	}), err
}

func (c check) setTypeTo(larger *hcloud.LoadBalancerType) string {
	if slices.Contains(c.Ignored, spec.TypeSetting) {
		return fmt.Sprintf("Set type to %q and remove it from ignoreChanges", larger.Name)
	}
	return fmt.Sprintf("Set type to %q", larger.Name)
}
