package group

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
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
		report.Refuse(r.explain(objection, r.surveyed()))
	}
	r.describe(report, r.inOrder(func(n *Node) bool { return n.disturbed }), func(n *Node) bool { return n.replaced })
}

// Announce says what an update is about to roll.
func (r *Roll) Announce(report *input.Report) { r.describe(report, r.turns, (*Node).needsServer) }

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
		report.Note(input.Meta{}, fmt.Sprintf("rolls %d of %d nodes, %d at a time: %%s.", len(rolling), len(r.Nodes), width),
			input.Enumerate(steps))
	}
	if resting := r.inOrder(func(n *Node) bool { return n.rests() && n.isAnyTarget() }); len(resting) > 0 {
		report.Note(input.Meta{}, "drains these nodes and keeps them out of service: %s.", input.Enumerate(resting))
	}
	if names := slice.Map(r.departing(), func(l leaver) string { return l.name }); len(names) > 0 {
		report.Note(input.Meta{}, "drains and deletes these nodes: %s.", input.Enumerate(names))
	}
	for _, lb := range r.loadBalancers {
		if lb.fate == dropped {
			report.Note(input.Meta{}, "takes the nodes off load balancer %d.", lb.live.ID)
		}
	}
}

// refusal is [Roll.explain] for an objection that comes up in the middle of a run.
func (r *Roll) refusal(objection *Objection, lbs reading) error {
	report := &input.Report{Redactor: r.Shared.Secrets}
	report.Refuse(r.explain(objection, lbs))
	return report.Err()
}

// explain words an objection as the arguments of [input.Report.Refuse]: the input's path, a format and its one value.
func (r *Roll) explain(o *Objection, lbs reading) (at input.Meta, format, nodes string) {
	const downtime = " If you accept the downtime, set allowDowntime to true."
	leaving, out := input.Enumerate(o.Leaving), r.describeOut(o.Out, lbs)
	switch {
	case o.Unawaited:
		return r.Args.Timeout.Meta, `is "0s", so the run would not wait for one of these nodes before it takes ` +
			"out the next: %s. Give it a timeout." + downtime, leaving
	case o.Port == nil && len(o.Out) == 0:
		return r.Args.MaxUnavailable.Meta, fmt.Sprintf("is %d, and these nodes would all be out at once: %%s. "+
			"Keep more of them in service, or raise maxUnavailable.", r.Args.MaxUnavailable.Value), leaving
	case o.Port == nil:
		return r.Args.MaxUnavailable.Meta, fmt.Sprintf("is %d, so no healthy node can be taken out while these are "+
			"out: %%s. %s", r.Args.MaxUnavailable.Value, r.remedyForOut(o.Out)), out
	}

	shortage := fmt.Sprintf("port %d of load balancer %d would have %d healthy targets, and needs %d",
		o.Port.Number, o.Port.LoadBalancerID, o.Healthy, o.Needed)
	if o.Needed > 1 {
		shortage += " for etcd's majority"
	}
	switch {
	case o.ForGood && o.Port.Dropped:
		return r.Args.LoadBalancerIDs.Meta, "without %s, " + shortage + ". Keep its ID in the list until it has other " +
			"targets, or set waitForHealthy to {minTargets: 0} on that load balancer.", leaving
	case len(o.Out) > 0:
		return r.Args.Nodes.Meta, "without %s, " + shortage + ". " + r.remedyForOut(o.Out) + downtime,
			leaving + ", and with " + out + " out already"
	case o.ForGood:
		return r.Args.Nodes.Meta, "without %s, " + shortage + ". Remove fewer nodes in one run." + downtime, leaving
	default:
		return r.Args.Nodes.Meta, "while %s is out, " + shortage + ". Add a node first." + downtime, leaving
	}
}

// describeOut names some nodes, each with the reason why it does not count as healthy.
func (r *Roll) describeOut(names []string, lbs reading) string {
	return input.Enumerate(slice.Map(names, func(name string) string {
		return fmt.Sprintf("%s (%s)", name, r.node(name).whyOut(lbs))
	}))
}

func (n *Node) whyOut(lbs reading) string {
	for _, lb := range n.roll.joined() {
		for _, target := range health.OfTargets(cmp.Or(lbs[lb.live.ID], lb.live), nil) {
			if target.Server.Value == n.serverID.Value && len(without(lb.served, target.HealthyOn)) > 0 {
				return target.Reasons
			}
		}
	}
	if n.rests() {
		return "resting"
	}
	return "not in service yet"
}

func (r *Roll) remedyForOut(names []string) string {
	if slices.ContainsFunc(names, func(name string) bool { return r.node(name).rests() }) {
		return "Put a resting node back in service in the same run, or raise maxUnavailable."
	}
	return "Give a dead node a new generation, and the same run replaces it first."
}
