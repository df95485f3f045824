package component

import (
	"slices"
	"strings"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/identity"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A pool is one ClusterLoadBalancerPool under construction.
type pool struct {
	*component
	spec    *spec.Pool
	members []*builder
	// before are the live load balancers that the state holds.
	before []*api.LoadBalancer
	owner  input.Field[string]
	dns    plan.DNS
}

// constructPool plans every member before it builds one. It builds them one after the other, so that their
// addresses follow the order of their locations.
func constructPool(c *component) (property.Map, error) {
	declared, report := spec.ParsePool(c.request.Inputs)
	p := &pool{component: c, spec: declared}
	if err := c.begin(report); err != nil {
		return property.Map{}, err
	}
	if err := p.makePlans(); err != nil {
		return property.Map{}, err
	}
	if err := c.show(report); err != nil {
		return property.Map{}, err
	}

	names := namesOf(declared.Spec, p.owner, p.dns)
	var outputs []spec.Outputs
	for _, member := range p.members {
		member.names, member.dnsTTL = names, declared.DNSTTL
		if err := p.buildMember(member); err != nil {
			return property.Map{}, err
		}
		outputs = append(outputs, member.outputs)
	}
	if err := p.awaitNewMembers(); err != nil {
		return property.Map{}, custom.Redact(report, err)
	}
	if err := c.finish(declared.Spec, names, p.dns, p.members...); err != nil {
		return property.Map{}, err
	}
	return input.Encode(declared.Outputs(outputs)), nil
}

// makePlans leaves in the pool's report all that there is to say of the pool and its members, each thing once.
func (p *pool) makePlans() (err error) {
	if p.project != nil {
		if err := preflight.Locations(p.ctx.Context(), p.planRequest(), p.spec, p.report); err != nil {
			return err
		}
	}
	if err := p.report.Err(); err != nil && !p.ctx.DryRun() {
		return err
	}
	if p.ctx.DryRun() { // Its identity is how a preview learns that the stack has a state to ask about.
		if p.owner, err = p.addIdentity(identity.PoolToken); err != nil {
			return err
		}
	}
	if err := p.findMembers(); err != nil {
		return err
	}
	for i, location := range p.assumedLocations() {
		member, err := p.planMember(location, i)
		if err != nil {
			return err
		}
		// The pool has said these under its own input's path.
		member.report.Problems = slices.DeleteFunc(member.report.Problems, func(problem string) bool {
			return strings.HasPrefix(problem, "location: ")
		})
		p.report.Merge(member.report)
		p.members = append(p.members, member)
	}

	plans := slice.Map(p.members, func(member *builder) plan.Plan { return member.plan })
	preflight.Move(p.spec, p.before, plans, p.report)

	// An update stores the identity only now. If the pool was renamed with no alias, its members have refused by now,
	// and no second identity is left in the state.
	if !p.ctx.DryRun() {
		if p.owner, err = p.addIdentity(identity.PoolToken); err != nil {
			return err
		}
	}
	if p.project == nil {
		return nil
	}
	request := p.planRequest()
	request.Record.Owner = p.owner.Value
	p.dns, err = preflight.PoolNames(p.ctx.Context(), p.run, request, p.spec, loadBalancersOf(p.members), p.report)
	return err
}

func activeOf(members []*builder) []*builder {
	return slices.DeleteFunc(slices.Clone(members), func(member *builder) bool { return member.standby })
}

// loadBalancersOf returns those that members had before the run, with nil for a new one.
func loadBalancersOf(members []*builder) []*api.LoadBalancer {
	return slice.Map(members, func(member *builder) *api.LoadBalancer { return member.plan.Own.LoadBalancer })
}

func (p *pool) planMember(location input.Field[string], position int) (*builder, error) {
	suffix := "-" + childKey(location.Value, location.Mark, position)
	c := &component{
		run: p.run, ctx: p.ctx, request: p.request, name: p.name + suffix,
		connection: p.connection, project: p.project, report: p.report, zoneFromStack: p.zoneFromStack,
	}
	c.request.Inputs, c.request.Aliases = p.spec.Member(location), p.memberURNs(suffix)[1:]
	options := pulumi.Composite(pulumi.Parent(p.self), after(p.upstream...), p.aliases(c.name))
	if err := c.open(Token, options); err != nil {
		return nil, err
	}
	member := &builder{component: c, pool: p.self, standby: p.spec.OnStandby(location.Value)}
	return member, member.makePlan()
}

func (p *pool) buildMember(member *builder) error {
	if err := member.build(); err != nil {
		return err
	}
	return p.ctx.RegisterResourceOutputs(member.self, toInputs(input.Encode(member.outputs)))
}
