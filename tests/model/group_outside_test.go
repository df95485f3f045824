package model_test

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// loseNode takes one node out of service from outside, unless it is the last.
func (g *group) loseNode() {
	serving := slices.DeleteFunc(g.census().Servers, func(s harm.Server) bool { return !s.Serves() })
	if len(serving) < 2 {
		return
	}
	lost, client := pick(g.world, serving...), g.cloud.Client()
	server := &hcloud.Server{ID: lost.ID}
	event := pick(g.world, "crashes", "is powered off", "loses its target", "is deleted")
	g.note("outside: %s (%d) %s", lost.Name, lost.ID, event)
	g.tally.add("outside: a server " + event)
	switch event {
	case "crashes":
		g.dead[lost.ID] = true
		g.saboteur.setHealth(lost.ID, "unhealthy")
	case "is powered off":
		g.dead[lost.ID] = true
		g.must(client.Server.Poweroff(g.t.Context(), server))
	case "loses its target":
		lb, _ := g.own()
		g.must(client.LoadBalancer.RemoveServerTarget(g.t.Context(), &hcloud.LoadBalancer{ID: lb.ID}, server))
	case "is deleted":
		g.cloud.RemoveServer(lost.ID)
		g.oweRefresh("an edit from outside")
	}
}

// drawFault aims at any of the writes of a roll. A node takes up to six, and a small change has only a few.
func (g *group) drawFault() fault {
	kind := pick(g.world, pick(g.world, "conflict", "locked", "rate_limit_exceeded"), "server_error", forbidden, failedAction,
		lostReply, lostReply, killed, killed, killed, interrupted, interrupted, interrupted)
	return fault{kind: kind, aim: anyWrite, skip: g.random.IntN(pick(g.world, 3, 6, 6, 14)), times: 1}
}
