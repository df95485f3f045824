package group

import (
	"context"
	"errors"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// mustRejoin reports whether the group is about to lose a server without knowing which of its nodes are sound. That is
// so if none is healthy only because a load balancer is new, or has new ports, or has lost its targets.
func (r *Roll) mustRejoin() bool {
	losesServer := len(r.removed) > 0 || slices.ContainsFunc(r.Nodes, func(n *Node) bool { return n.change.Disturbs() })
	if r.Preview || !losesServer || len(r.start.Ports) > 0 {
		return false
	}
	return slices.ContainsFunc(r.joined(), func(lb *loadBalancer) bool {
		announced, inProgram := r.Shared.Announcements.Get(lb.live.ID)
		newPorts := announced.Declared.Value.Where(spec.Part.IsService).Without(announced.Existing)
		isChanged := inProgram && (announced.Reshapes() || len(newPorts) > 0 || len(announced.Replacing) > 0)
		return isChanged || !r.isBehind(lb.live)
	})
}

// rejoin puts the running servers behind the load balancers as they are, and gives them time to turn healthy. The
// traffic then returns before the roll begins, and the rules have health to go by.
func (r *Roll) rejoin(ctx context.Context) error {
	r.Progress("waiting for the nodes to be healthy before any is changed")
	defer r.Progress("")
	for _, lb := range r.joined() {
		servers := r.runningServers(lb)
		err := r.Project.Edit(ctx, cloud.AnyOwner, lb.live.ID, func(e *cloud.Editor) error {
			for _, server := range servers {
				if !server.In(spec.TargetsOf(e.LoadBalancer)) {
					if err := e.StartTarget(ctx, server); err != nil {
						return err
					}
				}
			}
			return e.AwaitTargets(ctx)
		})
		if err == nil && len(servers) > 0 && spec.Duration(r.Args.Timeout) > 0 {
			err = health.Condition{
				Ports: lb.wait.ports, OnAnyPort: lb.wait.onAnyPort, MinTargets: 1, Timeout: r.Args.Timeout,
				Servers: servers,
			}.Await(ctx, r.Shared.Watch(r.Project, lb.live.ID))
		}
		// A node that stays unhealthy is for the rules to judge.
		if _, timedOut := errors.AsType[health.TimeoutError](err); err != nil && !timedOut {
			return err
		}
	}
	return nil
}

// runningServers returns the group's servers that are in service and running, as targets of lb. It leaves out a server
// that lb could not reach, and one that was unhealthy beside healthy ones before this run.
func (r *Roll) runningServers(lb *loadBalancer) (targets []spec.Target) {
	var before []health.TargetHealth
	if announced, _ := r.Shared.Announcements.Get(lb.live.ID); len(announced.Serving) > 0 {
		before = health.OfTargets(announced.Own.LoadBalancer, nil)
	}
	for _, place := range r.places {
		server, target := r.server(place.ServerID), serverTarget(place.ServerID)
		wasDead := slices.ContainsFunc(before, func(t health.TargetHealth) bool {
			return t.Server.Same(target) && !t.Healthy()
		})
		if server == nil || server.Status != hcloud.ServerStatusRunning || len(place.Places) == 0 || wasDead {
			continue
		}
		target.Private = len(lb.live.PrivateNet) > 0 && server.PrivateNetFor(lb.live.PrivateNet[0].Network) != nil
		if target.Private || !server.PublicNet.IPv4.IsUnspecified() {
			targets = append(targets, target)
		}
	}
	return targets
}
