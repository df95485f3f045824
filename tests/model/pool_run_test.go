package model_test

import (
	"maps"
	"slices"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// run runs a command on the pool. Its writes are judged once for each member, once for the names, and by what resolvers hold.
func (p *pool) run(c command, f fault) outcome {
	names, members := p.aboutNames(c), p.aboutMembers(c)
	for set, address := range p.strangersRecords {
		p.resolvers.Assume(set, address)
	}
	before := p.ours()
	o := p.execute(p.stack, c, f)

	violations := p.resolvers.Judge(harm.PoolRun{Declared: names.Declared, Addresses: o.addresses, Sick: p.sick, Writes: o.writes})
	began := map[int64]harm.Parts{0: names.Live}
	for i, member := range members {
		member.After = p.saboteur.traffic()[member.ID]
		members[i], began[member.ID] = o.completes(member), member.Live
		violations = append(violations, harm.Judge(members[i])...)
		p.noteUnrecordedServices(member, o)
	}
	p.requireNoHarm(c, slices.Concat(violations, harm.Judge(o.completes(names))), began)
	p.checkIgnored(c, before)

	if slices.ContainsFunc(o.Messages("info"), func(line string) bool { return strings.Contains(line, "resolvers may still") }) {
		p.tally.add("runs that waited for the TTL")
		require.True(p.t, c.has("up"), "a destroy waited")
	}
	p.tally.addMany("members deleted by up", onlyIf(c.has("up"), len(slices.DeleteFunc(members, p.exists))))
	for _, set := range p.removeDroppedRecords(c) {
		p.resolvers.Forget(set)
	}
	p.noteEnd(o)
	return o
}

func (p *pool) exists(member harm.Run) bool { return slices.Contains(idsOf(p.ours()), member.ID) }

func (p *pool) aboutNames(c command) harm.Run {
	members := p.ours()
	run := harm.Run{Live: p.liveRecords(members...), Strangers: p.untouchableIDs()}
	if len(members) > 0 {
		run.ID = members[0].ID
	}
	for set := range run.Live {
		run.Live[set] = harm.Current // A pool changes even a stale one in place.
	}
	if c.has("up") {
		run.Declared = p.declared.records()
	}
	p.addStrangersRecords(&run, c)
	return run
}

// aboutMembers has a run for each member. To one whose location has left, the command is a destroy.
func (p *pool) aboutMembers(c command) (runs []harm.Run) {
	for _, lb := range p.ours() {
		run := harm.Run{ID: lb.ID, Live: partsOf(lb), HalfMade: !slices.Contains(p.settledMembers, lb.ID), Unrecorded: maps.Clone(p.unrecorded)}
		run.ByHand, run.Before = p.ignoredValues(lb), p.saboteur.traffic()[lb.ID]
		if c.has("up") && slices.Contains(p.declared.locations, lb.Location.Name) {
			run.Declared, run.AcceptsOutage = p.declaredParts(), lb.Location.Name == p.declared.standby
		}
		runs = append(runs, run)
	}
	return runs
}

// noteUnrecordedServices is [world.noteUnrecorded] for one member.
func (p *pool) noteUnrecordedServices(member harm.Run, o outcome) {
	o.writes = slices.DeleteFunc(slices.Clone(o.writes), func(w harm.Write) bool { return w.ID != member.ID || w.Part.Kind != harm.Service })
	p.noteUnrecorded(member, o)
}

func idsOf(lbs []schema.LoadBalancer) (ids []int64) {
	for _, lb := range lbs {
		ids = append(ids, lb.ID)
	}
	return ids
}
