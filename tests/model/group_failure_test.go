package model_test

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
)

// This file has every way in which a run on a group may fail without a fault, and the one thing that it may leave.
// The one way in which it may hang is in hang_test.go.

const groupRefusal = `maxUnavailable: is \d|healthy targets, and needs|stays behind load balancer`

func (g *group) allowances(c command) []allowance {
	repair := func() command {
		g.repair()
		return c
	}
	return []allowance{
		g.refreshAllowance(c),
		{
			"--refresh for a server that a failed run has deleted, and that is declared again",
			g.changedMind && !c.has("--refresh"), "no longer exists: run `pulumi up --refresh`",
			func() command { return c.with("--refresh") },
		},
		{"repair the group after a refusal", c.has("up") && !g.canSpareNode(), groupRefusal, repair},
		{"repair the group after a wait", c.has("up") && slices.ContainsFunc(g.census().Servers, g.isDown), "is unhealthy", repair},
	}
}

// canSpareNode reports whether one more node may be out, and the removed ones may leave, once the run has made its
// repairs. A run must then not be refused.
func (g *group) canSpareNode() bool {
	d := &g.declared.group
	declared, members, out, leaving := d.byName(), maps.Clone(g.members), map[string]bool{}, 0
	for name, node := range declared {
		if members[name] = true; node.Rests {
			out[name] = true
		}
	}
	for _, server := range g.census().Servers {
		members[server.Name] = true
		switch node, isDeclared := declared[server.Name]; {
		case !isDeclared && server.Serves():
			leaving++
		case isDeclared && node.Keeps(server) && g.isDown(server):
			out[server.Name] = true
		}
	}
	needed := 1 + onlyIf(g.isBehindAPI(), len(members)/2)
	staying := len(declared) - len(out)
	return len(out) < d.maxUnavailable && staying >= needed && staying+leaving-1 >= needed
}

// repair makes the program one that must succeed: no node rests or leaves, and each that is down gets a new server.
func (g *group) repair() {
	d, census := &g.declared.group, g.census()
	for i := range d.nodes {
		node, name := &d.nodes[i], groupNodeName(i)
		node.rests, node.declared = false, node.declared || g.members[name]
		for _, server := range census.Servers {
			if server.Name != name {
				continue
			}
			if node.declared = true; g.isDown(server) {
				node.generation = g.nextGeneration()
			}
		}
	}
	g.changedMind = true
	g.declare()
}

// removeOrphans deletes each server that a stopped run has made for a node which is no longer declared. The last run
// must have named it.
func (g *group) removeOrphans() {
	for _, server := range g.census().Servers {
		if _, isDeclared := g.declared.group.byName()[server.Name]; !isDeclared && !server.InUse && g.unfinished {
			require.Contains(g.t, g.lastOutput, fmt.Sprint("hcloud server delete ", server.ID), "it is left in silence")
			g.allow("a server that the state lacks stays, with a warning")
			g.cloud.RemoveServer(server.ID)
		}
	}
}
