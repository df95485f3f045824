package component

import (
	"cmp"
	"slices"
	"strings"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A pool is one ClusterLoadBalancerPool under construction.
type pool struct {
	*frame
	spec    *spec.Pool
	members []*builder
	// before are the live load balancers that the state holds.
	before []*api.LoadBalancer
	owner  input.Field[string]
	dns    preflight.DNSPlan
}

// constructPool plans every member before it builds one. It builds them one after the other, so that their
// addresses follow the order of their locations.
func constructPool(f *frame) (property.Map, error) {
	declared, report := spec.ParsePool(f.request.Inputs)
	p := &pool{frame: f, spec: declared}
	if err := f.begin(report); err != nil {
		return property.Map{}, err
	}
	if err := p.makePlans(); err != nil {
		return property.Map{}, err
	}
	if err := f.show(report); err != nil {
		return property.Map{}, err
	}

	var outputs []spec.Outputs
	for _, member := range p.members {
		if err := p.buildMember(member); err != nil {
			return property.Map{}, err
		}
		outputs = append(outputs, member.outputs)
	}
	if err := p.awaitNewMembers(); err != nil {
		return property.Map{}, custom.Redact(report, err)
	}
	if err := f.finish(declared.Spec, p.owner, p.dns, p.members...); err != nil {
		return property.Map{}, err
	}
	return input.Encode(declared.Outputs(outputs)), nil
}

// makePlans leaves in the pool's report all that there is to say of the pool and its members, each thing once.
func (p *pool) makePlans() (err error) {
	if p.project != nil {
		if err := preflight.Locations(p.ctx.Context(), p.preflightRequest(), p.spec, p.report); err != nil {
			return err
		}
	}
	if err := p.report.Err(); err != nil && !p.ctx.DryRun() {
		return err
	}
	if p.ctx.DryRun() { // Its identity is how a preview learns that the stack has a state to ask about.
		if err := p.addIdentity(); err != nil {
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
		member.report.Problems = slices.DeleteFunc(member.report.Problems, func(problem string) bool { return strings.HasPrefix(problem, "location: ") })
		p.report.Merge(member.report)
		p.members = append(p.members, member)
	}

	preflight.Move(p.spec, p.before, slice.Map(p.members, func(member *builder) preflight.Plan { return member.plan }), p.report)

	// In an update the members first refuse a pool that was renamed with no alias. A second identity would outlast that mistake.
	if !p.ctx.DryRun() {
		if err := p.addIdentity(); err != nil {
			return err
		}
	}
	if p.project == nil {
		return nil
	}
	request := p.preflightRequest()
	request.Memory.Owner = p.owner.Value
	p.dns, err = preflight.PoolNames(p.ctx.Context(), request, p.spec, loadBalancersOf(p.members), p.report)
	return err
}

func (p *pool) addIdentity() error {
	identity, err := addStateful[dns.IdentityState](p.frame, dns.IdentityToken, p.newChild("-identity", &child{}), p.withConnection(struct{}{}))
	owner := identity.Value.Owner
	p.owner = input.Of(owner, input.Mark{Unknown: owner == ""})
	p.Current.Put(owner, p.project)
	return cmp.Or(err, p.readState(owner != ""))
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
	f := &frame{Constructor: p.Constructor, ctx: p.ctx, request: p.request, name: p.name + suffix, connection: p.connection, project: p.project}
	f.report, f.zoneFromStack, f.request.Inputs, f.request.Aliases = p.report, p.zoneFromStack, p.spec.Member(location), p.memberURNs(suffix)[1:]
	if err := f.open(Token, pulumi.Composite(pulumi.Parent(p.self), after(p.upstream...), p.aliases(f.name))); err != nil {
		return nil, err
	}
	member := &builder{frame: f, standby: p.spec.OnStandby(location.Value)}
	return member, member.makePlan()
}

func (p *pool) buildMember(member *builder) error {
	if err := member.build(); err != nil {
		return err
	}
	return p.ctx.RegisterResourceOutputs(member.self, toInputs(input.Encode(member.outputs)))
}
