package model_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

func TestEveryStepOfAGroupConvergesAndDoesNoHarm(t *testing.T) {
	t.Parallel()
	seen := &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(seen) })
	for i := range uint64(*groups) {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			g := newGroup(newWorld(t, random, drawReadings(random), seen))
			g.declare()
			g.insist(up)
			g.settle()
			for range *groupSteps {
				g.step()
			}
			g.insist(destroy.with(g.refreshIfOwed()...))
			require.Empty(t, g.ours())
			require.Empty(t, g.servers())
			g.checkStrangers()
		})
	}
}

// A group is a world whose program has a NodeGroup behind its load balancer.
type group struct {
	*world
	ledger
	// settledIDs are the servers that the last step ended with, by name.
	settledIDs map[string]int64
	// lostToSickness has the nodes whose servers the present sick version has cost.
	lostToSickness map[string]bool
	// changedMind is true if the program has been edited since a run failed.
	changedMind bool
	lastOutput  string
}

func newGroup(w *world) *group {
	g := &group{world: w, ledger: newLedger()}
	w.component, w.saboteur.census = g, g.census
	w.declared.role = pick(w, "", ingress)
	w.declared.group = groupDeclaration{version: "v", serverType: "cx33", team: "team", maxUnavailable: pick(w, 1, 2)}
	for i := range pick(w, 3, 3, 4, 5) {
		w.declared.group.nodes[i].declared = true
	}
	w.tally.add("groups behind " + map[bool]string{false: "an ingress", true: "the API"}[g.isBehindAPI()])
	return g
}

func (g *group) isBehindAPI() bool { return g.declared.role != ingress }

// step changes something, lets up to two runs go wrong, and then insists.
func (g *group) step() {
	g.note("---")
	g.tally.add("steps")
	previous := g.declared.clone()
	if g.chance(3) {
		g.loseNode()
	}
	switch kind := g.random.IntN(6); {
	case kind == 0:
		g.trySickVersion(previous)
	case kind == 1 && g.earlier != nil:
		g.revertLastStep()
	default:
		g.applySome(groupEdits, pick(g.world, 1, 1, 2, 3))
	}
	g.declare()
	for range pick(g.world, 1, 1, 2) {
		if g.attempt(g.drawUp(), onlyIf(!g.chance(4), g.drawFault())) {
			g.settle()
			return
		}
		g.maybeChangeMind(previous)
	}
	g.insist(up.with(g.refreshIfOwed()...))
	g.settle()
}

// trySickVersion deploys a version that never answers, perhaps twice, and then declares a sound one.
func (g *group) trySickVersion(previous declaration) {
	g.tally.add("edit: a sick version")
	g.applySome(groupEdits, pick(g.world, 0, 0, 1))
	g.declared.group.version, g.lostToSickness = g.uniqueName(sickPrefix), map[string]bool{}
	g.declare()
	for range pick(g.world, 1, 2) {
		o := g.try(g.drawUp(), onlyIf(g.chance(3), g.drawFault()))
		require.False(g.t, o.finished(), "a sick version went unnoticed")
	}
	if g.changedMind = true; g.chance(3) {
		editVersion(g.world, &g.declared)
	} else {
		g.declared = previous.clone()
	}
}

func (g *group) drawUp() command {
	refreshes := g.chance(6) || g.refreshOwed != "" && g.chance(2)
	return up.with(slices.Concat(
		onlyIf(refreshes, []string{"--refresh"}), onlyIf(g.chance(4), []string{"--continue-on-error"}),
	)...)
}

func (g *group) maybeChangeMind(previous declaration) {
	switch pick(g.world, "revert", "edit", "", "") {
	case "revert":
		g.tally.add("reverts after an unfinished run")
		g.declared = previous.clone()
	case "edit":
		g.tally.add("edits after an unfinished run")
		g.applySome(groupEdits, 1)
	default:
		return
	}
	g.changedMind = true
	g.declare()
}

