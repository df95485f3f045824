package model_test

import (
	"maps"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// A ledger has what the API does not show of a group's servers.
type ledger struct {
	generations map[int64]int
	inUse       map[int64]bool
	// dead are the servers that have crashed, or that someone has powered off.
	dead    map[int64]bool
	members map[string]bool
}

func newLedger() ledger {
	return ledger{map[int64]int{}, map[int64]bool{}, map[int64]bool{}, map[string]bool{}}
}

func (g *group) servers() []schema.Server {
	return slices.DeleteFunc(g.cloud.Servers(), func(s schema.Server) bool { return !strings.HasPrefix(s.Name, groupPrefix) })
}

// census describes the group, and brings the ledger up to date. The saboteur calls it before each write, so a server
// of a sick version is sick before it can become a target.
func (g *group) census() (census harm.Census) {
	declared, targets, exists := g.declared.group.byName(), harm.Parts{}, map[string]bool{}
	for _, lb := range g.ours() {
		maps.Copy(targets, targetsOf(lb))
	}
	for _, server := range g.servers() {
		id, version := server.ID, g.cloud.UserData(server.ID)
		if _, isKnown := g.generations[id]; !isKnown {
			g.generations[id] = declared[server.Name].Generation
			if isSick(version) {
				g.saboteur.setHealth(id, "unhealthy")
			}
		}
		isTarget := targets.Has(harm.Target.Of(id))
		if exists[server.Name] = true; isTarget {
			g.inUse[id], g.members[server.Name] = true, true
		}
		census.Servers = append(census.Servers, harm.Server{
			ID: id, Name: server.Name, Type: server.ServerType.Name, Version: version, Generation: g.generations[id],
			Answers: server.Status == "running" && !g.saboteur.sick[id], IsTarget: isTarget, InUse: g.inUse[id],
		})
	}
	maps.DeleteFunc(g.members, func(name string, _ bool) bool {
		_, isDeclared := declared[name]
		return !isDeclared && !exists[name]
	})
	census.Members = slices.Sorted(maps.Keys(g.members))
	return census
}

// isDown reports whether a server does not answer for a reason that is not the group's doing.
func (g *group) isDown(s harm.Server) bool { return !s.Answers && (g.dead[s.ID] || isSick(s.Version)) }
