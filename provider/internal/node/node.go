package node

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Node is one server, with the settings by which it joins and leaves load balancers.
type Node struct {
	// URN tells the node from the others in the run. A successor has the same.
	URN resource.URN
	// Title names the server in the display while it is drained. It may be empty.
	Title   string
	Run     *run.Run
	Project *cloud.Project
	// Ports are the listen ports that count. Without any, all do.
	Ports []int
	// OnAnyPort lets [Node.PutBack] accept a server that is healthy on only some of those.
	OnAnyPort bool
	MinOthers input.Field[int]
	// InGroup is true of a NodeGroup's node.
	InGroup   bool
	DrainTime time.Duration
	// Timeout is for the wait in [Node.PutBack], which 0s turns off.
	Timeout input.Field[string]
}

// A Permit is the answer of [Node.MayLeave] for one place.
type Permit struct {
	spec.Place
	departure departure
}

// MayLeave fails unless the other targets can do without the server in each of its places. From then on the server
// counts as gone from those. A load balancer that no longer exists needs no permit.
func (n Node) MayLeave(ctx context.Context, reason run.Reason, places ...spec.Place) ([]Permit, error) {
	n.Run.Nodes.Deciding.Lock()
	defer n.Run.Nodes.Deciding.Unlock()
	var permits []Permit
	for _, place := range places {
		lb, err := n.Project.Current(ctx, place.LoadBalancerID)
		if errors.Is(err, cloud.ErrGone) {
			continue
		} else if err != nil {
			return nil, err
		}
		permit := Permit{place, n.departure(lb, place, reason, places)}
		if short, found := permit.departure.shortage(); found {
			return nil, n.refusal(ctx, permit, short)
		}
		permits = append(permits, permit)
	}
	for _, place := range places {
		n.Run.Nodes.LetGo.Put(place, reason)
	}
	for _, permit := range permits {
		if ports := permit.departure.healthyPorts(); len(ports) > 0 {
			n.Run.Nodes.Absences.Put(n.URN, run.Absence{
				LoadBalancerID: permit.LoadBalancerID, Reason: reason, Ports: ports, Unawaited: !n.waits(),
			})
		}
	}
	return permits, nil
}

func (n Node) waits() bool { return spec.Duration(n.Timeout) > 0 }

// endAbsence is for a node whose server is in service. If nobody has waited for that, it may still be booting, whatever
// Hetzner reports.
func (n Node) endAbsence() {
	if n.waits() {
		n.Run.Nodes.Absences.Delete(n.URN)
	}
}

// departure describes lb as this run is about to leave it. together are places that the server leaves at the same time.
func (n Node) departure(lb *hcloud.LoadBalancer, place spec.Place, reason run.Reason, together []spec.Place) departure {
	d := departure{
		server: place.Target.Target(), reason: reason, ports: n.Ports, apiPorts: APIPorts(lb),
		minOthers: n.MinOthers, inGroup: n.InGroup,
	}
	for urn, absence := range n.Run.Nodes.Absences.All() {
		if absence.LoadBalancerID == lb.ID && urn != n.URN {
			d.absences = append(d.absences, absence)
		}
	}
	var letGo spec.Parts
	for _, other := range slices.AppendSeq(slices.Clone(together), maps.Keys(n.Run.Nodes.LetGo.All())) {
		if other.LoadBalancerID == lb.ID && other != place {
			letGo = append(letGo, other.Target)
		}
	}
	leaving := n.Run.Leaving(lb.ID)
	// A server that a selector reaches too loses no traffic with its own target.
	if d.isForGood() && isBehindSelector(lb, place.Target, leaving) {
		return d
	}
	targets := WithPreviewed(n.Run, lb, health.OfTargets(lb, leaving))
	// One that has been let go is about to be deleted or switched off, so it does not count behind a selector either.
	d.targets = slices.DeleteFunc(targets, func(t health.TargetHealth) bool { return letGo.Has(t.Server.Part()) })
	return d
}

// APIPorts returns the listen ports of lb that lead to the Kubernetes API.
func APIPorts(lb *hcloud.LoadBalancer) (ports []int) {
	for _, service := range spec.ServicesOf(lb) {
		if service.ForwardsToAPI() {
			ports = append(ports, service.ListenPort.Value)
		}
	}
	return ports
}

func isBehindSelector(lb *hcloud.LoadBalancer, server spec.Part, gone spec.Parts) bool {
	others := health.OfTargets(lb, append(slices.Clone(gone), server))
	return slices.ContainsFunc(others, func(t health.TargetHealth) bool { return t.Server.Part() == server })
}

