package harm

import (
	"net/http"
	"slices"
)

// The rules for a NodeGroup.
const (
	Undrained       Rule = "stops a server that takes traffic"
	TooManyOut      Rule = "leaves more than maxUnavailable nodes out"
	NoHealthyNode   Rule = "drains the last healthy node"
	NoMajority      Rule = "leaves etcd without a majority"
	UnaskedDeletion Rule = "deletes a server that is as declared"
	UnaskedDrain    Rule = "drains a node that is as declared"
	SickRollGoesOn  Rule = "gives up more than maxUnavailable servers for a sick version"
)

// A Server is one of a group's servers at one moment.
type Server struct {
	ID         int64
	Name, Type string
	// Version and Generation are those that its node had when the server was made.
	Version    string
	Generation int
	// Answers is true if it runs and is sound, whatever the API says of its health.
	Answers, IsTarget bool
	// InUse is true once it has been a target, or a step has ended with it. Until then its disk holds nothing.
	InUse bool
}

// Serves reports whether the server takes traffic.
func (s Server) Serves() bool { return s.IsTarget && s.Answers }

// A Census is a group at one moment.
type Census struct {
	Servers []Server
	// Members are the names of the nodes that have had a server in use, and have not left the group since.
	Members []string
}

// Serving returns the names of the nodes that take traffic.
func (c Census) Serving() (names []string) {
	for _, server := range c.Servers {
		if server.Serves() {
			names = append(names, server.Name)
		}
	}
	return names
}

// A Node is what the program declares of one node.
type Node struct {
	Version, Type string
	Generation    int
	Rests         bool
}

// Keeps reports whether the node asks for no other server than s.
func (n Node) Keeps(s Server) bool { return n.Version == s.Version && n.Generation == s.Generation }

// A GroupRun is one run on a group. Each write must have its [Write.Group].
type GroupRun struct {
	Writes []Write
	// Declared has the nodes by name. It is nil for a destroy.
	Declared       map[string]Node
	MaxUnavailable int
	BehindAPI      bool
	// FollowsFailure is true if the last run did not finish, so that the state may be unsure of a server's type.
	FollowsFailure bool
	// SickVersion is the declared version if that never answers. Lost has the nodes whose servers it has cost so far,
	// and [JudgeGroup] adds to it.
	SickVersion string
	Lost        map[string]bool
}

// JudgeGroup returns the harm that a run did to a group, in the order of its writes.
func JudgeGroup(r GroupRun) (found []Violation) {
	for i, w := range r.Writes {
		at := slices.IndexFunc(w.Group.Servers, func(s Server) bool {
			return w.Part == Target.Of(s.ID) || w.Collection == "servers" && w.ID == s.ID
		})
		if at < 0 || w.Outcome == Refused {
			continue
		}
		server := w.Group.Servers[at]
		if rule := r.brokenBy(w, server); rule != "" {
			found = append(found, Violation{rule, i, Target.Of(server.Name)})
		}
	}
	return found
}

var stoppingActions = []string{
	"shutdown", "poweroff", "reboot", "reset", "rebuild", "change_type", "detach_from_network", http.MethodDelete,
}

func (r GroupRun) brokenBy(w Write, s Server) Rule {
	switch {
	case slices.Contains(stoppingActions, w.Action) && s.Serves():
		return Undrained
	case r.Declared == nil:
		return ""
	case w.Action == "remove_target" && s.Serves():
		return r.brokenByDrain(w.Group, s)
	case w.Action == http.MethodDelete && s.InUse:
		return r.brokenByDeletion(s)
	}
	return ""
}

func (r GroupRun) brokenByDrain(before Census, s Server) Rule {
	staying := slices.DeleteFunc(before.Serving(), func(name string) bool { return name == s.Name })
	out := slices.DeleteFunc(slices.Clone(before.Members), func(name string) bool {
		_, isDeclared := r.Declared[name]
		return !isDeclared || slices.Contains(staying, name)
	})
	node, isDeclared := r.Declared[s.Name]
	isAsDeclared := isDeclared && node.Keeps(s) && node.Type == s.Type && !node.Rests
	switch {
	case len(staying) == 0:
		return NoHealthyNode
	case r.BehindAPI && len(staying) <= len(before.Members)/2:
		return NoMajority
	case isDeclared && len(out) > r.MaxUnavailable: // The limit does not apply to a node that leaves for good.
		return TooManyOut
	case isAsDeclared && !r.FollowsFailure:
		return UnaskedDrain
	}
	return ""
}

func (r GroupRun) brokenByDeletion(s Server) Rule {
	node, isDeclared := r.Declared[s.Name]
	if isDeclared && node.Keeps(s) {
		return UnaskedDeletion
	}
	if r.SickVersion != "" && s.Version != r.SickVersion {
		if r.Lost[s.Name] = true; len(r.Lost) > r.MaxUnavailable {
			return SickRollGoesOn
		}
	}
	return ""
}
