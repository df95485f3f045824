package group

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"golang.org/x/sync/errgroup"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// This file has the steps of one node, in the order in which the engine comes to them.

// MayBeReplaced lets the node go, unless its successor cannot be ordered or the others cannot spare it.
func (n *Node) MayBeReplaced(ctx context.Context) error {
	n.replaced = true
	return n.mayBeDisturbed(ctx)
}

// BeforeUpdate drains the node if the change that the engine is about to make in place may disturb it.
func (n *Node) BeforeUpdate(ctx context.Context, oldInputs, oldOutputs, newInputs property.Map) error {
	if n.isGone {
		return n.goneError()
	}
	// The prediction may rest on the state as it was before this run's refresh.
	inPlace := predict(n.NodeGroupNode, ServerOf(oldOutputs), n.Generation.Value, n.roll.ignored).InPlace
	n.roll.deciding.Lock()
	n.change.InPlace = inPlace
	n.roll.deciding.Unlock()
	if len(inPlace) == 0 && !mayDisturb(oldInputs, oldOutputs, newInputs) {
		return nil
	}
	if err := n.mayBeDisturbed(ctx); err != nil {
		return err
	}
	if err := n.Drain(ctx); err != nil || n.roll.Preview {
		return err
	}
	// For a resize, hcloud cuts the power. A shutdown lets the kubelet stop its pods, and etcd hand its leadership on.
	if slices.Contains(inPlace, "serverType") && !n.isOff() {
		return n.roll.Project.ShutDownServer(ctx, spec.ID(n.Stored.ID))
	}
	return nil
}

func (n *Node) mayBeDisturbed(ctx context.Context) error {
	r := n.roll
	n.disturbed = true
	if n.letGo || r.Preview && (r.Project == nil || len(n.change.Unknown) > 0) {
		return nil
	}
	if !r.Preview {
		r.Project.ClearServerTypesCache() // A type can sell out during a long roll.
	}
	c := check{r, &input.Report{Redactor: r.Shared.Secrets}}
	// A preview judges the limits for all nodes together, in [Roll.Review].
	if err := cmp.Or(c.availability(ctx, n), c.Err()); err != nil || r.Preview {
		return err
	}
	return n.mayLeave(ctx, run.Replacement)
}

// mayLeave asks the group's rules, and then those that count the NodeTargets and the other groups of this run.
func (n *Node) mayLeave(ctx context.Context, reason run.Reason) error {
	r := n.roll
	r.deciding.Lock()
	defer r.deciding.Unlock()
	lbs, err := r.current(ctx)
	if err != nil {
		return err
	}
	if objection := r.view(lbs).ObjectionTo(n.id()); objection != nil {
		return r.refusal(objection, lbs)
	}
	for _, lb := range r.joined() {
		permit, err := r.on(lb, n.id()).MayLeave(ctx, reason, lb.place(n.serverID.Value))
		if err != nil {
			return err
		}
		n.permits = append(n.permits, permit...)
	}
	n.letGo = true
	return nil
}

// IsLetGo reports whether this run has let the node go, and has not put it back yet.
func (n *Node) IsLetGo() bool { return n.letGo }

// Drain takes a node that has been let go off its load balancers, once.
func (n *Node) Drain(ctx context.Context) error {
	// The engine is about to delete the server, which would fail. MayBeReplaced cannot refuse for that, since the
	// engine also asks there about a server that an earlier run has deleted itself.
	if n.isGone && n.replaced {
		return n.goneError()
	}
	if n.roll.Preview || n.drained || !n.mayHaveRequests() {
		return nil
	}
	n.show("draining it")
	leaving := n.roll.Deletion().node(n.roll.Shared, n.roll.Project, n.id())
	leaving.Title = n.title()
	if err := leaving.Drain(ctx, n.permits...); err != nil {
		return err
	}
	n.drained = true
	n.show("waiting for Hetzner to change its server")
	return nil
}

// mayHaveRequests also goes by the targets that the state lists, since a killed run may have just removed one.
func (n *Node) mayHaveRequests() bool {
	return !n.isGone && n.Stored.ID != "" && (n.isAnyTarget() || len(n.place.Places) > 0)
}

// BeforeCreate deletes a server that a stopped run has made for this node without recording it, since it has the name.
func (n *Node) BeforeCreate(ctx context.Context) error {
	orphan := n.orphan()
	if orphan == nil || n.roll.Preview {
		return nil
	}
	return n.roll.Project.DeleteServer(ctx, n.roll.Owner.Value, orphan.ID)
}

// NeedsSettling reports whether the node is not where the program wants it, or has yet to prove its health.
func (n *Node) NeedsSettling() bool { return n.disturbed || n.wasUnsettled() }