// run judges a command's writes. Some updates follow a preview, and must then not be refused if that has passed.
func (g *group) run(c command, f fault) outcome {
	d := &g.declared.group
	passedPreview := c.has("up") && g.settled != nil && g.chance(3) && g.passesPreview(c)
	began := g.census()
	o := g.execute(g.stack, c, f)
	g.census() // The last write may have made a server, whose generation is the one declared now.
	g.requireNoHarm(c, harm.JudgeGroup(harm.GroupRun{
		Writes: o.writes, Declared: onlyIf(c.has("up"), d.byName()), MaxUnavailable: d.maxUnavailable,
		BehindAPI: g.isBehindAPI(), FollowsFailure: g.unfinished,
		SickVersion: onlyIf(isSick(d.version), d.version), Lost: g.lostToSickness,
	}), fmt.Sprintf("%+v", began))
	if o.hung {
		g.allowHang(c, o)
	}
	if passedPreview && o.struck == "" {
		require.NotRegexp(g.t, groupRefusal, o.errors(), "the preview has passed")
	}
	g.lastOutput = oneLine(o.Output)
	g.noteEnd(o)
	return o
}

// passesPreview previews an update. It may fail only as the update may.
func (g *group) passesPreview(c command) bool {
	preview := command{"preview"}.with(onlyIf(c.has("--refresh"), []string{"--refresh"})...)
	var o outcome
	o.Result, o.damage = g.saboteur.run(func() (*sandbox.Command, error) {
		return g.stack.Start(g.t.Context(), preview...)
	}, fault{})
	g.noteRun(preview, fault{}, o)
	for _, write := range o.writes {
		require.Equal(g.t, harm.Refused, write.Outcome, "a preview has sent %s", write)
	}
	if o.Err != nil {
		g.allowanceFor(c, o, nil)
	}
	return o.Err == nil
}

// settle requires the declared servers, those in service as the only targets, and an empty preview.
func (g *group) settle() {
	g.removeOrphans()
	declared, census := g.declared.group.byName(), g.census()
	ids, outputs, inService := map[string]int64{}, map[string]any{}, 0
	for _, server := range census.Servers {
		require.Contains(g.t, declared, server.Name)
		g.checkServer(server, declared[server.Name])
		ids[server.Name], outputs[server.Name] = server.ID, fmt.Sprint(server.ID)
		g.inUse[server.ID], g.members[server.Name] = true, true
		// A generation that has changed twice in one step may have been given one server.
		g.generations[server.ID] = declared[server.Name].Generation
		inService += onlyIf(server.IsTarget, 1)
	}
	require.Len(g.t, ids, len(declared))
	for _, server := range g.servers() {
		require.Equal(g.t, g.declared.group.team, server.Labels["team"], "the label of %s", server.Name)
		require.Len(g.t, server.PrivateNet, 1, "the networks of %s", server.Name)
	}
	lb, _ := g.own()
	require.Len(g.t, lb.Targets, inService)
	exported, err := g.stack.Outputs()
	require.NoError(g.t, err)
	require.Equal(g.t, outputs, exported["serverIds"])

	if g.unfinished {
		g.tally.add("empty previews")
		preview := g.preview()
		require.Empty(g.t, preview.Changes(), preview.Output)
	} else {
		g.maybeCheckPreview()
	}
	g.earlier, g.settled, g.unsettled = g.settled, new(g.declared.clone()), unsettled{}
	g.settledIDs, g.changedMind = ids, false
}

func (g *group) checkServer(server harm.Server, node harm.Node) {
	require.Equal(g.t, node.Version, server.Version, "the version of %s", server.Name)
	require.Equal(g.t, node.Type, server.Type, "the type of %s", server.Name)
	require.Equal(g.t, !node.Rests, server.IsTarget, "whether %s is a target", server.Name)
	require.True(g.t, server.Answers || g.dead[server.ID] || node.Rests, "%s has been left off", server.Name)
	if server.ID == g.settledIDs[server.Name] {
		require.Equal(g.t, node.Generation, server.Generation, "%s has kept its server", server.Name)
	}
}
