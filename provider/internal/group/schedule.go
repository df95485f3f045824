package group

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
)

// A View is a group at one moment, with nothing in it but what the rules need.
type View struct {
	Nodes []NodeView
	// Ports are those that the group serves.
	Ports []Port
	// MaxUnavailable and AllowDowntime are the group's inputs.
	MaxUnavailable int
	AllowDowntime  bool
	// Waits is false if the timeout is 0s. The run then never learns that a node has come back.
	Waits bool
	// MayServeAPI is true if a load balancer leads to the Kubernetes API, even if no node is healthy there now.
	MayServeAPI bool
}

// A NodeView is one node, and what the run is to do with it.
type NodeView struct {
	Name string
	// New is true of a node that the group has not had before.
	New bool
	// Changes is true if its server is to be replaced, made again, or changed in a way that may disturb it.
	Changes bool
	// Rests is true if it is declared as out of service.
	Rests bool
	// Returns is true if the run puts it back or waits for it, whether or not it changes.
	Returns bool
	// Unproven is true if an earlier run began to wait for it, and did not see it healthy.
	Unproven bool
	// Stopped is true if its server is off or gone.
	Stopped bool
	// Removed is true if it is no longer declared.
	Removed bool
}

// A Port is one listen port of one load balancer.
type Port struct {
	LoadBalancerID int64
	Number         int
	API            bool
	// Dropped is true if the whole group is to leave this load balancer.
	Dropped bool
	// Healthy are the names of the group's nodes that are healthy on the port.
	Healthy []string
	// OthersHealthy and OthersDown count the servers outside the group that do the same job.
	OthersHealthy, OthersDown int
}

// A Schedule is the order of a run. Each stage ends before the next begins, and removed nodes leave after the last.
type Schedule []Stage

// A Stage is a list of nodes, of which at most Width are being changed at any time.
type Stage struct {
	Nodes []string
	Width int
}

// An Objection says why some nodes may not leave.
type Objection struct {
	Leaving []string
	// Out are the nodes that are out already.
	Out []string
	// Port is the one that would have too few healthy targets. It is nil if the objection is that too many are out.
	Port            *Port
	Healthy, Needed int
	// ForGood is true if the nodes would not come back.
	ForGood bool
	// NeedsTimeout is true if the nodes could leave one after the other, were the run to wait for each.
	NeedsTimeout bool
}

// Schedule orders the nodes, and returns the first objection that the run would meet if every node came back healthy.
func (v View) Schedule() (Schedule, *Objection) {
	isOut := func(n NodeView) bool { return !n.New && !v.isHealthy(n) }
	// A node that an earlier run has left sick comes before all others, so that each run stops at the same one. One
	// that Hetzner reports as healthy may well be, so it comes after the dead.
	isRepaired := func(n NodeView) bool { return isOut(n) && n.Changes }
	stalled := v.names(func(n NodeView) bool { return isRepaired(n) && n.Unproven && !v.isReportedHealthy(n) })
	// Once etcd has lost its majority, the survivor is unhealthy too. It has the only data, so stopped servers go
	// first.
	stopped := v.names(func(n NodeView) bool { return isRepaired(n) && !n.Unproven && n.Stopped })
	dead := v.names(func(n NodeView) bool { return isRepaired(n) && !n.Unproven && !n.Stopped })
	doubtful := v.names(func(n NodeView) bool { return isRepaired(n) && v.isReportedHealthy(n) })
	repairs := slices.Concat(stalled, stopped, dead, doubtful)
	added := v.names(func(n NodeView) bool { return n.New })
	rolled := v.names(func(n NodeView) bool { return v.isHealthy(n) && !n.Rests })
	rested := v.names(func(n NodeView) bool { return v.isHealthy(n) && n.Rests })
	schedule := Schedule{
		{v.names(func(n NodeView) bool { return isOut(n) && !n.Changes }), v.repairWidth()},
		{repairs, v.repairWidth()},
		{added, len(added)},
	}

	repaired := v.afterRepairs()
	schedule = append(schedule, Stage{rolled, repaired.rollWidth(rolled)}, Stage{rested, 1})
	changed := v.names(func(n NodeView) bool { return v.isHealthy(n) && !n.Rests && n.Changes })
	rest := repaired.without(rested)
	return schedule, cmp.Or(
		v.objectionToRepair(repairs), repaired.objectionToRoll(changed), repaired.ObjectionTo(rested...),
		rest.ObjectionToLeavers(),
	)
}

// repairWidth limits how many unhealthy nodes are changed at once. A wrong health check makes sound control planes look
// dead, so behind the Kubernetes API it stays below half of them.
func (v View) repairWidth() int {
	if !v.MayServeAPI || v.AllowDowntime {
		return v.MaxUnavailable
	}
	return max(1, min(v.MaxUnavailable, (v.size()-1)/2))
}

