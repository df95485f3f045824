// Package plan compares a ClusterLoadBalancer's declaration with the cloud and the stack's state, and says what a run
// does about the difference. A [Plan] is made once in a run. The checks, the children and the waits only read it.
package plan

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A Plan is what one run does to one load balancer.
type Plan struct {
	Spec *spec.Spec
	// Record is what the state must hold before the first write.
	Record record.Record
	// Own is the component's load balancer as the run found it.
	Own record.Own
	// LoadBalancers are all of the project's.
	LoadBalancers []*hcloud.LoadBalancer
	// Recorded is the component's hcloud LoadBalancer child in the stack's state. It is empty if there is none.
	Recorded stack.Resource
	// Ignored are the settings that ignoreChanges names. They keep their live values.
	Ignored []string

	// Declared are the parts that the inputs ask for. It is marked as unknown in a preview that does not know them all.
	Declared input.Field[spec.Parts]
	// Existing are those of the declared parts that exist. The run creates the others.
	Existing spec.Parts
	// Replacing are the parts that differ in a way that takes a deletion and a creation.
	Replacing spec.Parts
	// Retired are the parts that are no longer declared and that the state holds. The engine drops them when the run
	// ends.
	Retired spec.Parts
	// Leaving are the retired services and targets that the load balancer loses. The component's retainOnDelete option
	// does not keep them, since a child gets that option only in a run that still declares it.
	Leaving spec.Parts
	// Leftovers are the parts that exist and are no longer declared, and that the state lacks. The engine will not
	// delete them.
	Leftovers spec.Parts
	// NodeTargets are the load balancer's targets that the state holds through NodeTargets.
	NodeTargets spec.Parts

	// Serving are the ports that have a healthy target before the run.
	Serving []int
	// NewProtocols are the services that are replaced because the program has changed their protocol.
	NewProtocols spec.Parts

	Routing  Routing
	Capacity Capacity
	DNS      DNS
}

// SurvivingLoadBalancer returns the live load balancer if it is going to stay, and otherwise nil.
func (p *Plan) SurvivingLoadBalancer() *hcloud.LoadBalancer {
	if p.Replacing.Has(spec.TheLoadBalancer) {
		return nil
	}
	return p.Own.LoadBalancer
}

// Undeclared returns the services and targets that stay although the component does not declare them.
func (p *Plan) Undeclared() spec.Parts {
	parts := spec.ServicesAndTargetsOf(p.SurvivingLoadBalancer()).Without(p.Declared.Value).Without(p.Retired)
	if p.Declared.Unknown {
		return parts.Without(p.Record.Parts)
	}
	return parts
}

// AddsTargets reports whether a declared target is missing from the load balancer.
func (p *Plan) AddsTargets() bool {
	return len(p.Declared.Value.Where(spec.Part.IsTarget).Without(p.Existing)) > 0
}

// Reshapes reports whether the load balancer is new, or may get another type or private address. If so, a preview
// cannot tell from the live one which servers it will have room for, or be able to reach.
func (p *Plan) Reshapes() bool {
	lb := p.SurvivingLoadBalancer()
	return lb == nil || !spec.Is(p.Spec.Type, lb.LoadBalancerType.Name) || p.Routing.Attaches || p.Routing.Detaches ||
		p.Routing.Unknown
}
