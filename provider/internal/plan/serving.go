package plan

import (
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// MustServe returns the ports that have a healthy target now, that remain after the run, and that the run may break.
// The run waits until they have healthy targets again.
func (p *Plan) MustServe() []int {
	if len(p.Serving) == 0 || !p.Spec.KeepsServing() {
		return nil
	}
	replaced := p.SurvivingLoadBalancer() == nil
	unknown := p.Routing.Unknown || p.Declared.Unknown ||
		p.Spec.PrivateTargets.Unknown || p.Spec.PublicInterface.Unknown
	mayLoseTargets := replaced || unknown || p.DropsTargets() || p.Routing.GoesPrivate ||
		slices.ContainsFunc(p.Leaving, spec.Part.IsTarget)
	return slices.DeleteFunc(slices.Clone(p.Serving), func(port int) bool {
		service := spec.ServiceOn(port)
		// An undeclared port stays too, unless it goes with the old load balancer.
		stays := p.Declared.Value.Has(service) || !replaced && !p.Leaving.Has(service)
		return !stays || !mayLoseTargets && !p.NewProtocols.Has(service)
	})
}

// Baselines returns, for each port that serves, the health that it must reach before the leaving targets are removed.
// It is empty if the user has set minTargets.
func (p *Plan) Baselines(leaving spec.Parts) map[int]health.Baseline {
	baselines := map[int]health.Baseline{}
	for _, port := range p.Serving {
		if p.Spec.KeepsBaseline {
			baselines[port] = health.BaselineOf(p.Own.LoadBalancer, port, leaving)
		}
	}
	return baselines
}

// TrialsOf returns the temporary services that must turn healthy before a declared service is written to Hetzner.
// There are none for a port that does not serve, or if the user has said that traffic may stop. A load balancer that is
// to be replaced tries the change for its successor, if it has the successor's targets.
func (p *Plan) TrialsOf(service spec.Service) []spec.Service {
	lb, port := p.Own.LoadBalancer, service.ListenPort.Value
	getsOtherTargets := len(p.Declared.Value.Where(spec.Part.IsTarget).Without(spec.PartsOf(lb))) > 0
	canTry := p.SurvivingLoadBalancer() != nil || lb != nil && !getsOtherTargets
	if !canTry || !p.Spec.KeepsServing() || !slices.Contains(p.Serving, port) {
		return nil
	}
	return service.Trials(spec.ServiceOf(*cloud.ServiceOn(lb, port)), slices.Concat(p.Declared.Value, spec.PartsOf(lb)))
}

// HasLeftoverTrial reports whether the load balancer still has the temporary service of a [health.Trial], as it does
// after a run that was killed.
func (p *Plan) HasLeftoverTrial() bool {
	return p.Own.LoadBalancer != nil && slices.ContainsFunc(p.Own.Services, spec.IsTrial)
}
