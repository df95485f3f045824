// Package node takes one server on and off a load balancer without harm to the traffic. A roll is three functions:
//
//	[Node.MayLeave]  asks whether the other targets can do without the server, by the rules in rules.go
//	[Node.Drain]     removes the target, and leaves its open requests time to finish
//	[Node.PutBack]   adds the target, and waits until it is healthy
//
// [Resource] is the child of a NodeTarget, and calls these from the engine's steps. When the engine replaces a server,
// that is MayLeave in Diff, Drain in Delete, and PutBack in Create.
//
// The rules use Hetzner's answer and the servers that this run has let go. They need no list of the other nodes.
package node
