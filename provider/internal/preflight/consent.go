package preflight

import (
	"slices"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// holders returns the user's own resources in this stack that manage the load balancer to adopt. If one is the
// LoadBalancer resource, it comes first. It returns nil if there are only targets and reverse DNS names, which can
// coexist with the component.
func (c check) holders() stack.State {
	holders := c.request.State.Of(c.Own.ID).Where(func(r stack.Resource) bool { return !r.IsOurs() })
	slices.SortStableFunc(holders, func(a, b stack.Resource) int { return strings.Compare(a.Kind(), b.Kind()) })
	if len(holders) == 0 || holders[0].Kind() == "LoadBalancerTarget" || holders[0].Kind() == "Rdns" {
		return nil
	}
	return holders
}

// consent refuses to adopt a load balancer that another component or the user's own resources still manage, unless
// adoptFrom names that holder. Adopting changes the holder, so the same adoptFrom does not work again in a copy of the
// program.
func (c check) consent() {
	lb, holders := c.Own.LoadBalancer, c.holders()

	switch owner := lb.Labels[spec.OwnerLabel]; {
	case owner != "" && owner != c.Record.Owner && spec.Bare(lb) && !lb.Protection.Delete:
		// The other stack may have stopped before it created its lock (see package guard). Nothing would then keep it
		// from deleting the load balancer.
		c.Refuse(c.Spec.Adopt.Meta, "%s was begun by another ClusterLoadBalancer, whose stack could still delete it. "+
			"Destroy that stack, or take the %s label off if no stack holds it.",
			cloud.DescribeLoadBalancer(lb), spec.OwnerLabel)
	case owner != "" && owner != c.Record.Owner:
		consented := c.requireConsent(owner, "%s belongs to another ClusterLoadBalancer, whose stack would lose it. "+
			"If this stack is a copy of that one, remove adopt and give it a name of its own. "+
			"If you have renamed this component, give it an alias for its old name. "+
			"To take the load balancer all the same, or to finish an adoption that was killed,",
			cloud.DescribeLoadBalancer(lb))
		if consented {
			c.Warn(c.Spec.Adopt.Meta, "%s was made by another ClusterLoadBalancer. "+
				"If that one is still in a stack, its runs fail until you forget it there with "+
				"`pulumi state delete --force --target-dependents <its URN>`.", cloud.DescribeLoadBalancer(lb))
		}
	case len(holders) > 0:
		c.requireConsent(holders[0].URN.Name(), "%s is held by resources of this stack: %s. "+
			"For the component to take their place, "+
			"remove them from the program (one that only reads it with `get` can become getLoadBalancer) and",
			cloud.DescribeLoadBalancer(lb), input.Enumerate(holders))
	}
}

// revertedHandover refuses a run that brings the component back after the user's own resources have imported its load
// balancer. Those resources have left the program again, so the engine would delete the load balancer with them.
func (c check) revertedHandover() {
	if !c.request.Retained || c.Own.LoadBalancer == nil || c.Own.Proof == record.Adopting || c.Spec.AdoptFrom.Set {
		return
	}
	if holders := c.holders(); len(holders) > 0 && holders[0].Kind() == "LoadBalancer" {
		c.Refuse(input.Meta{}, "your own resources have imported %s, and Pulumi would delete it with them: %s. "+
			"To go on leaving, put them back in the program in place of the component. "+
			"To stay, forget each with `pulumi state delete <its URN>`, the load balancer last. "+
			"If they only read it, set adoptFrom to %q.",
			cloud.DescribeLoadBalancer(c.Own.LoadBalancer), input.Enumerate(holders), holders[0].URN.Name())
	}
}

// requireConsent reports whether adoptFrom names holder, or is unknown. Otherwise it refuses, with a message that is
// reason followed by " set adoptFrom to <holder>.", so reason must end in mid-sentence.
func (c check) requireConsent(holder, reason string, args ...any) bool {
	from := c.Spec.AdoptFrom
	switch {
	case from.Unknown || strings.EqualFold(from.Value, holder):
		return true
	case from.Set:
		c.Refuse(from.Meta, "%q is not who holds it now. "+reason+" set adoptFrom to %q.",
			slices.Concat([]any{from.Value}, args, []any{holder})...)
	default:
		c.Refuse(c.Spec.Adopt.Meta, reason+" set adoptFrom to %q.", append(args, holder)...)
	}
	return false
}
