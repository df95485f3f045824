package preflight

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A load is what a load balancer carries, or what a type allows.
type load struct{ services, targets, certificates int }

func limitsOf(t *hcloud.LoadBalancerType) load {
	return load{t.MaxServices, t.MaxTargets, t.MaxAssignedCertificates}
}

func (l load) fits(limits load) bool {
	return l.services <= limits.services && l.targets <= limits.targets && l.certificates <= limits.certificates
}

// capacity checks that the type exists and can carry the services and the matching servers.
func (c check) capacity(ctx context.Context) error {
	s, lb := c.Spec, c.Kept()
	lbType, err := c.declaredType(ctx)
	if lbType == nil {
		return err
	}
	if lbType.IsDeprecated() {
		c.Warn(s.Type.Meta, "%s is deprecated, and cannot be ordered after %s. Choose another type.",
			lbType.Name, lbType.UnavailableAfter().Format(time.DateOnly))
	}
	if wanted := s.WaitForHealthy.Value.MinTargets; wanted.Known() && wanted.Value > lbType.MaxTargets {
		c.Refuse(wanted.Meta, "%d is more than the %d targets that %s can have. Lower it, or use a larger type.",
			wanted.Value, lbType.MaxTargets, lbType.Name)
	}

	need, err := c.need(ctx)
	if err != nil {
		return err
	}
	limits := limitsOf(lbType)
	if need.fits(limits) {
		c.Outgrown = lb != nil && !need.fits(limitsOf(lb.LoadBalancerType))
		c.findObstacles(need, limits)
		if c.Protected && !c.Obstacles.Empty() {
			// They go unnamed: this run cannot know which of them an earlier one had as secrets.
			c.Refuse(input.Meta{}, "%d of the old services and targets must go first to make room, which the protect option forbids. "+
				"Remove that option and run `pulumi up` before this change.", len(c.Obstacles.Ports)+len(c.Obstacles.Targets))
		}
		return nil
	}

	remedy, err := c.largerType(ctx, need)
	retyped := lb == nil || lb.LoadBalancerType.Name != lbType.Name
	for _, dimension := range []struct {
		what        string
		need, limit int
		grows       bool
	}{
		{"services", need.services, limits.services, true},
		{"targets", need.targets, limits.targets, retyped || c.addsTargets()},
		{"certificates", need.certificates, limits.certificates, true},
	} {
		if dimension.need > dimension.limit {
			c.refuseIf(dimension.grows, s.Type.Meta, "%s allows %d "+dimension.what+", and this load balancer would have %d. "+remedy,
				lbType.Name, dimension.limit, dimension.need)
		}
	}
	return err
}

// declaredType returns nil if the type is unknown, or does not exist.
func (c check) declaredType(ctx context.Context) (*hcloud.LoadBalancerType, error) {
	declared := c.Spec.Type
	if !declared.Known() {
		return nil, nil
	}
	if lb := c.Kept(); lb != nil && lb.LoadBalancerType.Name == declared.Value {
		return lb.LoadBalancerType, nil
	}
	types, err := c.Project.Types(ctx)
	found := cloud.Find(types, func(t *hcloud.LoadBalancerType) bool { return t.Name == declared.Value })
	if found == nil && err == nil {
		c.Refuse(declared.Meta, "%q is not a load balancer type. Use one of: %s.", declared.Value,
			input.Enumerate(cloud.Names(types, func(t *hcloud.LoadBalancerType) string { return t.Name })))
	}
	return found, err
}

func (c check) largerType(ctx context.Context, need load) (string, error) {
	types, err := c.Project.Types(ctx)
	if fitting := cloud.Find(types, func(t *hcloud.LoadBalancerType) bool { return !t.IsDeprecated() && need.fits(limitsOf(t)) }); fitting != nil {
		return fmt.Sprintf("Set type to %q, or declare fewer.", fitting.Name), nil
	}
	return "No type is large enough: declare fewer, or split them over several load balancers.", err
}

// need counts a server once for each target that reaches it, as Hetzner lists it that often.
func (c check) need(ctx context.Context) (load, error) {
	need := load{services: len(c.Spec.Listeners) + len(c.undeclaredServices())}
	for _, target := range c.undeclaredTargets() {
		need.targets += slots(target)
	}
	for _, target := range c.Spec.Targets {
		var matches []*hcloud.Server
		if target.Known() && target.Value.Kind == spec.SelectorTarget {
			var err error
			if matches, err = c.Project.Servers(ctx, target.Value.Value); err != nil {
				return need, err
			}
		}
		need.targets += max(1, len(matches))
	}

	certificates := map[string]bool{}
	for _, service := range c.Spec.Listeners {
		for _, id := range service.CertificateIDs.Value {
			certificates[id.Value] = true
		}
		if service.ManagedCertificateDomains.Set {
			certificates[fmt.Sprint(input.Flatten(service.ManagedCertificateDomains).Value)] = true
		}
	}
	need.certificates = len(certificates)
	return need, nil
}

func slots(target hcloud.LoadBalancerTarget) int { return max(1, len(target.Targets)) }

func (c check) addsTargets() bool {
	live := spec.TargetsOf(c.Kept())
	return slices.ContainsFunc(c.Spec.KnownTargets(), func(t spec.Target) bool { return !t.In(live) })
}

// findObstacles picks the retired services and targets that cannot stay until their successors are in place.
func (c check) findObstacles(need, limits load) {
	s, lb := c.Spec, c.Kept()
	if lb == nil || s.CloudControllerManaged.Value {
		return
	}
	retired := c.Memory.Retired(lb, s)
	ports, targets := retired.Ports, retired.Targets
	for _, port := range ports {
		if need.services+len(ports) > limits.services || OnPort80(*cloud.ServiceOn(lb, port)) && c.declaresPort80() {
			c.Obstacles.Ports = append(c.Obstacles.Ports, port)
		}
	}
	for _, live := range lb.Targets {
		if target := spec.TargetOf(live); target.In(targets) {
			need.targets += slots(live)
			if target.NeedsPublicInterface() && s.PrivateOnly() {
				c.Obstacles.Targets = append(c.Obstacles.Targets, target)
			}
		}
	}
	if need.targets > limits.targets {
		c.Obstacles.Targets = targets
		c.Warn(s.Type.Meta, "%s has no room for the old and the new targets together, so the old ones go first, which interrupts traffic. "+
			"A larger type avoids that.", s.Type.Value)
	}
}
