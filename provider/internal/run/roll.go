package run

import (
	"context"
)

// A Roll is what one NodeGroup does in this run, as its internal resources see it. Package group implements it.
type Roll interface {
	// Node returns the declared node with this key, or nil.
	Node(key string) RollingNode
	// HasLeavers reports whether the run takes a node out of the group, or the group off a load balancer.
	HasLeavers() bool
	// DrainLeavers takes those off their load balancers, all at once.
	DrainLeavers(context.Context) error
	// IsFinished reports whether DrainLeavers has been called.
	IsFinished() bool
}

// A RollingNode is one declared node of a [Roll].
type RollingNode interface {
	// MayBeReplaced lets the node go, unless the others cannot spare it or its successor cannot be ordered.
	MayBeReplaced(context.Context) error
	// IsLetGo reports whether this run has let the node go, and has not put it back yet.
	IsLetGo() bool
	// Drain takes a node that has been let go off its load balancers.
	Drain(context.Context) error
	// NeedsSettling reports whether the node is not where the program wants it, or has yet to prove its health.
	NeedsSettling() bool
	// Settle puts the node's server behind the load balancers and waits for it, or drains it for a rest. unproven is
	// true if it has failed, and the next run must wait for the node.
	Settle(context.Context) (unproven bool, err error)
	// IsSettled reports whether Settle has succeeded.
	IsSettled() bool
}
