package group

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A check writes to a report what would make a roll fail, or go otherwise than the user expects.
type check struct {
	*Roll
	*input.Report
}

func (c check) everything(ctx context.Context) error {
	c.loadBalancerFit()
	for _, n := range c.Nodes {
		c.name(n)
		c.takeover(n)
		c.lastFirewall(n)
		if err := cmp.Or(c.availability(ctx, n), c.address(ctx, n)); err != nil {
			return err
		}
	}
	c.removals()
	c.leftovers()
	c.limits(c.start)
	return nil
}

// name refuses a node whose name something else has.
func (c check) name(n *Node) {
	if !n.Name.Known() {
		return
	}
	switch holder := n.nameHolder(); {
	case !c.Shared.ServerNames.Claim(run.NameIn(c.Project, n.Key()), c.URNs[0]):
		c.Refuse(n.Name.Meta, "another NodeGroup in this stack has a node called %q too. Rename one.", n.Name.Value)
	case !c.claimPlaces(n.serverID):
		c.Refuse(n.Name.Meta, "a NodeTarget in this stack puts server %q behind the same load balancer. "+
			"Remove that and its hcloud.Server from the program, and the group takes the server over.", n.Name.Value)
	case n.orphan() != nil:
		c.Warn(n.Name.Meta, "a run that was stopped has made server %q (ID %d) and never put it in service. "+
			"This run deletes it and makes it again.", holder.Name, holder.ID)
	case holder != nil:
		c.Refuse(n.Name.Meta, "server %q (ID %d) has this name, and is not in this stack. Give the node another name. "+
			"To keep that server as the node, import it into this stack with `pulumi import` first.",
			holder.Name, holder.ID)
	case n.isGone:
		c.Warn(n.Name.Meta, "the server of %q no longer exists. "+
			"If this run does not make it again, run `pulumi up --refresh`.", n.Name.Value)
	}
}

// nameHolder returns the server that has the node's name and is not the node's, or nil.
func (n *Node) nameHolder() *hcloud.Server {
	return cloud.Find(n.roll.servers, func(server *hcloud.Server) bool {
		return strings.EqualFold(server.Name, n.Key()) && server.ID != spec.ID(n.Stored.ID)
	})
}

// orphan returns the server that a stopped run has made for the node, and that has never been in service, or nil.
func (n *Node) orphan() *hcloud.Server {
	r, holder := n.roll, n.nameHolder()
	if holder == nil || !r.isUnrecorded(holder) || n.live != nil || holder.Protection.Delete {
		return nil
	}
	isTarget := func(lb *loadBalancer) bool { return hasTarget(lb.live, spec.FormatID(holder.ID)) }
	if slices.ContainsFunc(r.loadBalancers, isTarget) {
		return nil
	}
	return holder
}

// isUnrecorded reports whether a server has the group's label, and is not in the state.
func (r *Roll) isUnrecorded(server *hcloud.Server) bool {
	isIt := func(stored stack.Resource) bool { return stored.Kind() == "Server" && spec.ID(stored.ID) == server.ID }
	return spec.Owns(r.Owner.Value, server.Labels) && !slices.ContainsFunc(r.State, isIt)
}

func (c check) leftovers() {
	for _, server := range c.servers {
		if c.isUnrecorded(server) && c.node(strings.ToLower(server.Name)) == nil && c.Args.NamesAreKnown() {
			c.Warn(c.Args.Nodes.Meta, "server %d was made for this group, and is neither declared nor in the state. "+
				"It is billed: delete it with `hcloud server delete %[1]d` if you do not need it.", server.ID)
		}
	}
}

// takeover refuses to take over a server that would not come through unharmed.
func (c check) takeover(n *Node) {
	if n.TakenOver && n.change.Replaces() {
		c.Refuse(n.Name.Meta, "the group takes over %s, and would have to replace it, since these inputs differ: %s. "+
			"Give the node the server's present values, or name them in ignoreChanges. Change them in a later run.",
			n.Stored, input.Enumerate(n.change.Replacing))
	}
	for _, attachment := range c.State.Where(stack.OfKind("ServerNetwork")) {
		if subnet, known := n.Subnet(); known && attachment.ID == fmt.Sprint(n.Stored.ID, "-", subnet.NetworkID) {
			c.Refuse(n.SubnetID.Meta, "%s attaches server %q to this network, and its deletion would detach it. "+
				"Forget that resource with `pulumi state delete <its URN>`, and set the node's privateIp to %s.",
				attachment, n.Name.Value, attachment.IP.Value)
		}
	}
}

const retainOption = "retainOnDelete"

// removals refuses to drain a node that could not be deleted afterwards, or that the user expects to stay.
func (c check) removals() {
	at := c.Args.Nodes.Meta
	for _, l := range c.removed {
		switch server := c.server(l.serverID); {
		case c.storedOption == retainOption:
			c.Warn(at, "%q was removed. Under retainOnDelete, its server stays behind the load balancers.", l.name)
		case c.storedOption != "":
			c.Refuse(at, "%q was removed, and the protect option forbids deleting its server. "+
				"Put it back, or remove that option and run `pulumi up` before this change.", l.name)
		case c.Options.BlockingOption() != "":
			c.Refuse(at, "%q was removed, and Pulumi would delete its server, since the "+c.Options.BlockingOption()+
				" option is new in this run. Put it back, and run `pulumi up` with the option first.", l.name)
		case server != nil && server.Protection.Delete:
			c.Refuse(at, "%q was removed, and Hetzner protects its server from deletion. Put it back, "+
				"or run `hcloud server disable-protection %d delete rebuild`.", l.name, server.ID)
		}
	}
}

// lastFirewall warns of a change that hcloud ignores.
func (c check) lastFirewall(n *Node) {
	if n.FirewallIDs.Known() && len(n.FirewallIDs.Value) == 0 && len(n.stored.FirewallIDs) > 0 && !n.change.Replaces() {
		c.Warn(n.FirewallIDs.Meta, "is empty, and the hcloud provider does not take the last firewall off a server. "+
			"Run `hcloud firewall remove-from-resource <ID> --type server --server <name>`, and then a refresh.")
	}
}

// limits refuses a roll that the rules object to. If only a change that is not known yet would, it warns.
func (c check) limits(v View) {
	if !c.isKnown() {
		return
	}
	if _, objection := v.Schedule(); objection != nil {
		c.refuse(objection, c.surveyed())
		return
	}
	v.Nodes = slice.Map(v.Nodes, func(view NodeView) NodeView {
		view.Changes = view.Changes || !view.Removed && len(c.node(view.Name).change.Unknown) > 0
		return view
	})
	if _, objection := v.Schedule(); objection != nil {
		trial := check{c.Roll, c.Branch()}
		trial.refuse(objection, c.surveyed())
		const doubt = "some inputs are not known yet. If they change the servers, the run is refused: "
		c.Warnings = append(c.Warnings, doubt+trial.Problems[0])
	}
}
