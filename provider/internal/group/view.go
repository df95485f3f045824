package group

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// loadBalancersByID has the load balancers' targets at one moment, by ID.
type loadBalancersByID map[int64]*hcloud.LoadBalancer

// surveyed returns the load balancers as the run found them.
func (r *Roll) surveyed() loadBalancersByID {
	lbs := loadBalancersByID{}
	for _, lb := range r.loadBalancers {
		lbs[lb.live.ID] = lb.live
	}
	return lbs
}

// current asks Hetzner about the load balancers that the group serves.
func (r *Roll) current(ctx context.Context) (loadBalancersByID, error) {
	lbs := loadBalancersByID{}
	for _, lb := range r.loadBalancers {
		if len(lb.served) == 0 {
			continue
		}
		live, err := r.Project.Current(ctx, lb.live.ID)
		if err != nil {
			return nil, err
		}
		lbs[live.ID] = live
	}
	return lbs, nil
}

// view describes the group to the rules. Once the roll has begun, the caller must hold r.deciding.
func (r *Roll) view(lbs loadBalancersByID) View {
	v := View{
		MaxUnavailable: max(1, r.Args.MaxUnavailable.Value), AllowDowntime: r.Args.AllowDowntime.Value,
		Waits: spec.Duration(r.Args.Timeout) > 0,
	}
	// names has the group's servers by ID. One that has been let go has no name, since it no longer counts.
	names := map[string]string{}
	for _, n := range r.Nodes {
		v.Nodes = append(v.Nodes, NodeView{
			Name: n.id(), New: n.isNew() && !n.settled, Rests: n.rests(), Unproven: n.isUnproven() && !n.settled,
			Changes: n.change.Disturbs() || n.isMissing(), Returns: n.wasUnsettled(),
			Stopped: n.isMissing() || n.isOff(),
		})
		names[n.serverID.Value] = n.id()
		if n.letGo {
			names[n.serverID.Value] = ""
		}
	}
	for _, l := range r.removedAndDrained() {
		v.Nodes, names[l.serverID] = append(v.Nodes, NodeView{Name: l.name, Removed: true}), l.name
	}
	for _, lb := range r.loadBalancers {
		v.MayServeAPI = v.MayServeAPI || len(common(node.APIPorts(lb.live), lb.wait.ports)) > 0
		for _, number := range lb.served {
			v.Ports = append(v.Ports, r.port(lb, lbs[lb.live.ID], number, names))
		}
	}
	return v
}

func (r *Roll) port(lb *loadBalancer, live *hcloud.LoadBalancer, number int, names map[string]string) Port {
	api := node.APIPorts(live)
	port := Port{
		LoadBalancerID: live.ID, Number: number, API: slices.Contains(api, number),
		Dropped: lb.membership == dropped && !r.Shared.MayStopServing(live.ID),
	}
	// Where workers share the load balancer, an unhealthy stranger is more likely one of those than a control plane.
	hasOnlyControlPlanes := len(without(r.portsOf(live), slices.Concat(api, lb.served))) == 0
	for _, target := range node.WithPreviewed(r.Shared, live, r.healthOf(live)) {
		name, isOwn := names[target.Server.Value]
		switch isHealthy := slices.Contains(target.HealthyOn, number); {
		case isOwn && isHealthy && name != "":
			port.Healthy = append(port.Healthy, name)
		case isOwn:
		case isHealthy:
			port.OthersHealthy++
		case !target.Healthy() && hasOnlyControlPlanes:
			port.OthersDown++
		}
	}
	return port
}

// removedAndDrained returns the removed nodes that the run drains. A retained server stays where it is, and so does one
// that another group or a NodeTarget has taken over.
func (r *Roll) removedAndDrained() []removedNode {
	return slices.DeleteFunc(slices.Clone(r.removed), func(l removedNode) bool {
		return r.storedOption == retainOption || slices.ContainsFunc(r.loadBalancers, func(lb *loadBalancer) bool {
			return r.Shared.Nodes.Declared.Has(lb.place(l.serverID))
		})
	})
}