// WithPreviewed adds to targets the servers that an update would have put back by now.
func WithPreviewed(shared *run.Run, lb *hcloud.LoadBalancer, targets []health.TargetHealth) []health.TargetHealth {
	for _, node := range shared.Nodes.Previewed.All() {
		if node.Place.LoadBalancerID != lb.ID || shared.Nodes.LetGo.Has(node.Place) {
			continue
		}
		previewed := health.TargetHealth{Server: node.Place.Target.Target(), HealthyOn: node.Ports}
		if len(node.Ports) == 0 {
			previewed.HealthyOn = slice.Map(spec.PartsOf(lb).Where(spec.Part.IsService), spec.Part.Port)
		}
		if isKnown := previewed.Server.Value != ""; isKnown {
			targets = slices.DeleteFunc(targets, func(t health.TargetHealth) bool {
				return t.Server.Same(previewed.Server)
			})
		}
		targets = append(targets, previewed)
	}
	return targets
}

// Drain removes the targets, and then waits for DrainTime. It keeps no clock, so a run that follows an interrupted one
// waits in full.
func (n Node) Drain(ctx context.Context, permits ...Permit) error {
	if len(permits) == 0 {
		return nil
	}
	byLoadBalancer := map[int64][]Permit{}
	for _, permit := range permits {
		byLoadBalancer[permit.LoadBalancerID] = append(byLoadBalancer[permit.LoadBalancerID], permit)
	}
	for _, id := range slices.Sorted(maps.Keys(byLoadBalancer)) {
		if err := ignoreGone(n.remove(ctx, id, byLoadBalancer[id])); err != nil {
			return err
		}
	}
	return cloud.Countdown(ctx, n.DrainTime, cmp.Or(n.Title, "the server")+" may still be answering requests")
}

// remove looks again after the removal, because another stack may have been let go on the same answer of Hetzner.
// If a permit no longer holds, it adds that target again.
func (n Node) remove(ctx context.Context, id int64, permits []Permit) error {
	targets := slice.Map(permits, func(permit Permit) spec.Part { return permit.Target })
	err := n.Project.Edit(ctx, cloud.AnyOwner, id, func(lb *cloud.Editor) error {
		return lb.RemoveTargets(ctx, targets)
	})
	if err != nil || !slices.ContainsFunc(permits, func(permit Permit) bool { return permit.departure.isTarget() }) {
		return err
	}
	lb, err := n.Project.Current(ctx, id)
	if err != nil {
		return err
	}
	for _, permit := range permits {
		if d := permit.departure; !n.stillHolds(permit, lb) {
			target := d.targets[d.own()].Server
			err = errors.Join(err, n.collision(ctx, permit), n.add(context.WithoutCancel(ctx), id, target))
		}
	}
	return err
}

// stillHolds judges a permit again without the targets that something outside this run has removed. Only who is there
// counts, and not their health: Hetzner may start its checks anew when the targets change.
func (n Node) stillHolds(permit Permit, lb *hcloud.LoadBalancer) bool {
	d, present := permit.departure, slice.Map(health.OfTargets(lb, nil), serverOf)
	d.targets = slices.DeleteFunc(slices.Clone(d.targets), func(t health.TargetHealth) bool {
		isThisRuns := n.Run.Nodes.LetGo.Has(spec.Place{LoadBalancerID: lb.ID, Target: t.Server.Part()})
		return !t.Server.In(present) && !isThisRuns
	})
	_, isShort := d.shortage()
	return !isShort
}

func serverOf(t health.TargetHealth) spec.Target { return t.Server }

// PutBack adds the target unless lb has it, and waits until it is healthy.
func (n Node) PutBack(ctx context.Context, lb *hcloud.LoadBalancer, target spec.Target) error {
	if !target.In(spec.TargetsOf(lb)) {
		if err := n.add(ctx, lb.ID, target); err != nil {
			return err
		}
	}
	n.Run.Nodes.LetGo.Delete(spec.Place{LoadBalancerID: lb.ID, Target: target.Part()})
	announced, _ := n.Run.Announcements.Get(lb.ID)
	isIdleStandby := announced.Standby && len(health.Serving(lb, nil)) == 0 // Its location is down, or new.
	if n.waits() && !isIdleStandby {
		condition := health.Condition{
			Ports: n.Ports, OnAnyPort: n.OnAnyPort, MinTargets: 1, Timeout: n.Timeout, Servers: []spec.Target{target},
		}
		if err := condition.Await(ctx, n.Run.Watch(n.Project, lb.ID)); err != nil {
			return n.explainWait(lb, err)
		}
	}
	n.endAbsence()
	return nil
}

func (n Node) add(ctx context.Context, loadBalancerID int64, target spec.Target) error {
	return n.Project.Edit(ctx, cloud.AnyOwner, loadBalancerID, func(lb *cloud.Editor) error {
		if target.In(spec.TargetsOf(lb.LoadBalancer)) {
			return nil
		}
		return errors.Join(lb.StartTarget(ctx, target), lb.AwaitTargets(ctx))
	})
}
