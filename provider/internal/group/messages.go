package group

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
)

// Review is for the end of a preview, when the engine has said what it would change. It judges the changes that the
// group could not predict, and then says what rolls.
func (r *Roll) Review(report *input.Report) {
	v := r.start
	v.Nodes = slice.Map(v.Nodes, func(view NodeView) NodeView {
		if n := r.node(view.Name); n != nil && len(n.change.Unknown) == 0 {
			view.Changes = view.Changes || n.disturbed
		}
		return view
	})
	if _, objection := v.Schedule(); objection != nil && r.isKnown() {
		check{r, report}.refuse(objection, r.surveyed())
	}
	r.assumeHealthy()
	r.describe(report, r.inOrder(func(n *Node) bool { return n.disturbed }), func(n *Node) bool { return n.replaced })
}

// assumeHealthy lets the rest of a preview count on the nodes that the update would have waited for by now.
func (r *Roll) assumeHealthy() {
	for _, n := range r.Nodes {
		for _, lb := range r.joined() {
			if n.NeedsSettling() && !n.rests() && n.isAwaitedOn(lb) && !lb.wait.onAnyPort {
				previewed := run.PreviewedNode{Place: lb.place(n.Stored.ID), Ports: lb.wait.ports}
				r.Shared.Nodes.Previewed.Put(r.on(lb, n.id()).URN, previewed)
			}
		}
	}
}

// Announce says what an update is about to roll.
func (r *Roll) Announce(report *input.Report) {
	r.describe(report, r.displayOrder, (*Node).needsServer)
}

func (r *Roll) describe(report *input.Report, rolling []*Node, isReplaced func(*Node) bool) {
	if len(rolling) > 0 {
		width := 1
		for _, stage := range r.schedule {
			width = max(width, min(stage.Width, len(common(stage.Nodes, slice.Map(rolling, (*Node).id)))))
		}
		steps := slice.Map(rolling, func(n *Node) string {
			if isReplaced(n) {
				return n.id() + " (replaced)"
			}
			return n.id() + " (changed in place)"
		})
		summary := fmt.Sprintf("rolls %d of %d nodes, %d at a time", len(rolling), len(r.Nodes), width)
		report.Note(input.Meta{}, summary+": %s.", input.Enumerate(steps))
	}
	if resting := r.inOrder(func(n *Node) bool { return n.rests() && n.isAnyTarget() }); len(resting) > 0 {
		report.Note(input.Meta{}, "drains these nodes and keeps them out of service: %s.", input.Enumerate(resting))
	}
	if names := slice.Map(r.removedAndDrained(), func(l removedNode) string { return l.name }); len(names) > 0 {
		report.Note(input.Meta{}, "drains these nodes, which are no longer declared: %s.", input.Enumerate(names))
		if r.start.MayServeAPI && len(r.Nodes) > 0 {
			report.Warn(r.Args.Nodes.Meta, "remove these from etcd's members before you change another control plane: "+
				"%s. Until then etcd counts them as down, and the next roll could cost it its majority.",
				input.Enumerate(names))
		}
	}
	for _, lb := range r.loadBalancers {
		if lb.membership == dropped {
			report.Note(input.Meta{}, "takes the nodes off load balancer %d.", lb.live.ID)
		}
	}
}

// refusal is for an objection that comes up in the middle of a run.
func (r *Roll) refusal(objection *Objection, lbs loadBalancersByID) error {
	c := check{r, &input.Report{Redactor: r.Shared.Secrets}}
	c.refuse(objection, lbs)
	return c.Err()
}

