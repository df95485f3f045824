package preflight

import (
	"context"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Plan is how the cloud stands to a declaration, and what the run sets out to do.
type Plan struct {
	Spec *spec.Spec
	// Memory is what the record must hold before the first write. Its ledger is open.
	Memory memory.Memory
	Own    memory.Own
	// Ignored are the settings that keep their live values.
	Ignored []string
	// Zone is the name of dnsZone, if it was found.
	Zone string
	// Published are the names whose records the component writes itself. Unless hostname is among them, hcloud's resources write its records.
	Published []input.Field[string]
	// Passed are the record sets of those resources that have another owner now, or get one in this run. They count as
	// declared and live, since their children stay in the state.
	Passed spec.Parts
	// Ending are such record sets that passed to the component's own publisher, and whose children now leave the state.
	Ending spec.Parts

	Declared input.Field[spec.Parts]
	// Live are those of the declared and retired parts that exist.
	Live spec.Parts
	// Replacing are the parts that this run deletes and makes again.
	Replacing spec.Parts
	// Obstacles are retired, and take up a slot or port that their successors need. They have to go
	// first, which is not the engine's order.
	Obstacles spec.Parts
	// Shrinks is true if the declared type cannot be set until the obstacles are gone.
	Shrinks bool
	// Surplus are retired services that are in the way only if the engine undoes a resize, as it does after a refresh.
	Surplus spec.Parts

	all []*hcloud.LoadBalancer
}

// Kept returns the live load balancer if it is going to stay, and otherwise nil.
func (p *Plan) Kept() *hcloud.LoadBalancer {
	if p.Replacing.Has(spec.TheLoadBalancer) {
		return nil
	}
	return p.Own.LoadBalancer
}

// Retired returns the live parts that are known to be no longer declared.
func (p *Plan) Retired() memory.Ledger {
	if p.Declared.Unknown {
		return nil
	}
	return p.Memory.Ledger.Retired(p.Declared.Value)
}

// undeclared returns the services and targets that someone else has added. They stay.
func (p *Plan) undeclared() spec.Parts {
	return spec.ServicesAndTargetsOf(p.Kept()).Without(p.Memory.Ledger.Owned())
}

// Blind is the plan of a preview that cannot look at the cloud.
func Blind(request Request) (Plan, *input.Report) {
	plan := Plan{Memory: request.Memory.Upgraded(), Declared: input.Of(spec.Parts{}, input.Mark{Unknown: true})}
	plan.Memory.HasLock = plan.Memory.HasLock || plan.Memory.Owner == ""
	report := plan.parse(request)
	if subnet, ok := plan.rememberedSubnet(); ok {
		plan.Spec.UseSubnet(subnet, report)
	}
	if adopted := plan.Memory.Adopted; adopted != nil {
		plan.noteUndeclared(adopted.Services)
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
	p.Published = p.Spec.AdditionalHostnames.Value
	return report
}

// Observe makes the plan, and checks only what the inputs alone can tell.
func Observe(ctx context.Context, request Request) (Plan, *input.Report, error) {
	project := request.Project
	plan, report := Blind(request)
	var err error
	if plan.all, err = project.LoadBalancers(ctx); err != nil {
		return plan, report, err
	}
	plan.Own = plan.Memory.Find(plan.all)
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
	if plan.Zone, err = findZone(ctx, project, plan.Spec.DNSZone); err != nil {
		return plan, report, err
	}
	plan.Declared = plan.Spec.Parts(plan.Zone)
	if err := plan.assignNames(ctx, project); err != nil {
		return plan, report, err
	}
	known := append(plan.Memory.Ledger.Retired(plan.Declared.Value).Parts(), plan.Declared.Value...)
	if plan.Live, err = project.Existing(ctx, plan.Memory.Owner, plan.Own.LoadBalancer, known); err != nil {
		return plan, report, err
	}
	plan.Live = append(plan.Live, plan.Passed...)
	plan.openLedger()
	if plan.Memory.WasAdopted(plan.Kept()) {
		plan.noteUndeclared(spec.ServicesOf(plan.Kept()))
	}
	concealRetired(plan, request, report)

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

// openLedger writes down what the run sets out to make.
func (p *Plan) openLedger() {
	m, lb, declared := &p.Memory, p.Own.LoadBalancer, p.Declared.Value
	rebuilt := declared.Where(func(part spec.Part) bool { return part == spec.TheLoadBalancer || part.IsService() })
	for _, service := range p.Spec.Listeners {
		if port := service.ListenPort.Value; service.ChangesProtocol(cloud.ServiceOn(lb, port)) {
			p.Replacing = append(p.Replacing, spec.ServiceOn(port))
		}
	}
	if len(p.Spec.Replacing(lb)) > 0 {
		p.Replacing = rebuilt
		p.Live = p.Live.Where(spec.Part.Standalone)
	}

	replaced := p.Replacing
	if m.IsSuccessor(lb) {
		replaced = rebuilt // The ledger cannot have foreseen a --replace.
	}
	if p.Spec.CloudControllerManaged.Value {
		// What is on a released port by now is the cloud controller's.
		m.Ledger = m.Ledger.Where(func(e memory.Entry) bool { return e.Stage != memory.Released })
	}
	m.Ledger = m.Ledger.Open(declared, p.Live, replaced)

	if p.Kept() == nil {
		m.HasLock = true
	}
}

// concealRetired hides the retired parts if they may come from inputs that were secret.
func concealRetired(plan Plan, request Request, report *input.Report) {
	for _, part := range plan.Retired().Parts() {
		if request.SecretMemory && !part.IsService() {
			report.Conceal(part.Key + " " + part.Key + "." + part.Zone)
		}
	}
}

// findZone returns the name of a primary zone, or nothing.
func findZone(ctx context.Context, project *cloud.Project, declared input.Field[string]) (string, error) {
	if !declared.Known() {
		return "", nil
	}
	zone, err := project.Zone(ctx, declared.Value)
	if zone == nil && err == nil {
		project.Forget() // This run may have made it.
		zone, err = project.Zone(ctx, declared.Value)
	}
	if zone == nil || zone.Mode != hcloud.ZoneModePrimary {
		return "", err
	}
	return zone.Name, nil
}
