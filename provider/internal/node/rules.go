package node

import (
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// leastOthersForAPI keeps a cluster of three from dropping to one control plane, which would lose etcd's majority.
const leastOthersForAPI = 2

// Needed returns how many targets must stay healthy on a port when others leave it. etcdMembers counts the control
// planes behind the port, healthy or not, and is 0 if etcd loses no member there.
func Needed(etcdMembers int) int {
	if etcdMembers == 0 {
		return 1
	}
	return max(leastOthersForAPI, etcdMembers/2+1)
}

// A departure is everything that decides whether one server may leave one load balancer.
type departure struct {
	server spec.Target
	reason run.Reason
	// ports are those that count. Without any, all do.
	ports []int
	// apiPorts lead to the Kubernetes API.
	apiPorts  []int
	minOthers input.Field[int]
	// inGroup is true of a NodeGroup's node. The group knows which unhealthy servers are its peers and how many may be
	// out, so those rules are left to it.
	inGroup bool
	// targets has the server itself, and lacks those that this run has let go.
	targets []health.TargetHealth
	// absences are those that this run has let go, and that have no healthy successor yet.
	absences []run.Absence
}

// isForGood reports whether the load balancer loses the server, with no successor and no return.
func (d departure) isForGood() bool { return d.reason == run.Removal || d.reason == run.Move }

func (d departure) isTarget() bool { return d.own() >= 0 }

// healthyPorts are those that count, and on which the server is healthy.
func (d departure) healthyPorts() []int {
	if !d.isTarget() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(d.targets[d.own()].HealthyOn), func(port int) bool {
		return len(d.ports) > 0 && !slices.Contains(d.ports, port)
	})
}

// own returns the server's position among the targets, or -1.
func (d departure) own() int {
	return slices.IndexFunc(d.targets, func(t health.TargetHealth) bool { return t.Server.Same(d.server) })
}

// A shortage is a port on which too few other targets are healthy.
type shortage struct {
	port            int
	needed, healthy int
	// unhealthy are the peers that would have counted.
	unhealthy []health.TargetHealth
	// beingReplaced are the peers that this run has let go, and that are to come back.
	beingReplaced []run.Absence
}

// shortage returns the first port that cannot do without the server. Only ports on which it is healthy count.
func (d departure) shortage() (shortage, bool) {
	own := d.own()
	if own < 0 || d.minOthers.Unknown {
		return shortage{}, false
	}
	others := slices.Delete(slices.Clone(d.targets), own, own+1)
	for _, port := range d.healthyPorts() {
		if found := d.countOn(port, others); found.healthy < found.needed {
			return found, true
		}
	}
	return shortage{}, false
}

// needsMajority reports whether etcd loses a member. It loses none in a move, since the server goes on running.
func (d departure) needsMajority(port int) bool {
	return slices.Contains(d.apiPorts, port) && d.reason != run.Move
}

// countOn ignores servers that serve only other ports. One that serves none may be a peer, so it counts as one.
func (d departure) countOn(port int, others []health.TargetHealth) shortage {
	count := shortage{port: port, needed: Needed(0)}
	for _, other := range others {
		if slices.Contains(other.HealthyOn, port) {
			count.healthy++
		} else if !other.Healthy() && !d.inGroup {
			count.unhealthy = append(count.unhealthy, other)
		}
	}
	absent := 0
	for _, absence := range d.absences {
		if slices.Contains(absence.Ports, port) && absence.Reason != run.Move {
			absent++
		}
		if slices.Contains(absence.Ports, port) && absence.Reason == run.Replacement {
			count.beingReplaced = append(count.beingReplaced, absence)
		}
	}
	peers := count.healthy + len(count.unhealthy)
	if d.needsMajority(port) {
		// etcd still counts a member whose server this run has let go.
		count.needed = Needed(1 + peers + absent)
	}
	if !d.isForGood() && !d.inGroup {
		count.needed = max(count.needed, peers+len(count.beingReplaced))
	}
	count.needed = d.minOthers.Or(count.needed).Value
	return count
}
