package group

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Registrar registers a node's two resources. Each call returns when the engine has dealt with its resource.
type Registrar interface {
	AddServer(*Node) (id input.Field[string], outputs Server, err error)
	AddPlace(*Node) error
}

// Run takes the nodes through the engine, stage by stage. It stops at the first failure.
func (r *Roll) Run(ctx context.Context, engine Registrar) error {
	defer r.Progress("")
	for _, stage := range r.schedule {
		if err := r.runStage(ctx, stage, engine); err != nil {
			return err
		}
	}
	return nil
}

// runStage gives each node a slot before the engine sees its server. A node that the engine disturbs keeps the slot
// until it is healthy again, and any other gives it up at once. A node that fails keeps its slot, so no other
// starts.
func (r *Roll) runStage(ctx context.Context, stage Stage, engine Registrar) error {
	running, stageCtx := errgroup.WithContext(ctx)
	slots := semaphore.NewWeighted(int64(stage.Width))
	for _, id := range stage.Nodes {
		if slots.Acquire(stageCtx, 1) != nil {
			break
		}
		n, release := r.node(id), sync.OnceFunc(func() { slots.Release(1) })
		running.Go(func() error {
			if err := n.addServer(ctx, engine); err != nil {
				return err
			}
			if !n.disturbed {
				release()
			}
			if err := engine.AddPlace(n); err != nil {
				return err
			}
			release()
			return nil
		})
	}
	return cmp.Or(running.Wait(), ctx.Err())
}

func (n *Node) addServer(ctx context.Context, engine Registrar) error {
	// The engine announces a replacement only to a place that it holds, and a killed run may have left none.
	if n.change.Replaces() && n.place.ServerID != n.Stored.ID && !n.isGone {
		if err := n.MayBeReplaced(ctx); err != nil {
			return err
		}
		if err := n.Drain(ctx); err != nil {
			return err
		}
	}
	id, outputs, err := engine.AddServer(n)
	if err != nil {
		return err
	}
	n.roll.deciding.Lock()
	defer n.roll.deciding.Unlock()
	n.serverID, n.server = id, outputs
	if isRemade := !n.isNew() && !spec.Is(id, n.Stored.ID); isRemade {
		n.disturbed, n.replaced = true, true
	}
	n.roll.claimPlaces(id)
	return nil
}

// Outputs returns the group's outputs, once every node has its server.
func (r *Roll) Outputs() spec.GroupOutputs {
	byName := func(valueOf func(*Node) input.Field[string]) input.Field[map[string]input.Field[string]] {
		all := input.Of(map[string]input.Field[string]{}, input.Mark{Unknown: !r.Args.NamesAreKnown()})
		for _, n := range r.Nodes {
			value := valueOf(n)
			mayStillCome := input.Mark{Unknown: n.serverID.Unknown && value.Value == ""}
			all.Value[n.Name.Value] = input.Of(value.Value, value.Mark, mayStillCome)
			all.Secret = all.Secret || n.Name.Secret
		}
		return all
	}
	return spec.GroupOutputs{
		ServerIDs:  byName(func(n *Node) input.Field[string] { return n.serverID }),
		IPv4s:      byName(func(n *Node) input.Field[string] { return n.server.IPv4 }),
		IPv6s:      byName(func(n *Node) input.Field[string] { return n.server.IPv6 }),
		PrivateIPs: byName(func(n *Node) input.Field[string] { return n.server.PrivateIP() }),
	}
}

// claimPlaces tells the deletions at the end of the run that the group wants a server behind its load balancers. It
// returns false if a NodeTarget or another group has said so first.
func (r *Roll) claimPlaces(serverID input.Field[string]) bool {
	isFirst := true
	for _, lb := range r.loadBalancers {
		if lb.membership == declared && serverID.Known() {
			isFirst = r.Shared.Nodes.Declared.Claim(lb.place(serverID.Value), r.URNs[0]) && isFirst
		}
	}
	return isFirst
}

// Node returns the declared node with this key, or nil.
func (r *Roll) Node(key string) run.RollingNode {
	if n := r.node(key); n != nil {
		return n
	}
	return nil
}

// HasLeavers reports whether the run takes a node out of the group, or the group off a load balancer.
func (r *Roll) HasLeavers() bool {
	isDropped := func(lb *loadBalancer) bool { return lb.membership == dropped }
	return len(r.removedAndDrained()) > 0 || slices.ContainsFunc(r.loadBalancers, isDropped)
}

// IsFinished reports whether the engine has come to the group's last step.
func (r *Roll) IsFinished() bool { return r.finished.Load() }

// DrainLeavers takes the removed nodes off every load balancer, and the others off those that are dropped.
func (r *Roll) DrainLeavers(ctx context.Context) error {
	r.finished.Store(true)
	if !r.HasLeavers() {
		return nil
	}
	r.deciding.Lock()
	defer r.deciding.Unlock()
	lbs, err := r.current(ctx)
	if err != nil {
		return err
	}
	if objection := r.view(lbs).ObjectionToLeavers(); objection != nil {
		return r.refusal(objection, lbs)
	}
	var permits []node.Permit
	for _, lb := range r.loadBalancers {
		more, err := r.mayLeaveForGood(ctx, lb)
		if err != nil {
			return err
		}
		permits = append(permits, more...)
	}
	return r.Deletion().drain(ctx, r.Shared, r.Project, permits)
}

func (r *Roll) mayLeaveForGood(ctx context.Context, lb *loadBalancer) (permits []node.Permit, err error) {
	reasons := map[string]run.Reason{}
	for _, l := range r.removedAndDrained() {
		reasons[l.serverID] = run.Removal
	}
	for _, n := range r.Nodes {
		if _, isWanted := r.Shared.Declarer(lb.place(n.serverID.Value)); lb.membership == dropped && !isWanted {
			reasons[n.serverID.Value] = run.Move
		}
	}
	for _, serverID := range slices.Sorted(maps.Keys(reasons)) {
		permit, err := r.on(lb, serverID).MayLeaveForGood(ctx, reasons[serverID], lb.place(serverID))
		if err != nil {
			return nil, err
		}
		permits = append(permits, permit...)
	}
	return permits, nil
}

// on returns the means by which one node joins and leaves one load balancer. name tells it from the group's others.
func (r *Roll) on(lb *loadBalancer, name string) node.Node {
	n := r.Deletion().node(r.Shared, r.Project, fmt.Sprint(name, "/", lb.live.ID))
	n.Ports, n.OnAnyPort, n.Timeout = lb.wait.ports, lb.wait.onAnyPort, r.Args.Timeout
	return n
}
