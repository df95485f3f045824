// Package group changes the servers of a NodeGroup a few at a time. Start at [Roll.Plan], and then read [Roll.Run].
//
// The engine decides whether a server is replaced, changed in place or left alone, since only it sees transforms and
// --replace. The group decides when, by registering the servers in the order of a [Schedule]. It hears of a change just
// before the engine makes it: of a replacement through [Place], and of a change in place through a hook. It then uses
// the three functions of package node, as a NodeTarget does:
//
//	MayLeave → Drain → the engine changes the server → PutBack
//
// The group also predicts each [Change] from the stack's state. That sets the order, and lets it refuse before anything
// is drained. A change that it did not foresee is checked all the same when the engine announces it.
//
// The rules are in schedule.go, and are pure.
package group
