package run

import (
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// An Announcement is what a component tells the rest of the run about its load balancer.
type Announcement struct {
	plan.Plan
	// Standby is true if the load balancer is a member of a pool, and is left out of DNS.
	Standby bool
	// Parent is what a NodeTarget stores about the load balancer's component.
	Parent spec.ParentLoadBalancer
}

// Unbuilt is the plan of a load balancer that has no ID yet.
type Unbuilt struct {
	plan.Plan
	// Source is the component whose outputs will have the ID: the load balancer's own, or its pool.
	Source resource.URN
}

// Leaving returns the services and targets that a load balancer loses when the run ends. A target that a NodeTarget has
// taken over is not among them.
func (r *Run) Leaving(loadBalancerID int64) spec.Parts {
	announced, _ := r.Announcements.Get(loadBalancerID)
	return announced.Leaving.Where(func(part spec.Part) bool {
		return !r.Nodes.Declared.Has(spec.Place{LoadBalancerID: loadBalancerID, Target: part})
	})
}

// Declarer reports whether the program declares a place, and returns the NodeTarget or NodeGroup that does. The URN is
// empty if the load balancer's own component declares it.
func (r *Run) Declarer(place spec.Place) (resource.URN, bool) {
	if declarer, declared := r.Nodes.Declared.Get(place); declared {
		return declarer, true
	}
	announced, _ := r.Announcements.Get(place.LoadBalancerID)
	return "", announced.Declared.Value.Has(place.Target)
}

// Keeps reports whether the program still has a load balancer's component, or any node behind it.
func (r *Run) Keeps(loadBalancerID int64) bool {
	return r.Announcements.Has(loadBalancerID) || r.Nodes.DeclaresAnyOn(loadBalancerID)
}

// MayStopServing reports whether the user has told a load balancer's component that its traffic may stop.
func (r *Run) MayStopServing(loadBalancerID int64) bool {
	announced, inProgram := r.Announcements.Get(loadBalancerID)
	return inProgram && !announced.Spec.KeepsServing()
}

// Watch returns what a health wait needs to know about a load balancer, including what this run adds and removes.
func (r *Run) Watch(project *cloud.Project, loadBalancerID int64) health.Watch {
	announced, _ := r.Announcements.Get(loadBalancerID)
	return health.Watch{
		Project: project, LoadBalancerID: loadBalancerID, Declared: announced.Declared.Value, Secrets: r.Secrets,
		Leaving: func() spec.Parts { return r.Leaving(loadBalancerID) },
	}
}
