package run

import (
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

// Leaving returns the services and targets that a load balancer loses when the run ends. A target that a NodeTarget has
// taken over is not among them.
func (r *Run) Leaving(loadBalancerID int64) spec.Parts {
	announced, _ := r.Announcements.Get(loadBalancerID)
	return announced.Leaving.Where(func(part spec.Part) bool {
		return !r.Nodes.Declared.Has(spec.Place{LoadBalancerID: loadBalancerID, Target: part})
	})
}

// Watch returns what a health wait needs to know about a load balancer, including what this run adds and removes.
func (r *Run) Watch(project *cloud.Project, loadBalancerID int64) health.Watch {
	announced, _ := r.Announcements.Get(loadBalancerID)
	return health.Watch{
		Project: project, LoadBalancerID: loadBalancerID, Declared: announced.Declared.Value, Secrets: r.Secrets,
		Leaving: func() spec.Parts { return r.Leaving(loadBalancerID) },
	}
}
