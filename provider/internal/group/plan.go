package group

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A Request is a NodeGroup as the engine has asked for it.
type Request struct {
	Args    spec.GroupArgs
	Options plan.Options
	// URNs are the group's own, and then those of its aliases.
	URNs  stack.Component
	Owner input.Field[string]
	State stack.State
	// Shared is what all components of the run share.
	Shared *run.Run
	// Project is nil in a preview that does not know the connection.
	Project *cloud.Project
	Preview bool
	// SourcesOf returns the resources that an input comes from.
	SourcesOf func(inputName string) []resource.URN
	// Progress shows a line on the group's row of the display.
	Progress func(string)
}

// A Roll is what one run does to one group.
type Roll struct {
	Request
	// Nodes are the declared ones, sorted by name.
	Nodes []*Node
	// removed are the nodes that the state holds, and that are no longer declared.
	removed []removedNode
	// places has the stored state of each node's [Place], by node.
	places map[string]PlaceState
	// storedOption is "protect" or "retainOnDelete" if the last run had that option. The engine deletes by the stored
	// options, and not by those of this run.
	storedOption  string
	loadBalancers []*loadBalancer
	// servers are the project's. If no node is out or changes, they are only those with the group's label.
	servers []*hcloud.Server
	ignored []string
	// start is the group as the run found it.
	start    View
	schedule Schedule

	// deciding is held while a node is judged, and guards each node's status.
	deciding sync.Mutex
	// displayOrder lists the nodes that roll, in their order, for the display.
	displayOrder []*Node
	unlock       func()
	finished     atomic.Bool
}

// A removedNode is a node that is no longer declared.
type removedNode struct{ name, serverID string }

// NewRoll compares a group with the stack's state. Call [Roll.Close] when the group is constructed.
func NewRoll(request Request, report *input.Report) *Roll {
	r := &Roll{Request: request, ignored: ignoredInputs(request.Options.IgnoreChanges, report), unlock: func() {}}
	r.readChildren()
	r.findNodes()
	r.findRemoved(report)
	r.schedule = Schedule{{slice.Map(r.Nodes, (*Node).id), len(r.Nodes)}}
	r.Shared.Rolls.Put(r.Owner.Value, r)
	return r
}

// Plan compares the group with the cloud, and decides the order of its nodes. It adds to report every reason why the
// run would fail, and returns an error only if the cloud cannot be read.
func (r *Roll) Plan(ctx context.Context, report *input.Report) error {
	if r.Project == nil {
		return nil
	}
	if !r.Preview && slices.ContainsFunc(r.Nodes, func(n *Node) bool { return n.change.Disturbs() }) {
		r.unlock = r.Shared.Nodes.LockLoadBalancers(r.knownLoadBalancerIDs())
	}
	found, err := r.surveyAndCheck(ctx, report)
	rejoins := err == nil && r.mustRejoin()
	if rejoins {
		err = r.rejoin(ctx)
	}
	if err == nil && (rejoins || len(found.Problems) > 0) {
		// The cache may be older than what this run has made or changed, so look again before refusing.
		r.Project.ClearCache()
		found, err = r.surveyAndCheck(ctx, report)
	}
	report.Merge(found)
	return err
}

// Close lets other groups roll behind the same load balancers.
func (r *Roll) Close() { r.unlock() }

func (r *Roll) surveyAndCheck(ctx context.Context, report *input.Report) (*input.Report, error) {
	c := check{r, report.Branch()}
	if err := r.findLoadBalancers(ctx, c.Report); err != nil {
		return c.Report, err
	}
	if err := r.findServers(ctx); err != nil {
		return c.Report, err
	}
	if r.Args.NamesAreKnown() {
		r.start = r.view(r.surveyed())
		r.schedule, _ = r.start.Schedule()
		r.displayOrder = r.inOrder(func(n *Node) bool { return n.change.Disturbs() || n.isMissing() })
	}
	return c.Report, c.everything(ctx)
}

