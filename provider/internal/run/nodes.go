package run

import (
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Nodes tracks what this run does to NodeTargets, so that each can take the others into account.
type Nodes struct {
	// Declared maps each pair of load balancer and target to the NodeTarget that declares it.
	Declared Claims[spec.Place]

	// Deciding is held while a NodeTarget checks whether its server may be drained. Without it, two servers could both
	// leave, each counting on the other to stay.
	Deciding sync.Mutex
	// LetGo has the servers that have been allowed to leave a load balancer. They count as gone, even while Hetzner
	// still lists them.
	LetGo Table[spec.Place, Reason]
	// Absences has the NodeTargets whose healthy server has been let go, until a successor is known to be healthy.
	Absences Table[resource.URN, Absence]
	// Previewed has the nodes that this preview has shown as added or put back in service. Later checks count them as
	// healthy, as they would be at that point of the update.
	Previewed Table[resource.URN, PreviewedNode]

	// newcomers maps each node that this preview adds to the ID of its load balancer. Each needs a target slot that
	// Hetzner still shows as free.
	newcomers Table[resource.URN, int64]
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

// DeclaresAnyOn reports whether the program has a NodeTarget for a load balancer.
func (n *Nodes) DeclaresAnyOn(loadBalancerID int64) bool {
	for place := range n.Declared.All() {
		if place.LoadBalancerID == loadBalancerID {
			return true
		}
	}
	return false
}

// CountNewcomer notes a node that is new to a load balancer, and returns how many such nodes it has now.
func (n *Nodes) CountNewcomer(loadBalancerID int64, node resource.URN) (count int) {
	n.Deciding.Lock()
	defer n.Deciding.Unlock()
	n.newcomers.Put(node, loadBalancerID)
	for _, id := range n.newcomers.All() {
		if id == loadBalancerID {
			count++
		}
	}
	return count
}

// BeforeFirstRemoval runs check once for a load balancer, and gives its answer to every caller.
func (n *Nodes) BeforeFirstRemoval(loadBalancerID int64, check func() error) error {
	return n.removals.PutIfAbsent(loadBalancerID, sync.OnceValue(check))()
}
