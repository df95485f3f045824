package run

import (
	"slices"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Nodes tracks what this run does to NodeTargets and to the nodes of groups, so that each can take the others into
// account.
type Nodes struct {
	// Declared maps each pair of load balancer and target to the NodeTarget or NodeGroup that declares it.
	Declared Claims[spec.Place]

	// Deciding is held while a NodeTarget checks whether its server may be drained. Without it, two servers could both
	// leave, each counting on the other to stay.
	Deciding sync.Mutex
	// LetGo has the servers that have been allowed to leave a load balancer. They count as gone, even while Hetzner
	// still lists them.
	LetGo Table[spec.Place, Reason]
	// Drained has the places that a NodeGroup has left for good, so that their own resources need not drain them again.
	Drained Table[spec.Place, bool]
	// Absences has the NodeTargets whose healthy server has been let go, until a successor is known to be healthy.
	Absences Table[resource.URN, Absence]
	// Previewed has the nodes that this preview has shown as added or put back in service. Later checks count them as
	// healthy, as they would be at that point of the update.
	Previewed Table[resource.URN, PreviewedNode]

	// newcomers are the nodes that this run adds to a load balancer. Each needs a target slot that Hetzner may still
	// show as free.
	newcomers Table[newcomer, bool]
	// locks has a lock for each load balancer ID. See [Nodes.LockLoadBalancers].
	locks Table[int64, *sync.Mutex]
	// removals caches, by load balancer ID, the check that [Nodes.BeforeFirstRemoval] runs.
	removals Table[int64, func() error]
}

// A Reason is why a server leaves a load balancer.
type Reason int

// The reasons.
const (
	// Removal means that the server leaves for good: its NodeTarget has left the program.
	Removal Reason = iota
	// Move means that the server goes on running, and is healthy behind another load balancer.
	Move
	// Replacement means that a new server takes its place, or that it is added again over another route.
	Replacement
	// Rest means that the server is out for maintenance: inService is false.
	Rest
)

// An Absence is a healthy server that this run has taken off a load balancer, or is about to.
type Absence struct {
	LoadBalancerID int64
	Reason         Reason
	// Ports are those on which it was healthy.
	Ports []int
	// Unawaited is true if its timeout is 0s, so that the run never learns whether its successor is healthy.
	Unawaited bool
}

// A PreviewedNode is a server that a preview assumes to be healthy on Ports, or on every port if Ports is empty.
type PreviewedNode struct {
	Place spec.Place
	Ports []int
}

// DeclaresAnyOn reports whether the program has a node behind a load balancer.
func (n *Nodes) DeclaresAnyOn(loadBalancerID int64) bool {
	for place := range n.Declared.All() {
		if place.LoadBalancerID == loadBalancerID {
			return true
		}
	}
	return false
}

// A newcomer names its load balancer, since a preview may not know the ID.
type newcomer struct {
	loadBalancer string
	node         resource.URN
}

// CountNewcomer notes a node that is new to the load balancer of this name, and returns how many such nodes it has now.
func (n *Nodes) CountNewcomer(loadBalancer string, node resource.URN) (count int) {
	n.Deciding.Lock()
	defer n.Deciding.Unlock()
	n.newcomers.Put(newcomer{loadBalancer, node}, true)
	for other := range n.newcomers.All() {
		if other.loadBalancer == loadBalancer {
			count++
		}
	}
	return count
}

// LockLoadBalancers waits until no other NodeGroup is rolling behind any of the load balancers. Two that rolled at once
// would each refuse to go on while the other has a node out.
func (n *Nodes) LockLoadBalancers(loadBalancerIDs []int64) (done func()) {
	var held []*sync.Mutex
	for _, id := range slices.Compact(slices.Sorted(slices.Values(loadBalancerIDs))) {
		lock := n.locks.PutIfAbsent(id, &sync.Mutex{})
		lock.Lock()
		held = append(held, lock)
	}
	return func() {
		for _, lock := range held {
			lock.Unlock()
		}
	}
}

// BeforeFirstRemoval runs check once for a load balancer, and gives its answer to every caller.
func (n *Nodes) BeforeFirstRemoval(loadBalancerID int64, check func() error) error {
	return n.removals.PutIfAbsent(loadBalancerID, sync.OnceValue(check))()
}
