package group

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A plannedLoadBalancer is what a load balancer will offer the nodes after this run's change to it.
type plannedLoadBalancer struct {
	// at is where the inputs give its ID.
	at   input.Meta
	name string
	// live is nil if the load balancer is yet to be made.
	live *hcloud.LoadBalancer
	// kind is nil if the type is not known yet.
	kind    *hcloud.LoadBalancerType
	targets int
	// networkID is 0 if the load balancer is in no network.
	networkID input.Field[int64]
	selectors []string
	ports     input.Field[[]int]
}

// plannedLoadBalancers describes each declared load balancer, by its component's plan if the program has that.
func (c check) plannedLoadBalancers() (all []plannedLoadBalancer) {
	for _, lb := range c.loadBalancers {
		if lb.membership != declared {
			continue
		}
		f := asItIs(lb.live, c.Shared.Leaving(lb.live.ID))
		if announced, inProgram := c.Shared.Announcements.Get(lb.live.ID); inProgram {
			f.follow(announced.Plan)
		}
		f.at, f.ports.Value = lb.at, c.portsOf(lb.live)
		all = append(all, f)
	}
	if ids := input.Flatten(c.Args.LoadBalancerIDs); ids.Unknown {
		unbuilt := c.Shared.Unbuilt.All()
		for _, urn := range slices.Sorted(maps.Keys(unbuilt)) {
			if slices.Contains(c.SourcesOf("loadBalancerIds"), unbuilt[urn].Source) {
				f := plannedLoadBalancer{at: ids.Meta}
				f.follow(unbuilt[urn].Plan)
				all = append(all, f)
			}
		}
	}
	return all
}

func asItIs(live *hcloud.LoadBalancer, leaving spec.Parts) plannedLoadBalancer {
	targets := spec.PartsOf(live).Where(spec.Part.IsTarget)
	f := plannedLoadBalancer{
		name: live.Name, live: live, kind: live.LoadBalancerType, targets: plan.Load{}.With(live, targets).Targets,
		networkID: input.Of[int64](0), selectors: selectorsAmong(targets.Without(leaving)),
	}
	if len(live.PrivateNet) > 0 {
		f.networkID.Value = live.PrivateNet[0].Network.ID
	}
	return f
}

func (f *plannedLoadBalancer) follow(planned plan.Plan) {
	subnet, _ := planned.Spec.Subnet()
	f.name, f.kind, f.targets = planned.Spec.Name.Value, planned.Capacity.Type, planned.Capacity.Need.Targets
	f.networkID = input.Of(subnet.NetworkID, planned.Spec.SubnetID.Mark)
	f.selectors = append(f.selectors, without(selectorsAmong(planned.Declared.Value), f.selectors)...)
	services := planned.Declared.Value.Where(spec.Part.IsService)
	f.ports = input.Of(slice.Map(services, spec.Part.Port), planned.Declared.Mark)
}

func (f *plannedLoadBalancer) lacks(n *Node) bool {
	return f.live == nil || !hasTarget(f.live, n.Stored.ID)
}

func selectorsAmong(parts spec.Parts) []string {
	isSelector := func(part spec.Part) bool { return part.Target().Kind == spec.SelectorTarget && part.Key != "" }
	return slice.Map(parts.Where(isSelector), func(part spec.Part) string { return part.Key })
}

// loadBalancerFit checks the group against its load balancers.
func (c check) loadBalancerFit() {
	all := c.plannedLoadBalancers()
	for _, f := range all {
		c.room(f)
		c.selectors(f)
		for _, n := range c.Nodes {
			leavesSubnet := !n.SubnetID.Set && len(n.stored.Networks) > 0
			if n.needsServer() || n.change.Disturbs() || leavesSubnet || f.lacks(n) {
				c.reach(f, n)
			}
		}
	}
	c.ports(all)
	for _, lb := range c.loadBalancers {
		if lb.membership == lingering && input.Flatten(c.Args.LoadBalancerIDs).Known() {
			c.Note(lb.at, "load balancer %d is no longer listed, and keeps the nodes until it is deleted. "+
				"If you keep it, add it to this group's dependsOn, and the nodes leave it.", lb.live.ID)
		}
	}
}

func (c check) room(f plannedLoadBalancer) {
	newcomers := 0
	for _, n := range c.Nodes {
		if !n.rests() && f.lacks(n) {
			newcomers = c.Shared.Nodes.CountNewcomer(f.name, c.URNs[0]+resource.URN(n.Suffix()))
		}
	}
	if f.kind == nil || newcomers == 0 || f.targets+newcomers <= f.kind.MaxTargets {
		return
	}
	remedy := "Give it a larger type."
	if len(c.removed) > 0 {
		remedy = "New nodes join before old ones leave. " +
			"Give it a larger type, or remove the old nodes in an earlier run."
	}
	c.Refuse(c.Args.Nodes.Meta, "load balancer %q would have %d targets, and its type %s allows %d. "+remedy,
		f.name, f.targets+newcomers, f.kind.Name, f.kind.MaxTargets)
}

func (c check) reach(f plannedLoadBalancer, n *Node) {
	subnet, _ := n.Subnet()
	switch network := f.networkID.Value; {
	case f.networkID.Unknown || n.SubnetID.Unknown || network != 0 && subnet.NetworkID == network:
	case !n.SubnetID.Set && n.staysAttachedByOthers(network):
	case network != 0 && n.SubnetID.Set:
		c.Refuse(n.SubnetID.Meta, "%s is in network %d, and load balancer %q is in network %d, so it cannot reach "+
			"the nodes. Use a subnet of network %[4]d.", subnet, subnet.NetworkID, f.name, network)
	case network != 0:
		c.Warn(n.SubnetID.Meta, "is not set, so load balancer %q reaches the nodes at their public addresses. "+
			"Set it to a subnet of network %d to keep that traffic private.", f.name, network)
	case spec.Is(n.PublicIPv4, false):
		c.Refuse(n.PublicIPv4.Meta, "is false, and load balancer %q is in no network, so it cannot reach the nodes. "+
			"Give it the nodes' subnetId.", f.name)
	}
}

// selectors warns of nodes that a label selector reaches too, since those keep their traffic when they are drained.
func (c check) selectors(f plannedLoadBalancer) {
	for _, selector := range f.selectors {
		reached := slices.DeleteFunc(slices.Clone(c.Nodes), func(n *Node) bool {
			labels := map[string]string{}
			for key, value := range n.ServerLabels().Value {
				labels[key] = value.Value
			}
			return n.Labels.Unknown || !spec.Selects(selector, labels)
		})
		if len(reached) > 0 {
			c.RefuseIf(slices.ContainsFunc(reached, (*Node).rests), c.Args.Labels.Meta,
				"the selector %q of load balancer %q reaches these nodes too, so they cannot be drained: %s. "+
					"Set defaultTargets to false on the load balancer, or change the labels.",
				selector, f.name, input.Enumerate(reached))
		}
	}
}

func (c check) ports(all []plannedLoadBalancer) {
	var served []int
	for _, f := range all {
		if f.ports.Unknown {
			return
		}
		served = append(served, without(f.ports.Value, served)...)
	}
	for _, port := range c.Args.Ports.Value {
		if port.Known() && len(all) >= len(c.Args.LoadBalancerIDs.Value) && !slices.Contains(served, port.Value) {
			c.Refuse(port.Meta, "none of the load balancers serves port %d. Use one that they serve (%s), "+
				"or add a service.", port.Value, input.EnumerateOrNone(slice.Map(served, strconv.Itoa)))
		}
	}
}
