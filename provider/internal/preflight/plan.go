package preflight

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A Plan is how the cloud stands to a declaration, and what the run sets out to do.
type Plan struct {
	Spec *spec.Spec
	// Memory is what the record must hold before the first write.
	Memory memory.Memory
	Own    memory.Own
	// Recorded is hcloud's load balancer in the stack's state. It is empty if there is none.
	Recorded stack.Resource
	// Ignored are the settings that keep their live values.
	Ignored []string
	DNS     DNSPlan

	Declared input.Field[spec.Parts]
	// Live are those of the declared parts that exist.
	Live spec.Parts
	// Retired are the parts that are no longer declared and that the state holds. The engine deletes them when the run ends.
	Retired spec.Parts
	// Leftovers are no longer declared either, but the state lacks them.
	Leftovers spec.Parts
	// Replacing are the parts that this run deletes and makes again.
	Replacing spec.Parts
	// Obstacles are retired, and take up a slot or port that their successors need. They have to go
	// first, which is not the engine's order.
	Obstacles spec.Parts
	// Shrinks is true if the declared type cannot be set until the obstacles are gone.
	Shrinks bool

	all []*hcloud.LoadBalancer
}

// SurvivingLoadBalancer returns the live load balancer if it is going to stay, and otherwise nil.
func (p *Plan) SurvivingLoadBalancer() *hcloud.LoadBalancer {
	if p.Replacing.Has(spec.TheLoadBalancer) {
		return nil
	}
	return p.Own.LoadBalancer
}

// undeclared returns the services and targets that stay although the component does not declare them.
func (p *Plan) undeclared() spec.Parts {
	parts := spec.ServicesAndTargetsOf(p.SurvivingLoadBalancer()).Without(p.Declared.Value).Without(p.Retired)
	if p.Declared.Unknown {
		return parts.Without(p.Memory.Parts)
	}
	return parts
}

// PlanWithoutAPI is the plan of a preview that cannot look at the cloud.
func PlanWithoutAPI(request Request) (Plan, *input.Report) {
	plan := Plan{Memory: request.Memory.Upgraded(), Declared: input.Of(spec.Parts{}, input.Mark{Unknown: true})}
	report := plan.parse(request)
	if subnet, ok := plan.rememberedSubnet(); ok {
		plan.Spec.UseSubnet(subnet, report)
	}
	if adopted := plan.Memory.Adopted; adopted != nil {
		plan.noteUndeclared(adopted.Services, plan.Memory.Parts)
	}
	return plan, report
}

// parse reads the inputs in the light of the adopted values.
func (p *Plan) parse(request Request) (report *input.Report) {
	p.Spec, report = spec.Parse(request.Inputs, p.Memory.Adopted)
	if adopt := p.Spec.Adopt; p.Memory.Adopted == nil && p.Memory.Owner == "" && (adopt.Unknown || adopt.Set && request.Project == nil) {
		p.Spec, report = spec.Parse(request.Inputs, spec.Unseen())
	}
	if p.Ignored = spec.Ignored(request.IgnoreChanges, report); p.Own.LoadBalancer != nil {
		p.Spec.Keep(p.Ignored, p.Own.LoadBalancer)
	}
	return report
}

// Observe makes the plan, and checks only what the inputs alone can tell.
func Observe(ctx context.Context, request Request) (Plan, *input.Report, error) {
	project := request.Project
	plan, report := PlanWithoutAPI(request)
	var err error
	if plan.all, err = project.LoadBalancers(ctx); err != nil {
		return plan, report, err
	}
	plan.Recorded = request.State.Child(request.Stack.URNs, "LoadBalancer", "")
	plan.Own = plan.Memory.Find(plan.all, spec.ID(plan.Recorded.ID))
	if err := plan.adopt(ctx, project); err != nil {
		return plan, report, err
	}
	plan.forgetDroppedTargets()
	report = plan.parse(request)
	if err := plan.refuseTooManyTargets(ctx, project, report); err != nil {
		return plan, report, err
	}
	if err := plan.decideSubnet(ctx, request, report); err != nil {
		return plan, report, err
	}
	if err := plan.sortParts(ctx, request, report); err != nil {
		return plan, report, err
	}
	if plan.Memory.WasAdopted(plan.SurvivingLoadBalancer()) {
		plan.noteUndeclared(spec.ServicesOf(plan.SurvivingLoadBalancer()), spec.ServicesAndTargetsOf(plan.SurvivingLoadBalancer()).Without(plan.undeclared()))
	}

	switch s, lb := plan.Spec, plan.Own.LoadBalancer; {
	case s.Location.Set:
		plan.Memory.Location = s.Location.Value
	case lb != nil:
		plan.Memory.Location = lb.Location.Name
	default:
		plan.Memory.Location, err = decideLocation(ctx, project, s, plan.Memory.Location)
	}
	return plan, report, err
}

// sortParts compares what is declared with what was, and both with the cloud and the state.
func (p *Plan) sortParts(ctx context.Context, request Request, report *input.Report) error {
	m, lb := &p.Memory, p.Own.LoadBalancer
	p.Declared = p.Spec.Parts()
	for _, service := range p.Spec.Listeners {
		if port := service.ListenPort.Value; service.ChangesProtocol(cloud.ServiceOn(lb, port)) {
			p.Replacing = append(p.Replacing, spec.ServiceOn(port))
		}
	}
	if len(p.Spec.Replacing(lb)) > 0 {
		p.Replacing = append(p.Replacing, spec.TheLoadBalancer)
	}

	existing, err := request.Project.Existing(ctx, m.Owner, p.SurvivingLoadBalancer(), slices.Concat(m.Parts.Without(p.Declared.Value), p.Declared.Value))
	former := existing.Without(p.Declared.Value)
	p.Live, m.Parts = existing.Without(former), slices.Concat(p.Declared.Value, former)
	if m.WasAdopted(lb) {
		m.Adopted.Dropped = former
	}
	for _, part := range former {
		if request.SecretMemory && !part.IsService() {
			report.Conceal(part.Key + " " + part.Hostname()) // It may come from an input that was secret.
		}
		switch {
		case p.Declared.Unknown, part.IsRecordSet() && p.mayDeclare(part.Hostname()):
		case p.IsRecorded(request.State, part):
			p.Retired = append(p.Retired, part)
		case part.Standalone() || !p.Spec.CloudControllerManaged.Value: // Otherwise it is the cloud controller's by now.
			p.Leftovers = append(p.Leftovers, part)
		}
	}
	return err
}

// IsRecorded reports whether the state has a child for one of the component's parts.
func (p *Plan) IsRecorded(state stack.State, part spec.Part) bool {
	return slices.ContainsFunc(state.Where(stack.Resource.IsOurs), func(r stack.Resource) bool {
		switch {
		case part.Kind == spec.CertificatePart:
			return r.Name == spec.CertificateName(p.Memory.Owner, part.Key)
		case part.IsRecordSet():
			return r.RecordSet().Key == part.Key && r.RecordSet().Kind == part.Kind
		default:
			return p.Own.LoadBalancer != nil && r.Is(p.Own.ID, part)
		}
	})
}

func (p *Plan) mayDeclare(hostname string) bool {
	return p.Spec.DNSZone.Set && slices.ContainsFunc(p.Spec.Hostnames(), func(name input.Field[string]) bool { return name.Unknown || name.Value == hostname })
}
