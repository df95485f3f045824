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

// with returns l and what some of lb's services and targets take up. lb may be nil if there are no parts.
func (l load) with(lb *hcloud.LoadBalancer, parts spec.Parts) load {
	l.services += len(parts.Where(spec.Part.IsService))
	for _, target := range cmp.Or(lb, &hcloud.LoadBalancer{}).Targets {
		if parts.Has(spec.TargetOf(target).Part()) {
			l.targets += max(1, len(target.Targets))
		}
	}
	return l
}

const noTypeFits = "No type is large enough: declare fewer, or split them over several load balancers."

// refuseTooManyTargets comes before anything reads the targets, each of which costs a request. Those of a list that
// no type can hold count as unknown from here on.
func (p *Plan) refuseTooManyTargets(ctx context.Context, project *cloud.Project, report *input.Report) error {
	s, declared := p.Spec, len(p.Spec.KnownTargets())
	if lb := p.Own.LoadBalancer; lb != nil && declared <= lb.LoadBalancerType.MaxTargets {
		return nil
	}
	types, err := project.Types(ctx)
	if len(types) == 0 {
		return err
	}
	if largest := slices.MaxFunc(types, func(a, b *hcloud.LoadBalancerType) int { return a.MaxTargets - b.MaxTargets }); declared > largest.MaxTargets {
		report.Refuse(s.Type.Meta, "%s allows %d targets, and this load balancer would have %d or more. "+noTypeFits,
			largest.Name, largest.MaxTargets, declared)
		s.Targets = []input.Field[spec.Target]{input.Of(spec.Target{}, input.Mark{Unknown: true})}
	}
	return nil
}

// capacity checks that the type exists and can carry the services and the matching servers.
func (c check) capacity(ctx context.Context) error {
	s, lb := c.Spec, c.SurvivingLoadBalancer()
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
	// The engine leaves a larger type that was set by hand.
	if lb != nil && c.Recorded.Type == lbType.Name && limits.fits(limitsOf(lb.LoadBalancerType)) {
		lbType, limits = lb.LoadBalancerType, limitsOf(lb.LoadBalancerType)
	}
	if need.fits(limits) {
		return cmp.Or(c.makeRoom(ctx, need, limits), c.roomForTrial(ctx, need, lbType))
	}

	remedy := noTypeFits
	larger, err := c.typeFor(ctx, need)
	if larger != nil {
		remedy = c.setTypeTo(larger) + ", or declare fewer."
	}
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
	if lb := c.SurvivingLoadBalancer(); lb != nil && lb.LoadBalancerType.Name == declared.Value {
		return lb.LoadBalancerType, nil
	}
	types, err := c.project.Types(ctx)
	found := cloud.Find(types, func(t *hcloud.LoadBalancerType) bool { return t.Name == declared.Value })
	if found == nil && err == nil {
		c.Refuse(declared.Meta, "%q is not a load balancer type. Use one of: %s.", declared.Value,
			input.Enumerate(slice.Map(types, func(t *hcloud.LoadBalancerType) string { return t.Name })))
	}
	return found, err
}

// typeFor returns the first type that can carry need, or nil.
func (c check) typeFor(ctx context.Context, need load) (*hcloud.LoadBalancerType, error) {
	types, err := c.project.Types(ctx)
	return cloud.Find(types, func(t *hcloud.LoadBalancerType) bool { return !t.IsDeprecated() && need.fits(limitsOf(t)) }), err
}

func (c check) setTypeTo(larger *hcloud.LoadBalancerType) string {
	if slices.Contains(c.Ignored, spec.TypeSetting) {
		return fmt.Sprintf("Set type to %q and remove it from ignoreChanges", larger.Name)
	}
	return fmt.Sprintf("Set type to %q", larger.Name)
}

// need counts a server once for each target that reaches it, as Hetzner lists it that often.
func (c check) need(ctx context.Context) (load, error) {
	need := load{services: len(c.Spec.Listeners)}.with(c.SurvivingLoadBalancer(), c.undeclared())
	for _, target := range c.Spec.Targets {
		var matches []*hcloud.Server
		if target.Known() && target.Value.Kind == spec.SelectorTarget {
			var err error
			if matches, err = c.project.Servers(ctx, target.Value.Value); err != nil {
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

func (c check) addsTargets() bool {
	return len(c.Declared.Value.Where(spec.Part.IsTarget).Without(c.Live)) > 0
}

func (c check) makeRoom(ctx context.Context, need, limits load) error {
	if c.SurvivingLoadBalancer() == nil || c.Spec.CloudControllerManaged.Value {
		return nil
	}
	var crowded bool
	c.Obstacles, crowded = obstacles(c.Spec, c.SurvivingLoadBalancer(), c.Retired, need, limits)
	live := load{}.with(c.SurvivingLoadBalancer(), spec.ServicesAndTargetsOf(c.SurvivingLoadBalancer()))
	c.Shrinks = !live.fits(limits)
	if option := c.request.BlockingOption(); option != "" && len(c.Obstacles) > 0 {
		c.Refuse(input.Meta{}, "%d of the old services and targets must go first to make room, which the "+option+" option forbids. "+
			"Remove that option and run `pulumi up` before this change.", len(c.Obstacles))
	}
	return c.targetsGoFirst(ctx, crowded, need.with(c.SurvivingLoadBalancer(), c.Retired.Where(spec.Part.IsTarget)))
}

// obstacles picks the retired services and targets that cannot stay until their successors are in
// place. It also reports whether the targets have to go for lack of room.
func obstacles(s *spec.Spec, lb *hcloud.LoadBalancer, retired spec.Parts, need, limits load) (parts spec.Parts, crowded bool) {
	need = need.with(lb, retired)
	crowded = need.targets > limits.targets
	return retired.Where(func(part spec.Part) bool {
		if part.IsService() {
			return need.services > limits.services || blocksPort80(s, lb, part)
		}
		return part.IsTarget() && (crowded || part.Target().NeedsPublicInterface() && s.PrivateOnly())
	}), crowded
}
