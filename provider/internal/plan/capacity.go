package plan

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Load is what a load balancer carries, or what a type allows.
type Load struct{ Services, Targets, Certificates int }

// LimitsOf returns what a type allows.
func LimitsOf(t *hcloud.LoadBalancerType) Load {
	return Load{t.MaxServices, t.MaxTargets, t.MaxAssignedCertificates}
}

// Fits reports whether l is within limits.
func (l Load) Fits(limits Load) bool {
	return l.Services <= limits.Services && l.Targets <= limits.Targets && l.Certificates <= limits.Certificates
}

// With returns l plus the slots that the given services and targets take up on lb. lb may be nil if parts is empty.
func (l Load) With(lb *hcloud.LoadBalancer, parts spec.Parts) Load {
	l.Services += len(parts.Where(spec.Part.IsService))
	for _, target := range cmp.Or(lb, &hcloud.LoadBalancer{}).Targets {
		if parts.Has(spec.TargetOf(target).Part()) {
			l.Targets += max(1, len(target.Targets))
		}
	}
	return l
}

// Capacity is how the declaration fits the load balancer's type.
type Capacity struct {
	// Type is the one that the load balancer has after the run. It is nil if the declared type is unknown, or does not
	// exist.
	Type *hcloud.LoadBalancerType
	// Need is what the load balancer carries after the run.
	Need Load
	// RemovedFirst are the retired services and targets that take up a slot or a port which their successors need.
	// They must be removed first, whereas the engine would delete them last.
	RemovedFirst spec.Parts
	// Crowded is true if the old and the new targets together exceed the type's limit. If it is false, any targets in
	// RemovedFirst are there because they need the public interface, which the run turns off.
	Crowded bool
	// Shrinks is true if the load balancer carries more than Type allows, so that the type can change only after
	// RemovedFirst are gone.
	Shrinks bool
}

func (p *Plan) capacity(ctx context.Context, project *cloud.Project) (capacity Capacity, err error) {
	if capacity.Type, err = p.typeAfterRun(ctx, project); capacity.Type == nil {
		return capacity, err
	}
	if capacity.Need, err = p.need(ctx, project); err != nil {
		return capacity, err
	}
	lb, limits := p.SurvivingLoadBalancer(), LimitsOf(capacity.Type)
	if lb != nil && !p.Spec.CloudControllerManaged.Value && capacity.Need.Fits(limits) {
		capacity.RemovedFirst, capacity.Crowded = removedFirst(p.Spec, lb, p.Retired, capacity.Need, limits)
		capacity.Shrinks = !Load{}.With(lb, spec.ServicesAndTargetsOf(lb)).Fits(limits)
	}
	return capacity, nil
}

func (p *Plan) typeAfterRun(ctx context.Context, project *cloud.Project) (*hcloud.LoadBalancerType, error) {
	declared, lb := p.Spec.Type, p.SurvivingLoadBalancer()
	if !declared.Known() {
		return nil, nil
	}
	if lb != nil && lb.LoadBalancerType.Name == declared.Value {
		return lb.LoadBalancerType, nil
	}
	types, err := project.Types(ctx)
	found := cloud.Find(types, func(t *hcloud.LoadBalancerType) bool { return t.Name == declared.Value })
	// If the program's type has not changed, the engine does not revert a larger type that was set by hand.
	unchanged := found != nil && lb != nil && p.Recorded.Type == found.Name
	if unchanged && LimitsOf(found).Fits(LimitsOf(lb.LoadBalancerType)) {
		return lb.LoadBalancerType, nil
	}
	return found, err
}

// need returns what the load balancer carries after the run. A server counts once for each target that reaches it,
// because Hetzner lists it that often.
func (p *Plan) need(ctx context.Context, project *cloud.Project) (Load, error) {
	need := Load{Services: len(p.Spec.Listeners)}.With(p.SurvivingLoadBalancer(), p.Undeclared())
	for _, target := range p.Spec.Targets {
		var matches []*hcloud.Server
		if target.Known() && target.Value.Kind == spec.SelectorTarget {
			var err error
			if matches, err = project.Servers(ctx, target.Value.Value); err != nil {
				return need, err
			}
		}
		need.Targets += max(1, len(matches))
	}

	certificates := map[string]bool{}
	for _, service := range p.Spec.Listeners {
		for _, id := range service.CertificateIDs.Value {
			certificates[id.Value] = true
		}
		if service.ManagedCertificateDomains.Set {
			certificates[fmt.Sprint(input.Flatten(service.ManagedCertificateDomains).Value)] = true
		}
	}
	need.Certificates = len(certificates)
	return need, nil
}

// removedFirst picks the retired services and targets that cannot stay until their successors are in place.
func removedFirst(
	s *spec.Spec, lb *hcloud.LoadBalancer, retired spec.Parts, need, limits Load,
) (parts spec.Parts, crowded bool) {
	need = need.With(lb, retired)
	crowded = need.Targets > limits.Targets
	return retired.Where(func(part spec.Part) bool {
		if part.IsService() {
			return need.Services > limits.Services || BlocksPort80(s, lb, part)
		}
		return part.IsTarget() && (crowded || part.Target().NeedsPublicInterface() && s.PrivateOnly())
	}), crowded
}

// OnPort80 reports whether a live service uses port 80, which a redirect does too.
func OnPort80(service hcloud.LoadBalancerService) bool {
	return service.ListenPort == spec.HTTPPort || service.HTTP.RedirectHTTP
}

// BlocksPort80 reports whether one of lb's services uses port 80 while a declared one needs it.
func BlocksPort80(s *spec.Spec, lb *hcloud.LoadBalancer, service spec.Part) bool {
	return OnPort80(*cloud.ServiceOn(lb, service.Port())) && slices.ContainsFunc(s.Listeners, spec.Service.OnPort80)
}

// NoTypeFits is the remedy for a load that even the largest type cannot carry.
const NoTypeFits = "No type is large enough: declare fewer, or split them over several load balancers."

// refuseTooManyTargets refuses a list of targets that even the largest type cannot hold. It then marks the targets as
// unknown, so that later checks do not spend an API request on each.
func (p *Plan) refuseTooManyTargets(ctx context.Context, project *cloud.Project, report *input.Report) error {
	s, declared := p.Spec, len(p.Spec.KnownTargets())
	if lb := p.Own.LoadBalancer; lb != nil && declared <= lb.LoadBalancerType.MaxTargets {
		return nil
	}
	types, err := project.Types(ctx)
	if len(types) == 0 {
		return err
	}
	largest := slices.MaxFunc(types, func(a, b *hcloud.LoadBalancerType) int { return a.MaxTargets - b.MaxTargets })
	if declared > largest.MaxTargets {
		report.Refuse(s.Type.Meta, "%s allows %d targets, and this load balancer would have %d or more. "+NoTypeFits,
			largest.Name, largest.MaxTargets, declared)
		s.Targets = []input.Field[spec.Target]{input.Of(spec.Target{}, input.Mark{Unknown: true})}
	}
	return nil
}