// findNodes pairs each declared node with what the state holds of it.
func (r *Roll) findNodes() {
	servers := r.State.Where(stack.OfKind("Server"))
	for position, declared := range r.Args.Nodes.Value {
		n := &Node{NodeGroupNode: declared.Value, roll: r, position: position}
		if n.Name.Known() {
			n.place, n.hasPlace = r.places[n.Key()]
			n.findServer(servers)
		}
		r.Nodes = append(r.Nodes, n)
	}
	slices.SortStableFunc(r.Nodes, func(a, b *Node) int {
		// The shorter name comes first, so that cp-2 rolls before cp-10.
		return cmp.Or(len(a.id())-len(b.id()), strings.Compare(a.id(), b.id()))
	})
}

// findRemoved lists the group's servers that are no longer declared.
func (r *Roll) findRemoved(report *input.Report) {
	for _, server := range r.State.Where(stack.OfKind("Server")) {
		// A server that a killed run has made has the label and no place. One whose labels are ignored has only a
		// place.
		name := strings.ToLower(server.Name)
		isOwn := spec.Owns(r.Owner.Value, ServerOf(server.Outputs).Labels) || r.places[name].ServerID == server.ID
		isDeclared := slices.ContainsFunc(r.Nodes, func(n *Node) bool { return n.Stored.URN == server.URN })
		if !isOwn || isDeclared || !r.Args.NamesAreKnown() {
			continue
		}
		r.removed = append(r.removed, removedNode{name, server.ID})
		if server.Outputs.Get("name").Secret() {
			report.Conceal(name)
			r.Shared.Secrets.Conceal(name)
		}
	}
}

// readChildren decodes what the group's own resources have stored.
func (r *Roll) readChildren() {
	r.places = map[string]PlaceState{}
	for _, stored := range r.ownChildren(PlaceToken) {
		place, _ := input.Decode[PlaceState](stored.Outputs)
		r.places[place.Node] = place
	}
	for _, stored := range r.ownChildren(DrainToken) {
		drain, _ := input.Decode[DrainState](stored.Outputs)
		r.storedOption = drain.Option
	}
}

func (r *Roll) ownChildren(token tokens.Type) stack.State {
	return r.State.Where(func(stored stack.Resource) bool {
		return stored.URN.Type() == token && stored.Owner == r.Owner.Value
	})
}

// findServers lists the group's servers. It lists the whole project only if the run may order or delete a server, since
// that takes a request for every 50.
func (r *Roll) findServers(ctx context.Context) (err error) {
	isUnchanged := func(n *Node) bool { return !n.TakenOver && !n.change.Disturbs() && !n.lacksTarget() }
	selector := spec.OwnerLabel + "=" + r.Owner.Value
	listsAll := len(r.removed) > 0 || !r.Owner.Known() ||
		slices.ContainsFunc(r.Nodes, func(n *Node) bool { return !isUnchanged(n) })
	if listsAll {
		selector = ""
	}
	if r.servers, err = r.Project.Servers(ctx, selector); err != nil {
		return err
	}
	for _, n := range r.Nodes {
		n.live = r.server(n.Stored.ID)
		n.isGone = listsAll && n.Stored.ID != "" && n.live == nil
	}
	return nil
}

func (r *Roll) server(id string) *hcloud.Server {
	return cloud.Find(r.servers, func(server *hcloud.Server) bool { return server.ID == spec.ID(id) })
}

func (r *Roll) node(id string) *Node {
	return cloud.Find(r.Nodes, func(n *Node) bool { return n.id() == id })
}

// inOrder returns the nodes that match, in the order of the schedule.
func (r *Roll) inOrder(matches func(*Node) bool) (nodes []*Node) {
	for _, stage := range r.schedule {
		for _, id := range stage.Nodes {
			if n := r.node(id); matches(n) {
				nodes = append(nodes, n)
			}
		}
	}
	return nodes
}

// isKnown is false in a preview that cannot tell what the limits are, or which nodes and load balancers they apply to.
func (r *Roll) isKnown() bool {
	a := r.Args
	limits := input.Join(a.MaxUnavailable.Mark, a.AllowDowntime.Mark, a.Timeout.Mark, input.Flatten(a.Ports).Mark)
	mayRest := func(n *Node) bool { return n.InService.Unknown }
	return r.Project != nil && a.NamesAreKnown() && !limits.Unknown && !slices.ContainsFunc(r.Nodes, mayRest)
}
