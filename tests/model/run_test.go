package model_test

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// A command is what the user types: up or destroy, and its flags.
type command []string

var (
	up      = command{"up"}
	destroy = command{"destroy"}
)

func (c command) with(flags ...string) command { return slices.Concat(c, flags) }
func (c command) has(word string) bool         { return slices.Contains(c, word) }
func (c command) String() string               { return strings.Join(c, " ") }

type outcome struct {
	sandbox.Result
	damage
}

// finished is false after Ctrl-C, since the engine reports success if that comes while it is deleting.
func (o outcome) finished() bool {
	return o.Err == nil && o.struck != interrupted && o.struck != killed
}

func (o outcome) errors() string { return oneLine(strings.Join(o.Messages("error"), " ")) }

// run runs a command on the stack, judges its writes, and notes what follows from it for later runs.
func (w *world) run(c command, f fault) outcome {
	run := w.aboutToRun(c)
	before := w.ours()
	o := w.runJudged(w.stack, c, f, run)
	w.checkIgnored(c, before)
	w.tried = append(w.tried, onlyIf(c.has("up"), w.declared.clone()))

	if lb, _ := w.own(); len(lb.PrivateNet) > 0 {
		w.addresses = append(w.addresses, lb.PrivateNet[0].IP)
	}
	w.checkResizeIsMentioned(c, o)
	w.noteUnrecorded(run, o)
	if !c.has("up") || o.struck != "" && o.Err == nil {
		w.mayHaveDroppedParts = true
	}
	w.removeDroppedRecords(c)
	w.forgetHandIfRead(o.writes)
	w.noteEnd(o)
	return o
}

const afterAKill = "a kill"

// noteEnd unlocks the stack after a kill.
func (w *world) noteEnd(o outcome) {
	w.unfinished = w.unfinished || !o.finished()
	if o.struck == killed {
		w.oweRefresh(afterAKill)
		w.cli("cancel", "--yes")
	}
}

// aboutToRun tells the judge how things stand and what the user asks for.
func (w *world) aboutToRun(c command) harm.Run {
	run := w.standing()
	run.Foreign, run.HalfMade = w.foreignParts(), run.ID != w.settledID && run.ID != w.adoptedID
	if c.has("up") {
		run.Declared, run.WantsProtection, run.AcceptsOutage = w.declaredParts(), w.declared.protected, w.declared.acceptsOutage
		w.allowMovingBack(run)
	}
	w.addStrangersRecords(&run, c)
	lb, _ := w.own()
	run.ByHand, run.Unrecorded = w.ignoredValues(lb), maps.Clone(w.unrecorded)
	maps.Copy(run.ByHand, w.stillByHand(c))
	run.UnderProtect, run.UnderRetain = w.stillKept(c, run.Live)
	return run
}

func (w *world) standing() harm.Run {
	lb, _ := w.own()
	return harm.Run{ID: lb.ID, Live: w.liveParts(), Protected: lb.Protection.Delete, Strangers: w.untouchableIDs(), Before: w.saboteur.traffic()[lb.ID]}
}

func (w *world) untouchableIDs() []int64 { return append([]int64{w.certificate}, w.strangerIDs...) }

func (w *world) runJudged(stack *sandbox.Stack, c command, f fault, run harm.Run) outcome {
	o := w.execute(stack, c, f)
	for _, lb := range w.ours() {
		run.After = w.saboteur.traffic()[lb.ID]
	}
	w.requireNoHarm(c, harm.Judge(o.completes(run)), run.Live)
	return o
}

func (w *world) execute(stack *sandbox.Stack, c command, f fault) outcome {
	var o outcome
	w.cloud.SetActionTime(w.actionTime)
	o.Result, o.damage = w.saboteur.run(func() (*sandbox.Command, error) {
		return stack.Start(w.t.Context(), sandbox.Unattended(c[0], c[1:]...)...)
	}, f)
	w.cloud.SetActionTime(0)
	// Whatever the run started has now ended, and no target looks healthier than it is.
	time.Sleep(max(w.actionTime, onlyIf(w.saboteur.hopeful && len(o.writes) > 0, timeToFail)))
	w.noteRun(c, f, o)
	w.noteTakenRecords(o.writes)
	w.tally.addMany("writes judged", len(o.writes))
	return o
}

// completes tells the judge what happened.
func (o outcome) completes(run harm.Run) harm.Run {
	run.Writes, run.Succeeded, run.Killed, run.Hindered = o.writes, o.Err == nil, o.struck == killed, o.struck != ""
	return run
}

func (w *world) requireNoHarm(c command, violations []harm.Violation, began any) {
	broken := map[harm.Rule]bool{}
	for _, violation := range violations {
		w.note("  HARM: %s", violation)
		broken[violation.Rule] = true
	}
	if len(broken) > 0 {
		w.note("  the run began with %v", began)
		for rule := range broken {
			w.tally.add("HARM: " + string(rule))
		}
		w.t.Fatalf("`%s` did harm: %q", c, slices.Sorted(maps.Keys(broken)))
	}
}

// preview must succeed.
func (w *world) preview(flags ...string) sandbox.Result {
	w.tally.add("engine runs")
	result, _ := w.saboteur.run(func() (*sandbox.Command, error) {
		return w.stack.Start(w.t.Context(), command{"preview"}.with(flags...)...)
	}, fault{})
	require.NoError(w.t, result.Err)
	return result
}

// cli runs a command that does not reach the cloud.
func (w *world) cli(args ...string) {
	w.note("%s", command(args))
	require.NoError(w.t, w.stack.Run(w.t.Context(), args...).Err)
}
