package group

import (
	"context"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Deletion has the settings by which a group's targets are removed once it has left the program. The engine stores it
// in every run.
type Deletion struct {
	Group         resource.URN        `pulumi:"group"`
	Owner         input.Field[string] `pulumi:"owner"`
	DrainTime     input.Field[string] `pulumi:"drainTime"`
	AllowDowntime input.Field[bool]   `pulumi:"allowDowntime"`
	Ports         input.List[int]     `pulumi:"ports"`
	// Parents describe the components of the load balancers, by ID.
	Parents input.Field[map[string]spec.ParentLoadBalancer] `pulumi:"parents"`
}

// Deletion returns the group's settings for its children to store.
func (r *Roll) Deletion() Deletion {
	ids := input.Flatten(r.Args.LoadBalancerIDs)
	parents := input.Of(map[string]spec.ParentLoadBalancer{}, ids.Mark, input.Mark{Unknown: r.Project == nil})
	for _, id := range ids.Value {
		announced, _ := r.Shared.Announcements.Get(spec.ID(id))
		parents.Value[id] = announced.Parent
	}
	return Deletion{r.URNs[0], r.Owner, r.Args.DrainTime, r.Args.AllowDowntime, r.Args.Ports, parents}
}

// node returns the means by which a node leaves. name tells it from the group's others.
func (e Deletion) node(shared *run.Run, project *cloud.Project, name string) node.Node {
	n := node.Node{
		URN: e.Group + resource.URN("/"+name), Run: shared, Project: project, InGroup: true,
		Ports: input.Flatten(e.Ports).Value, DrainTime: spec.Duration(e.DrainTime),
	}
	if e.AllowDowntime.Value {
		n.MinOthers = input.Of(0)
	}
	return n
}

// leave drains places of a group that has left the program or is being destroyed, by the rules for NodeTargets.
func (e Deletion) leave(ctx context.Context, shared *run.Run, project *cloud.Project, places []spec.Place) error {
	places = slices.DeleteFunc(slices.Clone(places), func(place spec.Place) bool {
		declarer, isDeclared := shared.Declarer(place)
		return shared.Nodes.Drained.Has(place) || isDeclared && declarer != e.Group
	})
	var permits []node.Permit
	checked := map[int64]bool{}
	for _, place := range places {
		id, n := place.LoadBalancerID, e.node(shared, project, fmt.Sprint(place))
		// A place that the group still declares is being deleted by `destroy --run-program`.
		if shared.Keeps(id) && !shared.Nodes.Declared.Has(place) {
			permit, err := mayBeRemoved(ctx, n, place)
			if err != nil {
				return err
			}
			permits = append(permits, permit...)
			continue
		}
		if !checked[id] {
			if err := n.MayBeDestroyed(ctx, id, e.Parents.Value[spec.FormatID(id)]); err != nil {
				return err
			}
		}
		checked[id], permits = true, append(permits, node.Unconditionally(place)...)
	}
	return e.drain(ctx, shared, project, permits)
}

func mayBeRemoved(ctx context.Context, n node.Node, place spec.Place) ([]node.Permit, error) {
	if err := n.AwaitSuccessors(ctx, place.LoadBalancerID); err != nil {
		return nil, err
	}
	return n.MayLeaveForGood(ctx, run.Removal, place)
}

// drain is for places that are left for good. It notes them, so that their own resources are then deleted at once.
func (e Deletion) drain(ctx context.Context, shared *run.Run, project *cloud.Project, permits []node.Permit) error {
	all := e.node(shared, project, "")
	all.Title = "the nodes that leave"
	if err := all.Drain(ctx, permits...); err != nil {
		return err
	}
	project.ClearLoadBalancersCache() // A group that is constructed later may take one of these servers over.
	for _, permit := range permits {
		shared.Nodes.Drained.Put(permit.Place, true)
	}
	return nil
}