// refuse words an objection, with the remedy that fits it.
func (c check) refuse(o *Objection, lbs loadBalancersByID) {
	const downtime = " If you accept the downtime, set allowDowntime to true."
	args, leaving, out := c.Args, input.Enumerate(o.Leaving), c.describeOut(o.Out, lbs)
	switch {
	case o.NeedsTimeout:
		c.Refuse(args.Timeout.Meta, `is "0s", so the run would not wait for one of these nodes before it takes `+
			"out the next: %s. Give it a timeout."+downtime, leaving)
	case o.Port == nil && len(o.Out) == 0:
		c.Refuse(args.MaxUnavailable.Meta, "is %d, and these nodes would all be out at once: %s. "+
			"Keep more of them in service, or raise maxUnavailable.", args.MaxUnavailable.Value, leaving)
	case o.Port == nil:
		c.Refuse(args.MaxUnavailable.Meta, "is %d, so no healthy node can be taken out while these are out: %s. "+
			c.remedyForOut(o.Out), args.MaxUnavailable.Value, out)
	case o.ForGood && o.Port.Dropped:
		c.Refuse(args.LoadBalancerIDs.Meta, shortage(o)+" Keep its ID in the list until it has other targets, "+
			"or set waitForHealthy to {minTargets: 0} on that load balancer.", leaving)
	case len(o.Out) > 0:
		c.Refuse(args.Nodes.Meta, shortage(o)+" These are out already: %s. "+c.remedyForOut(o.Out)+downtime,
			leaving, out)
	case o.ForGood:
		c.Refuse(args.Nodes.Meta, shortage(o)+" Remove fewer nodes in one run."+downtime, leaving)
	case o.Needed > 1:
		c.Refuse(args.Nodes.Meta, shortage(o)+" It takes three control planes to spare one."+downtime, leaving)
	default:
		c.Refuse(args.Nodes.Meta, shortage(o)+" Add a node, in the same run if you like."+downtime, leaving)
	}
}

// shortage returns a sentence about an objection's port, with a %s for the nodes that are to leave.
func shortage(o *Objection) string {
	reason := ""
	if o.Needed > 1 {
		reason = " for etcd's majority"
	}
	return fmt.Sprintf("without %%s, port %d of load balancer %d would have %d healthy targets, and needs %d%s.",
		o.Port.Number, o.Port.LoadBalancerID, o.Healthy, o.Needed, reason)
}

// explainWait adds the ways on to a wait that has timed out.
func (n *Node) explainWait(lb *loadBalancer, err error) error {
	if _, timedOut := errors.AsType[health.TimeoutError](err); !timedOut {
		return err
	}
	otherwise := "If this node is not meant to take traffic, set its inService to false"
	switch {
	case !lb.wait.serves:
		otherwise = `If no node is meant to be healthy yet, set timeout to "0s"`
	case len(lb.wait.ports) > 1 && !lb.wait.onAnyPort:
		otherwise = fmt.Sprintf("If the nodes need not all answer on each of the ports %s, "+
			"set ports to those that they must answer on", input.Enumerate(lb.wait.ports))
	}
	return fmt.Errorf("%w\nThe roll stops here, and the next `pulumi up` waits again. "+
		"Revert the change, or correct the server or the health check. %s", err, otherwise)
}

// describeOut names some nodes, each with the reason why it does not count as healthy.
func (r *Roll) describeOut(names []string, lbs loadBalancersByID) string {
	return input.Enumerate(slice.Map(names, func(name string) string {
		return fmt.Sprintf("%s (%s)", name, r.node(name).whyOut(lbs))
	}))
}

func (n *Node) whyOut(lbs loadBalancersByID) string {
	for _, lb := range n.roll.joined() {
		for _, target := range health.OfTargets(cmp.Or(lbs[lb.live.ID], lb.live), nil) {
			if target.Server.Value == n.serverID.Value && len(without(lb.served, target.HealthyOn)) > 0 {
				return target.Reasons
			}
		}
	}
	switch {
	case n.rests():
		return "resting"
	case n.isUnproven():
		return "changed since it was last seen healthy"
	default:
		return "not behind the load balancer"
	}
}

func (r *Roll) remedyForOut(names []string) string {
	if slices.ContainsFunc(names, func(name string) bool { return r.node(name).rests() }) {
		return "Put a resting node back in service in the same run, or raise maxUnavailable."
	}
	return "Give a dead node a new generation, and the same run replaces it first."
}
