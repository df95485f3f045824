package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// TrialsOf returns the temporary services that must turn healthy before a declared service is written to Hetzner.
// There are none for a port that does not serve, or if the user has said that traffic may stop.
func (p *Plan) TrialsOf(service spec.Service) []spec.Service {
	lb, port := p.SurvivingLoadBalancer(), service.ListenPort.Value
	if !p.Spec.KeepsServing() || !slices.Contains(health.Serving(lb, nil), port) {
		return nil
	}
	return service.Trials(spec.ServiceOf(*cloud.ServiceOn(lb, port)), slices.Concat(p.Declared.Value, spec.PartsOf(lb)))
}

// HasLeftoverTrial reports whether a run was killed during a trial.
func (p *Plan) HasLeftoverTrial() bool {
	return p.Own.LoadBalancer != nil && slices.ContainsFunc(p.Own.Services, spec.IsTrial)
}

// roomForTrial checks that lbType can carry a temporary service beside need, and beside the services that go last.
func (c check) roomForTrial(ctx context.Context, need load, lbType *hcloud.LoadBalancerType) error {
	need.services += len(c.Retired.Where(spec.Part.IsService)) + 1
	if need.services <= lbType.MaxServices || c.Spec.WaitForHealthy.Value.MinTargets.Unknown {
		return nil
	}
	var ports []int
	programChanged := false
	for _, service := range c.Spec.Listeners {
		if len(c.TrialsOf(service)) > 0 {
			port := service.ListenPort.Value
			recorded := c.request.State.Child(c.request.Stack.URNs, "LoadBalancerService", "-service-"+spec.ServiceOn(port).Key)
			ports, programChanged = append(ports, port), programChanged || len(service.Trials(recorded.Service(), nil)) > 0
		}
	}
	if len(ports) == 0 {
		return nil
	}
	remedy := "No type has room for it, so remove a service in a run before this one."
	larger, err := c.typeFor(ctx, need)
	if larger != nil {
		remedy = c.setTypeTo(larger) + " for this run."
	}
	// The engine leaves a service that was only changed by hand, unless the run refreshes.
	c.refuseIf(programChanged, c.Spec.Type.Meta, "%s has no room for the temporary service on which the change to port %s is tried. "+
		remedy+" To make the change untried, set waitForHealthy to {minTargets: 0}.", lbType.Name, input.Enumerate(ports))
	return err
}