// objectionToRepair keeps control planes that only look dead from being replaced one after the other with no wait.
func (v View) objectionToRepair(repairs []string) *Objection {
	if v.Waits || !v.MayServeAPI || v.AllowDowntime || len(repairs) <= v.repairWidth() {
		return nil
	}
	return &Objection{Leaving: repairs, NeedsTimeout: true}
}

// rollWidth returns how many of some healthy nodes may be out at once. It is at least 1, since they may not change.
func (v View) rollWidth(healthy []string) int {
	width := max(1, min(v.MaxUnavailable, len(healthy)))
	for width > 1 && v.ObjectionTo(healthy[:width]...) != nil {
		width--
	}
	return width
}

func (v View) objectionToRoll(changed []string) *Objection {
	if len(changed) == 0 {
		return nil
	}
	// These are all healthy on the same ports, so the first stands for each.
	if objection := v.ObjectionTo(changed[0]); objection != nil || v.Waits {
		return objection
	}
	objection := v.ObjectionTo(changed...)
	if objection != nil {
		objection.NeedsTimeout = true
	}
	return objection
}

// ObjectionTo judges some nodes that are to be out together for a while. An unhealthy one needs no room within
// MaxUnavailable, since it is out already.
func (v View) ObjectionTo(leaving ...string) *Objection {
	if v.AllowDowntime {
		return nil
	}
	out := v.out()
	healthy := v.names(func(n NodeView) bool { return v.isHealthy(n) && slices.Contains(leaving, n.Name) })
	if len(healthy) > 0 && len(out)+len(healthy) > v.MaxUnavailable {
		return &Objection{Leaving: leaving, Out: out}
	}
	for _, port := range v.Ports {
		if objection := v.shortageOn(port, leaving, port.API); objection != nil {
			return objection
		}
	}
	return nil
}

// ObjectionToLeavers judges the removed nodes, and the load balancers that the whole group leaves.
func (v View) ObjectionToLeavers() *Objection {
	if v.AllowDowntime {
		return nil
	}
	var removed []string
	for _, n := range v.Nodes {
		if n.Removed {
			removed = append(removed, n.Name)
		}
	}
	for _, port := range v.Ports {
		objection := v.shortageOn(port, removed, port.API)
		if objection == nil && port.Dropped {
			objection = v.shortageOn(port, port.Healthy, false) // The servers go on running, so etcd keeps them.
		}
		if objection != nil {
			objection.ForGood = true
			return objection
		}
	}
	return nil
}

func (v View) shortageOn(port Port, leaving []string, etcdLosesThem bool) *Objection {
	staying := without(port.Healthy, leaving)
	etcdMembers := 0
	if etcdLosesThem {
		etcdMembers = v.size() + port.OthersHealthy + port.OthersDown
	}
	healthy, needed := len(staying)+port.OthersHealthy, node.Needed(etcdMembers)
	if len(staying) == len(port.Healthy) || healthy >= needed {
		return nil
	}
	return &Objection{Leaving: leaving, Out: v.out(), Port: &port, Healthy: healthy, Needed: needed}
}

// afterRepairs returns the group as it will be once the unhealthy and the new nodes have had their turn.
func (v View) afterRepairs() View {
	back := v.names(func(n NodeView) bool {
		return v.Waits && !n.Rests && !v.isHealthy(n) && (n.New || n.Changes || n.Returns)
	})
	v.Nodes = slice.Map(v.Nodes, func(n NodeView) NodeView {
		n.New, n.Unproven = false, n.Unproven && !slices.Contains(back, n.Name)
		return n
	})
	v.Ports = slice.Map(v.Ports, func(port Port) Port {
		port.Healthy = slices.Concat(without(port.Healthy, back), back)
		return port
	})
	return v
}

// without returns the group as it is while some nodes are off the load balancers.
func (v View) without(names []string) View {
	v.Ports = slice.Map(v.Ports, func(port Port) Port {
		port.Healthy = without(port.Healthy, names)
		return port
	})
	return v
}

func (v View) isHealthy(n NodeView) bool { return !n.New && !n.Unproven && v.isReportedHealthy(n) }

// isReportedHealthy reports whether Hetzner calls a node healthy on every port that the group serves.
func (v View) isReportedHealthy(n NodeView) bool {
	lacks := func(port Port) bool { return !slices.Contains(port.Healthy, n.Name) }
	return len(v.Ports) > 0 && !slices.ContainsFunc(v.Ports, lacks)
}

func (v View) out() []string {
	return v.names(func(n NodeView) bool { return !n.New && !v.isHealthy(n) })
}

// size counts the nodes that the group has, with those that it is about to lose.
func (v View) size() int {
	return len(slices.DeleteFunc(slices.Clone(v.Nodes), func(n NodeView) bool { return n.New }))
}

// names returns those of the declared nodes that match.
func (v View) names(matches func(NodeView) bool) (names []string) {
	for _, n := range v.Nodes {
		if !n.Removed && matches(n) {
			names = append(names, n.Name)
		}
	}
	return names
}

func without[T comparable](all, others []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return slices.Contains(others, item) })
}
