package component

import (
	"fmt"
	"slices"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// findMembers looks up the load balancers that the pool had before this run, those that it is about to lose included.
func (p *pool) findMembers() error {
	if err := p.readState(false); err != nil || p.project == nil {
		return err
	}
	all, err := p.project.LoadBalancers(p.ctx.Context())
	p.before = slices.DeleteFunc(slices.Clone(all), func(lb *api.LoadBalancer) bool {
		return p.state.Child(p.memberURNs("-"+lb.Location.Name), "LoadBalancer", "").ID != spec.FormatID(lb.ID)
	})
	return err
}

func (p *pool) memberURNs(suffix string) stack.Component {
	return slice.Map(p.urns(), func(urn resource.URN) resource.URN {
		return resource.CreateURN(urn.Name()+suffix, Token, urn, "", "")
	})
}

// assumedLocations returns the pool's locations. If a preview does not know one, it assumes that it is one which the
// pool has already, so that no member shows as deleted.
func (p *pool) assumedLocations() []input.Field[string] {
	locations := slices.Clone(p.spec.Locations.Value)
	for _, lb := range p.before {
		isDeclared := func(location input.Field[string]) bool { return spec.Is(location, lb.Location.Name) }
		if slices.ContainsFunc(locations, isDeclared) {
			continue
		}
		i := slices.IndexFunc(locations, func(location input.Field[string]) bool { return location.Unknown })
		switch {
		case i >= 0:
			p.report.Warn(locations[i].Meta, "is not known yet. This preview takes it for %s; "+
				"any other location moves the load balancer.", lb.Location.Name)
			locations[i].Value, locations[i].Unknown = lb.Location.Name, false
		case p.spec.Locations.Unknown:
			locations = append(locations, input.Of(lb.Location.Name))
		}
	}
	return locations
}

// awaitNewMembers holds up the outputs of a pool without dnsZone until its new members serve. The user's own DNS
// records take their addresses from those outputs.
func (p *pool) awaitNewMembers() error {
	if p.spec.DNSZone.Set || p.ctx.DryRun() || len(p.before) == 0 {
		return nil
	}
	active := activeOf(p.members)
	undeclared := func(port int) bool { return !active[0].plan.Declared.Value.Has(spec.ServiceOn(port)) }
	served := slices.DeleteFunc(health.ServingOnAny(p.before[0], p.before...), undeclared)
	if len(served) == 0 {
		return nil
	}
	// A member gets its guard once this wait is over, so one without a guard is still new.
	awaited := slices.DeleteFunc(slices.Clone(active), (*builder).hadGuard)
	servedByActive := slices.DeleteFunc(health.ServingOnAny(p.before[0], loadBalancersOf(active)...), undeclared)
	if len(awaited) == 0 && len(servedByActive) < len(served) {
		awaited = active // The records are to lose the only load balancer that serves.
	}
	for _, member := range awaited {
		wait := member.spec.WaitForHealthy.Value
		condition := health.Condition{Ports: served, MinTargets: wait.MinTargets.Value, Timeout: wait.Timeout}
		if err := condition.Await(p.ctx.Context(), p.run.Watch(p.project, spec.ID(member.lbID.Value))); err != nil {
			return fmt.Errorf("the pool keeps its old addresses until the load balancer in %s is healthy, "+
				"and the next `pulumi up` waits again: %w", member.location().Value, err)
		}
	}
	return nil
}
