package preflight

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// adoption checks the adopt input, and reports what adopting would change.
func (c check) adoption() {
	adopt, own := c.Spec.Adopt, c.Own
	switch {
	case adopt.Unknown && own.LoadBalancer == nil:
		c.Warn(adopt.Meta, "is not known yet, so this preview cannot name the ports and targets that adopting adds. "+
			"Give the load balancer's name or ID as a plain value to see them.")
	case !adopt.Known():
	case c.Record.Adopt != adopt.Value && own.Proof >= record.Unlabelled:
		c.Refuse(adopt.Meta, "%q is not this component's %s. Remove adopt, and declare another component to adopt it.",
			adopt.Value, cloud.DescribeLoadBalancer(own.LoadBalancer))
	case c.Record.Adopt != adopt.Value:
		c.Refuse(adopt.Meta,
			"the project has no load balancer with the name or ID %q. Use one that it has (%s), or remove adopt.",
			adopt.Value,
			input.EnumerateOrNone(slice.Map(c.LoadBalancers, func(lb *hcloud.LoadBalancer) string { return lb.Name })))
	case own.LoadBalancer == nil:
		c.Warn(adopt.Meta,
			"load balancer %q no longer exists. A new one is made from the inputs and the adopted values.", adopt.Value)
	case !c.run.Adoptions.Claim(own.ID, c.component()):
		c.Refuse(adopt.Meta, "another ClusterLoadBalancer in this stack adopts %q too. Remove one of them.",
			adopt.Value)
	default:
		c.reportUndeclared()
		if own.Proof == record.Adopting {
			c.consent()
			c.adoptionChanges()
		}
		c.takeover()
	}
}

func (c check) reportUndeclared() {
	if c.Spec.CloudControllerManaged.Value {
		return
	}
	if c.Own.Labels[spec.ControllerLabel] != "" {
		c.Warn(c.Spec.Adopt.Meta, "the cloud controller has marked %s for a Kubernetes Service. "+
			"While that Service exists it rewrites services and targets, "+
			"and deleting it deletes the load balancer unless deleteProtection is true. "+
			"Set cloudControllerManaged to share the load balancer with it.",
			cloud.DescribeLoadBalancer(c.Own.LoadBalancer))
	}
	if kept := c.Undeclared().Without(c.Leftovers).Without(c.NodeTargets); len(kept) > 0 {
		c.Warn(c.Spec.Adopt.Meta, "not declared, and kept as they are: %s. Declare them to manage them here.",
			input.Enumerate(kept))
	}
}
