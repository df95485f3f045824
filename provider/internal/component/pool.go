package component

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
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
	names   dns.Names
}

// constructPool plans every member before it builds one. It builds them one after the other, so that their
// addresses follow the order of their locations, and a change that fails has reached only one.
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
	for i, member := range p.members {
		later := p.members[i+1:]
		for _, sibling := range later {
			member.siblings = append(member.siblings, sibling.plan.Own.LoadBalancer)
		}
		if err := p.buildMember(member); err != nil {
			return property.Map{}, err
		}
		if len(later) > 0 { // The last one's guard waits, which does not hold up the outputs.
			if err := member.awaitReconfigured(); err != nil {
				return property.Map{}, custom.Redact(member.report, err)
			}
		}
		outputs = append(outputs, member.outputs)
	}
	if err := f.finish(declared.Spec, p.names, p.members...); err != nil {
		return property.Map{}, err
	}
	return input.Encode(declared.Outputs(outputs)), nil
}

// makePlans leaves in the pool's report all that there is to say of the pool and its members, each thing once.
func (p *pool) makePlans() error {
	request := p.preflightRequest()
	if p.project != nil {
		if err := preflight.Locations(p.ctx.Context(), request, p.spec, p.report); err != nil {
			return err
		}
	}
	if err := p.report.Err(); err != nil && !p.ctx.DryRun() {
		return err
	}
	identity, err := addStateful[dns.IdentityState](p.frame, dns.IdentityToken, p.newChild("-identity", &child{}), property.Map{})
	if err != nil {
		return err
	}
	owner := identity.Value.Owner
	p.Current.Put(owner, p.project)

	var plans []preflight.Plan
	for i, location := range p.spec.Locations.Value {
		member, err := p.planMember(location, i)
		if err != nil {
			return err
		}
		// The pool has said these under its own input's path.
		member.report.Problems = slices.DeleteFunc(member.report.Problems, func(problem string) bool { return strings.HasPrefix(problem, "location: ") })
		p.report.Merge(member.report)
		p.members, plans = append(p.members, member), append(plans, member.plan)
	}

	var zone string
	if request.Memory.Owner = owner; p.project != nil {
		zone, err = preflight.PoolNames(p.ctx.Context(), request, p.spec, plans, p.report)
	}
	p.names = dns.Names{Owner: input.Of(owner, input.Mark{Unknown: owner == ""}), Zone: zoneByName(p.spec.Spec, zone), Hostnames: input.Of(p.spec.Hostnames())}
	return err
}

func (p *pool) planMember(location input.Field[string], position int) (*builder, error) {
	suffix := "-" + childKey(location.Value, location.Mark, position)
	f := &frame{Constructor: p.Constructor, ctx: p.ctx, request: p.request, name: p.name + suffix, connection: p.connection, project: p.project}
	f.report, f.zoneFromStack, f.request.Inputs, f.request.Aliases = p.report, p.zoneFromStack, p.spec.Member(location), nil
	for _, old := range p.request.Aliases {
		f.request.Aliases = append(f.request.Aliases, resource.CreateURN(old.Name()+suffix, Token, old, "", ""))
	}
	if err := f.open(Token, pulumi.Composite(pulumi.Parent(p.self), after(p.upstream...), p.aliases(f.name))); err != nil {
		return nil, err
	}
	member := &builder{frame: f}
	return member, member.makePlan()
}

// buildMember puts a drain between the member and the records. So the engine deletes the member only when
// no resolver can still hold its addresses.
func (p *pool) buildMember(member *builder) error {
	if err := member.build(); err != nil {
		return err
	}
	if err := p.ctx.RegisterResourceOutputs(member.self, toInputs(input.Encode(member.outputs))); err != nil || !p.spec.DNSZone.Set {
		return err
	}
	drain := dns.DrainInputs{Names: p.names, TTL: p.spec.DNSTTL, LoadBalancerID: member.lbID}
	c := p.newChild(strings.TrimPrefix(member.name, p.name)+"-drain", &child{})
	// Under --replace the old drain refuses, which must not leave it pending for every later run.
	if err := p.addInternal(dns.DrainToken, c, input.Encode(drain), member.afterChildren(), pulumi.DeleteBeforeReplace(true)); err != nil {
		return err
	}
	return p.requireSuccess()
}
