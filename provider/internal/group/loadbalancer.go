package group

import (
	"context"
	"errors"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// A loadBalancer is one that the group is behind, or has been, as the run found it.
type loadBalancer struct {
	// at is where the inputs give its ID. It is the list as a whole for one that is no longer declared.
	at         input.Meta
	live       *hcloud.LoadBalancer
	membership membership
	// served are the ports that count, and on which a node of the group is healthy.
	served []int
	wait   healthRequirement
}

// A membership is what the run does about the group's targets on a load balancer.
type membership int

const (
	// declared means that it is in loadBalancerIds.
	declared membership = iota
	// dropped means that the group leaves it once the nodes are healthy behind the others.
	dropped
	// lingering means that it is no longer declared, and that its component may be leaving the program. It must serve
	// until its DNS names point elsewhere, so the group stays behind it.
	lingering
)

// A healthRequirement says what a node must be healthy on, behind one load balancer.
type healthRequirement struct {
	ports []int
	// onAnyPort is true if the ports have two jobs, and it is not known which the group does.
	onAnyPort bool
	// serves is false if nothing did the group's job before the run. New nodes are then not waited for.
	serves bool
}

func (r *Roll) knownLoadBalancerIDs() (ids []int64) {
	for _, id := range r.Args.LoadBalancerIDs.Value {
		if id.Known() {
			ids = append(ids, spec.ID(id.Value))
		}
	}
	return ids
}

// findLoadBalancers reads the declared load balancers, and the former ones that still have a server of the group.
func (r *Roll) findLoadBalancers(ctx context.Context, report *input.Report) error {
	r.loadBalancers = nil
	for _, id := range r.Args.LoadBalancerIDs.Value {
		if !id.Known() {
			continue
		}
		live, err := r.read(ctx, spec.ID(id.Value))
		if errors.Is(err, cloud.ErrGone) {
			report.Refuse(id.Meta, preflight.NoSuchLoadBalancer, id.Value)
			continue
		} else if err != nil {
			return err
		}
		r.loadBalancers = append(r.loadBalancers, r.survey(live, id.Meta, declared))
	}
	for _, id := range r.formerLoadBalancerIDs() {
		live, err := r.Project.LoadBalancer(ctx, id)
		if live != nil { // This run may have deleted it since, to replace it.
			live, err = r.Project.Current(ctx, id)
		}
		if err != nil && !errors.Is(err, cloud.ErrGone) {
			return err
		}
		if live != nil && r.isBehind(live) {
			former := r.survey(live, r.Args.LoadBalancerIDs.Meta, r.membershipOfFormer(id))
			r.loadBalancers = append(r.loadBalancers, former)
		}
	}
	return nil
}

// read takes a load balancer from the cache, unless this run has made it or may have changed its targets.
func (r *Roll) read(ctx context.Context, id int64) (*hcloud.LoadBalancer, error) {
	cached, err := r.Project.LoadBalancer(ctx, id)
	announced, inProgram := r.Shared.Announcements.Get(id)
	if err != nil || cached != nil && (!inProgram || !announced.Reshapes()) {
		return cached, err
	}
	return r.Project.Current(ctx, id)
}

func (r *Roll) formerLoadBalancerIDs() []int64 {
	var ids []int64
	for _, stored := range slices.Concat(r.ownChildren(PlaceToken), r.ownChildren(DrainToken)) {
		ids = append(ids, slice.Map(stored.Places, func(place spec.Place) int64 { return place.LoadBalancerID })...)
	}
	slices.Sort(ids)
	return without(slices.Compact(ids), r.knownLoadBalancerIDs())
}

// membershipOfFormer errs towards keeping the targets, since a component that has not been constructed yet may still
// come.
func (r *Roll) membershipOfFormer(id int64) membership {
	mayBeLeaving := slices.ContainsFunc(r.State.Of(id), stack.Resource.IsOurs) && !r.Shared.Announcements.Has(id)
	if mayBeLeaving || r.Options.Retained || input.Flatten(r.Args.LoadBalancerIDs).Unknown {
		return lingering
	}
	return dropped
}

// isBehind reports whether any of the group's servers is a target of a load balancer.
func (r *Roll) isBehind(live *hcloud.LoadBalancer) bool {
	return slices.ContainsFunc(r.storedServerIDs(), func(id string) bool { return hasTarget(live, id) })
}

func (r *Roll) storedServerIDs() []string {
	return slices.Concat(
		slice.Map(r.Nodes, func(n *Node) string { return n.Stored.ID }),
		slice.Map(r.removed, func(l removedNode) string { return l.serverID }),
	)
}

func (r *Roll) survey(live *hcloud.LoadBalancer, at input.Meta, membership membership) *loadBalancer {
	lb, ports := &loadBalancer{at: at, live: live, membership: membership}, r.portsOf(live)
	chosen := common(input.Flatten(r.Args.Ports).Value, ports)
	var healthyOn []int
	for _, target := range r.healthOf(live) {
		if target.Server.In(slice.Map(r.storedServerIDs(), serverTarget)) {
			healthyOn = append(healthyOn, without(target.HealthyOn, healthyOn)...)
		}
	}
	slices.Sort(healthyOn)
	if lb.served = common(healthyOn, ports); len(chosen) > 0 {
		lb.served = common(lb.served, chosen)
	}
	if r.Preview && len(lb.served) == 0 && len(without(healthyOn, ports)) > 0 {
		lb.served = healthyOn // These ports give way to new ones, on which the same nodes should turn healthy.
	}

	// Under hopeful health, another group of this run makes a new load balancer look as if it served.
	serving := health.Serving(live, nil)
	if announced, inProgram := r.Shared.Announcements.Get(live.ID); inProgram {
		serving = health.Serving(announced.SurvivingLoadBalancer(), nil)
	}
	lb.wait = waitFor(chosen, lb.served, common(ports, serving), ports, node.APIPorts(live))
	return lb
}

// healthOf returns the health of a load balancer's targets, without those that its component removes in this run.
func (r *Roll) healthOf(live *hcloud.LoadBalancer) []health.TargetHealth {
	return health.OfTargets(live, r.Shared.Leaving(live.ID).Where(spec.Part.IsTarget))
}

// portsOf returns the ports that a load balancer has after this run.
func (r *Roll) portsOf(live *hcloud.LoadBalancer) []int {
	announced, _ := r.Shared.Announcements.Get(live.ID)
	has := spec.PartsOf(live)
	services := slices.Concat(has, announced.Declared.Value.Without(has)).Without(announced.Leaving)
	return slice.Map(services.Where(spec.Part.IsService), spec.Part.Port)
}

// waitFor picks the ports of a wait. chosen are those of the ports input, served those on which the group is healthy,
// and serving those on which anything is.
func waitFor(chosen, served, serving, all, api []int) healthRequirement {
	hasTwoJobs := func(ports []int) bool { return len(common(ports, api)) > 0 && len(without(ports, api)) > 0 }
	switch {
	case len(chosen) > 0:
		return healthRequirement{ports: chosen, serves: len(common(chosen, serving)) > 0}
	case len(served) > 0:
		return healthRequirement{ports: served, serves: true}
	case hasTwoJobs(all):
		// If only the API serves, these may be the first workers, which get their ingress controller later.
		return healthRequirement{ports: all, onAnyPort: true, serves: hasTwoJobs(serving)}
	case len(serving) > 0:
		return healthRequirement{ports: serving, serves: true}
	default:
		return healthRequirement{ports: all}
	}
}

// joined returns the load balancers that a node is put behind. Those include a former one that the group still serves,
// or a roll would empty it before the traffic has moved.
func (r *Roll) joined() []*loadBalancer {
	return slices.DeleteFunc(slices.Clone(r.loadBalancers), func(lb *loadBalancer) bool {
		return lb.membership != declared && len(lb.served) == 0
	})
}

func (lb *loadBalancer) place(serverID string) spec.Place {
	return spec.Place{LoadBalancerID: lb.live.ID, Target: serverTarget(serverID).Part()}
}

func common[T comparable](a, b []T) []T { return without(a, without(a, b)) }