func (n *Node) wasUnsettled() bool {
	if n.rests() {
		return n.isAnyTarget()
	}
	return n.lacksTarget() || n.isUnproven()
}

// IsSettled reports whether [Node.Settle] has succeeded.
func (n *Node) IsSettled() bool { return n.settled }

// Settle puts the node's server behind the load balancers and waits for it, or drains it for a rest. unproven is true
// if it has failed, and the next run must wait for the node.
func (n *Node) Settle(ctx context.Context) (unproven bool, err error) {
	if n.rests() {
		err = n.rest(ctx)
	} else {
		err = n.putBack(ctx)
	}
	if err != nil {
		return !n.rests() && slices.ContainsFunc(n.roll.joined(), n.isAwaitedOn), err
	}
	n.roll.deciding.Lock()
	defer n.roll.deciding.Unlock()
	// If nobody has waited for the node, it may still be booting, whatever Hetzner reports.
	n.settled, n.letGo = true, n.letGo && (n.rests() || spec.Duration(n.roll.Args.Timeout) == 0)
	return false, nil
}

func (n *Node) rest(ctx context.Context) error {
	if n.disturbed || !n.mayHaveRequests() {
		return nil
	}
	if err := n.mayLeave(ctx, run.Rest); err != nil {
		return err
	}
	return n.Drain(ctx)
}

func (n *Node) putBack(ctx context.Context) error {
	r, isSameServer := n.roll, n.serverID.Value == n.Stored.ID
	if isSameServer && n.isGone {
		return n.goneError()
	}
	// A run that was stopped in a resize, or between a shutdown and a deletion, has left the server drained and off.
	if isSameServer && !n.isAnyTarget() && n.isOff() {
		if err := r.Project.StartServer(ctx, n.live.ID); err != nil {
			return err
		}
	}
	if n.disturbed {
		n.show("waiting until it is healthy")
	}
	var running errgroup.Group
	for _, lb := range r.joined() {
		running.Go(func() error { return n.putBackOn(ctx, lb) })
	}
	return running.Wait()
}

func (n *Node) goneError() error {
	return fmt.Errorf("the server of node %q no longer exists: run `pulumi up --refresh` to make it again", n)
}

func (n *Node) putBackOn(ctx context.Context, lb *loadBalancer) error {
	joining := n.roll.on(lb, n.id())
	if !n.isAwaitedOn(lb) {
		if n.isTargetOf(lb) && !n.disturbed {
			return nil
		}
		joining.Timeout = input.Of("0s")
	}
	live, err := n.roll.Project.Current(ctx, lb.live.ID)
	if err != nil {
		return err
	}
	target := serverTarget(n.serverID.Value)
	if len(live.PrivateNet) > 0 {
		network := live.PrivateNet[0].Network.ID
		target.Private = n.server.isIn(network) || n.staysAttachedByOthers(network)
	}
	return n.explainWait(lb, joining.PutBack(ctx, live, target))
}

// staysAttachedByOthers reports whether something else, such as a ServerNetwork, keeps the node's server in a network.
func (n *Node) staysAttachedByOthers(networkID int64) bool {
	isAttached := n.live != nil && n.live.PrivateNetFor(&hcloud.Network{ID: networkID}) != nil
	return isAttached && !n.replaced && !n.stored.isIn(networkID)
}

// isAwaitedOn reports whether the run waits for the node behind lb.
func (n *Node) isAwaitedOn(lb *loadBalancer) bool {
	all := n.roll.joined()
	if n.disturbed && !n.isNew() || n.isUnproven() {
		// If nothing serves, the check may be wrong. The wait then stops the roll before it costs another disk.
		return lb.wait.serves || !slices.ContainsFunc(all, func(lb *loadBalancer) bool { return lb.wait.serves })
	}
	isMove := slices.ContainsFunc(all, func(lb *loadBalancer) bool { return lb.membership == dropped })
	isJoining := !n.isTargetOf(lb) || !n.hasPlace && !n.TakenOver
	return isJoining && (lb.wait.serves || isMove)
}

// show says on the group's row which node the roll is on.
func (n *Node) show(doing string) { n.roll.Progress(n.title() + ": " + doing) }

// title names the node with its turn in the roll. One whose change was not predicted has no number.
func (n *Node) title() string {
	name, displayOrder := n.roll.Shared.Secrets.Redact(n.id()), n.roll.displayOrder
	if i := slices.Index(displayOrder, n); i >= 0 {
		return fmt.Sprintf("node %d of %d (%s)", i+1, len(displayOrder), name)
	}
	return "node " + name
}
