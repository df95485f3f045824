package model_test

import (
	"fmt"
	"maps"
	"reflect"

	"github.com/stretchr/testify/require"
)

// step changes something, and requires the cloud to end as declared.
func (w *world) step() {
	w.note("---")
	w.tally.add("steps")
	w.serveAsController()
	if w.settled != nil && w.chance(6) {
		w.makeMistakeAndRevert()
	} else if w.settled != nil && w.chance(6) {
		w.deployCopy()
	}
	previous := w.declared.clone()
	w.stir()
	w.maybeForgetOverwrite()
	w.converge(previous, func(f fault) fault { return f })
}

// converge lets up to three runs go wrong, and then insists. aim may put another fault in the place of the one drawn.
func (w *world) converge(previous declaration, aim func(fault) fault) {
	attempts, drawFault := 1, w.drawFault
	if w.chance(5) {
		attempts, drawFault = pick(w, 2, 3), w.drawFatalFault
	}
	for attempt := range attempts {
		if w.attempt(w.drawUp(), aim(drawFault())) {
			w.component.settle()
			return
		}
		w.tally.add(fmt.Sprint("unfinished runs in a row: ", attempt+1))
		w.maybeChangeMind(previous)
	}
	w.insist(up.with(w.refreshIfOwed()...))
	w.component.settle()
}

// stir gives the next run something to do.
func (w *world) stir() {
	if w.settled == nil {
		w.editInputs(w.random.IntN(6))
		return
	}
	switch kind := w.random.IntN(16); {
	case kind < 2 && w.earlier != nil:
		w.revertLastStep()
		w.declare()
		return
	case kind == 2 && w.settled.option == "" && w.adoptedID == 0:
		w.destroyByMistake()
	case kind < 5, w.oftenByHand && w.chance(3):
		w.setByHand()
	case kind < 8:
		w.editOutside()
	case kind < 12:
		w.sickenAtGate()
	}
	w.declared.correctMistakes()
	w.drawOption()
	w.editInputs(pick(w, 0, 1, 1, 1, 2, 2, 3))
}

// drawUp gives --refresh more often when there is something to find.
func (w *world) drawUp() command {
	tempted := w.refreshOwed != "" && w.byHand == nil || len(w.declared.ignored) > 0
	return up.with(onlyIf(w.chance(6) || tempted && w.chance(2), []string{"--refresh"})...)
}

// attempt runs a command under a fault, and reports whether the cloud must now be as declared.
func (w *world) attempt(c command, f fault) bool {
	stale := w.refreshOwed != "" && !c.has("--refresh")
	o := w.try(c, f)
	// Without a fault, the user follows the error's advice half of the time, and otherwise may think again.
	if stale || !o.finished() && (o.struck != "" || w.chance(2)) {
		return false
	}
	w.followRemedies(c, o)
	return true
}

// maybeChangeMind acts as people do after a failure: they revert the commit, or push another.
func (w *world) maybeChangeMind(previous declaration) {
	before := w.inputs
	switch pick(w, "revert", "edit", "", "") {
	case "revert":
		w.tally.add("reverts after an unfinished run")
		w.declared = previous.clone()
		w.component.declare()
	case "edit":
		w.tally.add("edits after an unfinished run")
		w.applySome(w.edits, 1)
		w.component.declare()
	}
	if !reflect.DeepEqual(before, w.inputs) {
		w.oweRefresh("inputs changed after a failure")
	}
}

// destroyByMistake starts a destroy, which a fault may stop anywhere. The step then brings everything back.
func (w *world) destroyByMistake() {
	w.tally.add("destroys followed by up")
	f := w.drawFault()
	f.skip = w.random.IntN(3) // A destroy has few writes.
	w.try(destroy, f)
	w.oweRefresh("a destroy")
	w.mayMove, w.locations = true, append(w.locations, defaultLocation)
}

// settle checks the cloud against the declaration, which becomes the starting point of the next step.
func (w *world) settle() {
	w.removeAllowedLeftovers()
	w.mendSharedLabels()
	w.checkCloud()
	w.checkStrangers()
	w.maybeCheckPreview()
	w.noteSettledInputs()
	lb, _ := w.own()
	w.earlier, w.settled, w.settledID = w.settled, new(w.declared.clone()), lb.ID
	w.unsettled = unsettled{options: []string{w.declared.option}, kept: w.liveParts()}
}

// noteSettledInputs tallies inputs that mending may have taken back, and forgets what was set by hand and is now undone.
func (w *world) noteSettledInputs() {
	d := &w.declared
	maps.DeleteFunc(w.handSet, func(setting string, _ bool) bool { return !d.ignores(setting) })
	for input, given := range map[string]bool{
		"role combined": d.role == combined, "network by " + d.networkBy: d.networkBy != "", d.route + " targets": d.route != "",
		"ignoreChanges": len(d.ignored) > 0, "ignoreChanges and a value set by hand": len(w.handSet) > 0,
	} {
		if given {
			w.tally.add("settled with " + input)
		}
	}
}

func (w *world) maybeCheckPreview() {
	if w.chance(6) { // It costs as much as a run.
		w.tally.add("empty previews")
		preview := w.preview("--refresh")
		require.Empty(w.t, preview.Changes(), preview.Output)
	}
}
