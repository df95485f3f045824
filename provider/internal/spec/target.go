package spec

import (
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// A TargetKind says how a target names its servers.
type TargetKind = hcloud.LoadBalancerTargetType

// The kinds of target.
const (
	SelectorTarget = hcloud.LoadBalancerTargetTypeLabelSelector
	ServerTarget   = hcloud.LoadBalancerTargetTypeServer
	IPTarget       = hcloud.LoadBalancerTargetTypeIP
)

// A Target is one entry in a load balancer's list of targets.
type Target struct {
	Kind TargetKind `pulumi:"kind"`
	// Value is the selector, server ID or address, spelled exactly as in the Hetzner API.
	Value string `pulumi:"value"`
	// Private is true if servers are reached over the private network. It is always false for an IP target.
	Private bool `pulumi:"private"`
}

// TargetOf converts an existing target.
func TargetOf(live hcloud.LoadBalancerTarget) Target {
	switch live.Type {
	case SelectorTarget:
		return Target{live.Type, live.LabelSelector.Selector, live.UsePrivateIP}
	case ServerTarget:
		return Target{live.Type, FormatID(live.Server.Server.ID), live.UsePrivateIP}
	default:
		return Target{Kind: live.Type, Value: live.IP.IP}
	}
}

// TargetsOf converts the targets of an existing load balancer.
func TargetsOf(lb *hcloud.LoadBalancer) []Target { return slice.Map(lb.Targets, TargetOf) }

// Same reports whether t and other differ at most in their route. Hetzner allows only one of them on a load balancer.
func (t Target) Same(other Target) bool { return t.Kind == other.Kind && t.Value == other.Value }

// In reports whether targets has one that is the same as t.
func (t Target) In(targets []Target) bool { return slices.ContainsFunc(targets, t.Same) }

// Rerouted returns an undeclared target with a route that the load balancer can use. The route changes only if it must:
// to public if the load balancer is not in a network, and to private if it has no public interface.
func (t Target) Rerouted(inNetwork, public bool) Target {
	t.Private = t.Kind != IPTarget && inNetwork && (t.Private || !public)
	return t
}

// NeedsPublicInterface reports whether t is a public address, which has no private route.
func (t Target) NeedsPublicInterface() bool { return t.Kind == IPTarget && !IsPrivate(t.Value) }

// Canonical returns Value in the canonical form that validated inputs have, so that the two can be compared.
func (t Target) Canonical() string {
	if t.Kind == SelectorTarget {
		if cleaned, err := CleanSelector(t.Value); err == nil {
			return cleaned
		}
	}
	return t.Value
}

func (t Target) String() string {
	switch t.Kind {
	case SelectorTarget:
		return fmt.Sprintf("selector %q", t.Value)
	case ServerTarget:
		return "server " + t.Value
	default:
		return "address " + t.Value
	}
}

// KnownTargets returns the declared targets that are known.
func (s *Spec) KnownTargets() []Target {
	var targets []Target
	for _, target := range s.Targets {
		if target.Known() {
			targets = append(targets, target.Value)
		}
	}
	return targets
}

// ClusterSelector matches all of the cluster's servers.
func (s *Spec) ClusterSelector() string { return "cluster=" + s.ClusterName.Value }

// MayMatchNothing reports whether selector is the default worker selector of the role combined. That one may match no
// server, since a small cluster has no workers.
func (s *Spec) MayMatchNothing(selector Target) bool {
	isWorkerSelector := selector.Canonical() == s.ClusterSelector()+",role=worker"
	return s.Role.Value == Combined && !s.LabelSelectors.Set && isWorkerSelector
}

// privateRoute returns whether servers are reached over the private network. adoptedPublic is true if they were reached
// over their public addresses when the load balancer was adopted.
func (s *Spec) privateRoute(adoptedPublic bool) input.Field[bool] {
	staysPublic := adoptedPublic && s.adopted.SubnetID.Set && !s.PrivateOnly()
	return s.PrivateTargets.Or(s.SubnetID.Set && !staysPublic)
}

// ControllerRoute returns whether the Service annotations tell the cloud controller to reach servers over the private
// network.
func (s *Spec) ControllerRoute() input.Field[bool] {
	return s.privateRoute(s.adopted.reachedPublicly())
}

func (s *Spec) targets() []input.Field[Target] {
	if Is(s.CloudControllerManaged, true) {
		return nil
	}
	var targets []input.Field[Target]
	add := func(kind TargetKind, items []input.Field[string]) {
		for _, item := range items {
			target := input.Field[Target]{Value: s.target(kind, item.Value), Meta: item.Meta}
			repeats := func(other input.Field[Target]) bool { return other.Known() && other.Value.Same(target.Value) }
			if target.Unknown || !slices.ContainsFunc(targets, repeats) {
				targets = append(targets, target)
			}
		}
	}
	add(SelectorTarget, s.LabelSelectors.Value)
	add(SelectorTarget, s.roleSelectors())
	add(ServerTarget, s.ServerIDs.Value)
	add(IPTarget, s.TargetIPs.Value)
	return targets
}

// target returns the declared target with this kind and value. If it was adopted, it keeps its spelling and by default
// its route, since Hetzner can change those only by removing the target and adding it again.
func (s *Spec) target(kind TargetKind, value string) Target {
	adoptedPublic := false
	for _, was := range s.adopted.Targets {
		if was.Kind == kind && was.Canonical() == value {
			value, adoptedPublic = was.Value, !was.Private
			break
		}
	}
	return Target{kind, value, kind != IPTarget && s.privateRoute(adoptedPublic).Value}
}

func (s *Spec) roleSelectors() []input.Field[string] {
	var selectors []input.Field[string]
	add := func(at input.Meta, role string) {
		selector := input.Of(s.ClusterSelector()+",role="+role,
			s.ClusterName.Mark, s.Role.Mark, s.DefaultTargets.Mark, at.Mark)
		selector.Path = at.Path
		selectors = append(selectors, selector)
	}
	switch {
	case s.LabelSelectors.Set || s.ServerIDs.Set || s.TargetIPs.Set || Is(s.DefaultTargets, false):
	case s.Role.Value == Ingress:
		add(s.LabelSelectors.Meta, "worker")
	case s.Role.Value == Combined:
		add(s.LabelSelectors.Meta, "control-plane")
		add(s.LabelSelectors.Meta, "worker")
	default:
		add(s.LabelSelectors.Meta, "control-plane")
	}
	if !Is(s.IncludeControlPlanes, false) {
		add(s.IncludeControlPlanes.Meta, "control-plane")
	}
	return selectors
}
