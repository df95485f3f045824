package plan

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/address"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// Routing is how a run changes the network path between the live load balancer and its targets. Hetzner can change
// neither a private address nor a target's route (public or private) in place, so such a change removes targets for a
// while.
type Routing struct {
	// Attaches is true if the load balancer gets a private address that it does not have.
	Attaches bool
	// Detaches is true if it loses the one that it has, and with that every private target.
	Detaches bool
	// LeavesNetwork is true if it ends up in another network, or in none.
	LeavesNetwork bool
	// Rerouted are the targets that switch between the public and the private route. Each has its new route.
	Rerouted []spec.Target
	// GoesPrivate is true if its public interface is turned off.
	GoesPrivate bool
	// Unknown is true in a preview that does not know the subnet or the pin. Any of the above may then happen.
	Unknown bool
}

func (p *Plan) routing(state stack.State, component stack.Component) Routing {
	s, lb := p.Spec, p.Own.LoadBalancer
	routing := Routing{Unknown: s.SubnetID.Unknown || s.PrivateIP.Unknown}
	if lb == nil {
		return routing
	}
	routing.GoesPrivate = lb.PublicNet.Enabled && s.PrivateOnly()
	if s.SubnetID.Unknown {
		return routing
	}

	subnet, _ := s.Subnet()
	attached := len(lb.PrivateNet) > 0
	routing.LeavesNetwork = attached && lb.PrivateNetFor(&hcloud.Network{ID: subnet.NetworkID}) == nil
	routing.Rerouted = p.rerouted(lb)

	current := cloud.AddressIn(lb, subnet)
	stored := state.Child(component, "PrivateAddress", "-address").IP.Value
	preferred := address.Preferred(s.PrivateIP.Value, stored, subnet.Range)
	stays := current.IsValid() && (s.PrivateIP.Unknown || !preferred.IsValid() || preferred == current)
	routing.Attaches, routing.Detaches = s.SubnetID.Set && !stays, attached && !stays
	return routing
}

func (p *Plan) rerouted(lb *hcloud.LoadBalancer) (targets []spec.Target) {
	s, declared := p.Spec, p.Spec.KnownTargets()
	for _, live := range spec.TargetsOf(lb) {
		wanted := live
		switch i := slices.IndexFunc(declared, live.Same); {
		case i >= 0 && s.PrivateTargets.Unknown:
		case i >= 0:
			wanted = declared[i]
		case s.PublicInterface.Known():
			wanted = live.Rerouted(s.SubnetID.Set, s.PublicInterface.Value)
		}
		if wanted != live {
			targets = append(targets, wanted)
		}
	}
	return targets
}

// DropsTargets reports whether the load balancer is known to be without some of its targets for a while.
func (p *Plan) DropsTargets() bool {
	removesTargetsFirst := slices.ContainsFunc(p.Capacity.RemovedFirst, spec.Part.IsTarget)
	return p.Routing.Detaches || len(p.Routing.Rerouted) > 0 || removesTargetsFirst
}
