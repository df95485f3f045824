package plan

import (
	"context"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// classifyParts compares the declared parts with the record, the cloud and the stack's state. It fills in the plan's
// lists of parts, such as Existing, Replacing, Retired and Leftovers.
func (p *Plan) classifyParts(ctx context.Context, request Request, report *input.Report) error {
	lb := p.Own.LoadBalancer
	p.Declared = p.Spec.Parts()
	for _, service := range p.Spec.Listeners {
		if port := service.ListenPort.Value; service.ChangesProtocol(cloud.ServiceOn(lb, port)) {
			p.Replacing = append(p.Replacing, spec.ServiceOn(port))
			// Without a refresh, the engine does not revert a protocol that was changed by hand.
			if request.State.Service(request.URNs, port).Protocol != service.Protocol.Value {
				p.NewProtocols = append(p.NewProtocols, spec.ServiceOn(port))
			}
		}
	}
	if len(p.Spec.Replacing(lb)) > 0 {
		p.Replacing = append(p.Replacing, spec.TheLoadBalancer)
	}

	candidates := slices.Concat(p.Record.Parts.Without(p.Declared.Value), p.Declared.Value)
	existing, err := request.Project.Existing(ctx, p.Record.Owner, p.SurvivingLoadBalancer(), candidates)
	p.Existing = existing.Where(p.Declared.Value.Has)
	p.NodeTargets = spec.PartsOf(lb).Where(func(part spec.Part) bool {
		place := spec.Place{LoadBalancerID: lb.ID, Target: part}
		return slices.ContainsFunc(request.State, func(r stack.Resource) bool {
			return slices.Contains(r.Places, place)
		})
	})
	// A target that a NodeTarget has taken over is no longer the component's.
	takenOver := p.NodeTargets.Where(func(part spec.Part) bool { return !p.IsRecorded(request.State, part) })
	former := existing.Without(p.Declared.Value).Without(takenOver)
	p.Record.Parts = slices.Concat(p.Declared.Value, former)
	if p.Record.WasAdopted(lb) {
		p.Record.Adopted.Dropped = former
	}
	for _, part := range former {
		if request.SecretRecord && !part.IsService() {
			report.Conceal(part.Key + " " + part.Hostname()) // It may come from an input that was secret.
		}
		switch {
		case p.Declared.Unknown, part.IsRecordSet() && p.Spec.MayDeclare(part.Hostname()):
		case p.IsRecorded(request.State, part):
			p.Retired = append(p.Retired, part)
		case part.Standalone() || !p.Spec.CloudControllerManaged.Value:
			// Under cloudControllerManaged, a service or target is no leftover: the cloud controller owns it now.
			p.Leftovers = append(p.Leftovers, part)
		}
	}
	p.Leaving = p.Retired.Where(spec.ServicesAndTargetsOf(lb).Has)
	return err
}

// IsRecorded reports whether the state has a child for one of the component's parts.
func (p *Plan) IsRecorded(state stack.State, part spec.Part) bool {
	return slices.ContainsFunc(state.Where(stack.Resource.IsOurs), func(r stack.Resource) bool {
		switch {
		case part.Kind == spec.CertificatePart:
			return r.Name == spec.CertificateName(p.Record.Owner, part.Key)
		case part.IsRecordSet():
			return r.RecordSet().Key == part.Key && r.RecordSet().Kind == part.Kind
		default:
			return p.Own.LoadBalancer != nil && r.Is(p.Own.ID, part)
		}
	})
}
