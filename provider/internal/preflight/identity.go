package preflight

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// name refuses a name that another component of the stack declares, or that another load balancer has.
func (c check) name() {
	name := c.Spec.Name
	if !name.Known() || c.Spec.Adopt.Unknown {
		return
	}
	if !c.run.LoadBalancerNames.Claim(run.NameIn(c.project, name.Value), c.component()) {
		c.Refuse(name.Meta,
			"another ClusterLoadBalancer in this stack is called %q too. Give one of them a different name.",
			name.Value)
	}
	holder := cloud.Find(c.LoadBalancers, func(lb *hcloud.LoadBalancer) bool { return lb.Name == name.Value })
	if holder == nil || holder == c.Own.LoadBalancer {
		return
	}
	remedy := `Set adopt to "%d" to take it over, or set name to something else.`
	switch owner := holder.Labels[spec.OwnerLabel]; {
	case stack.IsChildOf(c.request.URNs[0], "ClusterLoadBalancerPool"):
		c.Refuse(name.Meta, "%q belongs to load balancer %d, which is not this pool's. "+
			"If you have renamed or moved the pool, give it an alias for its old name. "+
			"Otherwise set name to something else, or rename that load balancer in Hetzner.", name.Value, holder.ID)
		return
	case owner != "" && c.Record.Owner == "":
		remedy = "If you have renamed or moved this component, give it an alias for its old name. Otherwise: " + remedy
	case owner != "":
		remedy = "If it was this component's, it has been adopted by another ClusterLoadBalancer (" +
			spec.OwnerLabel + "=" + owner +
			"): forget this one with `pulumi state delete --force --target-dependents <its URN>`. Otherwise: " + remedy
	case c.Own.Proof == record.Absent && c.Recorded.ID != "":
		remedy += " This component's own no longer exists, so then run `pulumi up --refresh`."
	}
	c.Refuse(name.Meta, "%q belongs to load balancer %d, which is not this component's. "+remedy,
		name.Value, holder.ID, holder.ID)
}

// replacement checks each input that forces a new load balancer. It refuses if the load balancer cannot be replaced,
// and otherwise warns of what will be lost.
func (c check) replacement() {
	lb := c.Own.LoadBalancer
	for _, field := range c.Spec.Replacing(lb) {
		switch {
		case field.Unknown:
			c.Warn(field.Meta,
				"is not known yet. Anything but %s replaces the load balancer, and its public addresses will be lost.",
				field.Live)
		case c.Own.Proof == record.Adopting:
			c.Refuse(field.Meta,
				"the load balancer to adopt has %s, not %s, and only a new one can differ. Remove this input.",
				field.Live, field.Value)
		case lb.Protection.Delete:
			c.Refuse(field.Meta, "going from %s to %s replaces the load balancer, which is protected. "+
				"Set deleteProtection to false and run `pulumi up` first.", field.Live, field.Value)
		case c.request.Retained:
			c.Refuse(field.Meta, "going from %s to %s replaces the load balancer, "+
				"whose name and address retainOnDelete would keep taken. Remove that option and run `pulumi up` first.",
				field.Live, field.Value)
		default:
			c.Warn(field.Meta, "going from %s to %s replaces the load balancer, which interrupts traffic. "+
				"Its public addresses (%s, %s) will be lost unless they are your own Primary IPs, "+
				"and so will undeclared services and targets. The private address stays.",
				field.Live, field.Value, lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP)
		}
	}
}

// retirements says what becomes of the parts that are no longer declared.
func (c check) retirements() {
	for _, service := range c.Retired.Where(spec.Part.IsService) {
		if !c.request.Retained {
			c.Warn(c.Spec.Services.Meta, "port %d is no longer served, which interrupts its traffic.", service.Port())
		}
	}
	for _, target := range c.Retired.Where(spec.Part.IsTarget) {
		// The engine's output names these targets only by a digest, so say which one is meant.
		if target.Target().Kind != spec.ServerTarget && !c.request.Retained {
			c.Note(input.Meta{}, "this run removes %s.", target)
		}
	}
	if c.HasLeftoverTrial() {
		c.Note(input.Meta{}, "this run removes the temporary service that an earlier run has left.")
	}
	for _, part := range c.Leftovers {
		if part.Standalone() && c.request.BlockingOption() == "" {
			c.Warn(input.Meta{},
				"%s was made by a run that did not finish, and is deleted since it is no longer declared.", part)
		} else if !c.heldByPredecessor(part) {
			c.Warn(input.Meta{}, "%s is no longer declared, and is still there. Pulumi's state lacks it, so it stays: "+
				"remove it by hand, or declare it again.", part)
		}
	}
}

// exposure notes a run that opens the Kubernetes API to the internet.
func (c check) exposure() {
	s, lb := c.Spec, c.Own.LoadBalancer
	opens := func(service spec.Service) bool {
		live, to := cloud.ServiceOn(lb, service.ListenPort.Value), service.DestinationPort
		return service.ForwardsToAPI() && (live == nil || to.Known() && to.Value != live.DestinationPort)
	}
	newlyExposed := lb == nil || !lb.PublicNet.Enabled || slices.ContainsFunc(s.Listeners, opens)
	if s.ServesAPI() && spec.Is(s.PublicInterface, true) && newlyExposed {
		c.Note(input.Meta{}, "the Kubernetes API will be public: Hetzner's firewalls do not cover load balancers. "+
			"Set publicInterface to false to keep it private.")
	}
}
