package preflight

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func (c check) name() {
	name := c.Spec.Name
	if !name.Known() || c.Spec.Adopt.Unknown {
		return
	}
	if c.Project.Claims.Exclusive("name "+name.Value, c.Claimant) != "" {
		c.Refuse(name.Meta, "another ClusterLoadBalancer in this stack is called %q too. Give one of them a different name.", name.Value)
	}
	holder := cloud.Find(c.all, func(lb *hcloud.LoadBalancer) bool { return lb.Name == name.Value })
	if holder != nil && holder != c.Own.LoadBalancer {
		RefuseName(c.Report, name, holder)
	}
}

// RefuseName reports that a stranger has the declared name.
func RefuseName(report *input.Report, name input.Field[string], holder *hcloud.LoadBalancer) {
	remedy := `Set adopt to "%d" to take it over, or set name to something else.`
	if holder.Labels[spec.OwnerLabel] != "" {
		remedy += " If you have renamed or moved this component, give it an alias instead."
	}
	report.Refuse(name.Meta, "%q belongs to load balancer %d, which is not this component's. "+remedy, name.Value, holder.ID, holder.ID)
}

func (c check) adoption() {
	adopt, own := c.Spec.Adopt, c.Own
	switch {
	case !adopt.Known():
	case c.Memory.Adopt != adopt.Value && own.Proof == record.Labelled:
		c.Refuse(adopt.Meta, "%q is not this component's %s. Remove adopt, and declare another component to adopt it.",
			adopt.Value, cloud.DescribeLoadBalancer(own.LoadBalancer))
	case c.Memory.Adopt != adopt.Value:
		c.Refuse(adopt.Meta, "the project has no load balancer with the name or ID %q. Use one that it has (%s), or remove adopt.",
			adopt.Value, orNone(cloud.Names(c.all, func(lb *hcloud.LoadBalancer) string { return lb.Name })))
	case own.LoadBalancer == nil:
		c.Warn(adopt.Meta, "load balancer %q no longer exists. A new one is made from the inputs and the adopted values.", adopt.Value)
	case c.Project.Claims.Exclusive("load balancer "+spec.FormatID(own.ID), c.Claimant) != "":
		c.Refuse(adopt.Meta, "another ClusterLoadBalancer in this stack adopts %q too. Remove one of them.", adopt.Value)
	default:
		c.reportUndeclared()
		if own.Proof == record.Adopting {
			c.takeover()
		}
	}
}

// takeover refuses what would interrupt a load balancer in the run that adopts it.
func (c check) takeover() {
	const remedy = " Adopting leaves no gap in service: remove this input, run `pulumi up`, and then set it."
	s, lb := c.Spec, c.Own.LoadBalancer
	if subnet, ok := s.Subnet(); ok && len(lb.PrivateNet) > 0 {
		current := cloud.AddressIn(lb, subnet)
		if pin, pinned := s.Pin(); !current.IsValid() {
			c.Refuse(s.SubnetID.Meta, "the load balancer to adopt is in subnet %s, not %s."+remedy, c.Memory.Adopted.SubnetID.Value, subnet)
		} else if pinned && pin != current {
			c.Refuse(s.PrivateIP.Meta, "the load balancer to adopt is at %s, not %s."+remedy, current, pin)
		}
	}
	live := spec.TargetsOf(lb)
	for _, target := range s.KnownTargets() {
		if len(lb.PrivateNet) == 0 && target.Private && target.In(live) {
			c.Refuse(s.SubnetID.Meta, "the load balancer to adopt is in no network, so %s would be removed and added again."+remedy, target)
		}
	}
	if lb.Labels[spec.OwnerLabel] != "" {
		c.Warn(s.Adopt.Meta, "%s was made by another ClusterLoadBalancer. If that one is still in a stack, remove it from "+
			"there with retainOnDelete, or the two will undo each other.", cloud.DescribeLoadBalancer(lb))
	}
	// A component cannot see the rest of the state.
	c.Note(s.Adopt.Meta, "taking over %s. If this run also deletes hcloud resources that stand for it, stop: it would be deleted "+
		"with them. Give those retainOnDelete in a run of its own first.", cloud.DescribeLoadBalancer(lb))
}

func (c check) reportUndeclared() {
	if c.Spec.CloudControllerManaged.Value {
		return
	}
	if c.Own.Labels[spec.ControllerLabel] != "" {
		c.Warn(c.Spec.Adopt.Meta, "the cloud controller has marked %s for a Kubernetes Service. While that Service exists it "+
			"rewrites services and targets, and deleting it deletes the load balancer unless deleteProtection is true. "+
			"Set cloudControllerManaged to share the load balancer with it.", cloud.DescribeLoadBalancer(c.Own.LoadBalancer))
	}
	if kept := c.describe(spec.InventoryOf(c.Kept()).Without(c.Memory.Declared)); len(kept) > 0 {
		c.Warn(c.Spec.Adopt.Meta, "not declared, and kept as they are: %s. Declare them to manage them here.", input.Enumerate(kept))
	}
}

// replacement warns of what a new load balancer costs, unless there cannot be one.
func (c check) replacement() {
	lb := c.Own.LoadBalancer
	for _, f := range c.Spec.Replacing(lb) {
		c.Replaced = true
		switch {
		case f.Unknown:
			c.Warn(f.Meta, "is not known yet. Anything but %s replaces the load balancer, and its public addresses will be lost.", f.Live)
		case c.Own.Proof == record.Adopting:
			c.Refuse(f.Meta, "the load balancer to adopt has %s, not %s, and only a new one can differ. Remove this input.", f.Live, f.Value)
		case lb.Protection.Delete:
			c.Refuse(f.Meta, "going from %s to %s replaces the load balancer, which is protected. "+
				"Set deleteProtection to false and run `pulumi up` first.", f.Live, f.Value)
		case c.Retained:
			c.Refuse(f.Meta, "going from %s to %s replaces the load balancer, whose name and address retainOnDelete would keep "+
				"taken. Remove that option and run `pulumi up` first.", f.Live, f.Value)
		default:
			c.Warn(f.Meta, "going from %s to %s replaces the load balancer, which interrupts traffic. Its public addresses (%s, %s) "+
				"will be lost unless they are your own Primary IPs, and so will undeclared services and targets. The private address stays.",
				f.Live, f.Value, lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP)
		}
	}
}

func (c check) exposure() {
	if s := c.Spec; c.Own.LoadBalancer == nil && spec.Is(s.Role, spec.ControlPlane) && spec.Is(s.PublicInterface, true) {
		c.Note(input.Meta{}, "the Kubernetes API will be public: Hetzner's firewalls do not cover load balancers. "+
			"Set publicInterface to false to keep it private.")
	}
}

func orNone(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return input.Enumerate(names)
}
