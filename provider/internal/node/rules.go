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

// A departure is everything that decides whether one server may leave one load balancer.
type departure struct {
	server spec.Target
	reason run.Reason
	// ports are those that count. Without any, all do.
	ports []int
	// apiPorts lead to the Kubernetes API.
	apiPorts  []int
	minOthers input.Field[int]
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
	count := shortage{port: port, needed: 1}
	for _, other := range others {
		if slices.Contains(other.HealthyOn, port) {
			count.healthy++
		} else if !other.Healthy() {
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
		etcdMembers := 1 + peers + absent
		count.needed = max(leastOthersForAPI, etcdMembers/2+1)
	}
	if !d.isForGood() {
		count.needed = max(count.needed, peers+len(count.beingReplaced))
	}
	count.needed = d.minOthers.Or(count.needed).Value
	return count
}
