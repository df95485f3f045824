package model_test

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const (
	mistypedSelector = "role=wroker"
	sickSelector     = "pool=sick"
)

// mistakes are valid inputs that leave a port with no healthy target.
var mistakes = []edit{
	{"a selector that matches nothing", func(_ *world, d *declaration) { d.targetOnly(mistypedSelector) }},
	{"a selector of sick servers", func(_ *world, d *declaration) { d.targetOnly(sickSelector) }},
	{"a dead port", func(w *world, d *declaration) {
		port := pick(w, slices.Sorted(maps.Keys(d.listeners()))...)
		s := d.services[port]
		s.destination = deadPort
		d.services[port] = s
	}},
}

func (d *declaration) targetOnly(selector string) {
	d.selectors, d.servers, d.dedicated = []string{selector}, nil, false
}

// correctMistakes keeps one that was forced through from spoiling the rest of a life.
func (d *declaration) correctMistakes() {
	d.acceptsOutage = false
	if slices.Contains(d.selectors, mistypedSelector) || slices.Contains(d.selectors, sickSelector) {
		d.selectors = nil
	}
	for port, s := range d.services {
		s.destination = onlyIf(s.destination != deadPort, s.destination)
		d.services[port] = s
	}
}

// canServe reports whether every declared port would have a healthy target while the nodes are healthy.
func (w *world) canServe() bool {
	d := &w.declared
	if slices.ContainsFunc(slices.Collect(maps.Values(d.services)), func(s service) bool { return s.destination == deadPort }) {
		return false
	}
	return d.dedicated || len(d.servers) > 0 || !slices.Contains(d.selectors, sickSelector) && w.targetsAServer(d)
}

// makeMistakeAndRevert requires a mistake to fail as often as it is run, and a revert to mend it with no --refresh.
// Mistakes also come up among the edits, where they meet other changes and faults.
func (w *world) makeMistakeAndRevert() {
	if was := w.settled; was == nil || was.option != "" || was.acceptsOutage || w.sick || !w.servesOnEveryPort() {
		return
	}
	w.tally.add("mistakes that are reverted")
	w.applySome(mistakes, 1)
	w.component.declare()
	for range pick(w, 1, 2) {
		require.Regexp(w.t, w.outageMessage(), w.component.run(up, fault{}).errors(), "the mistake was not reported")
	}
	w.declared = w.settled.clone()
	w.component.declare()
	w.insist(up)
	w.component.settle()
}

func (w *world) servesOnEveryPort() bool {
	return !w.handedOver && !slices.Contains(slices.Collect(maps.Values(w.saboteur.traffic()[w.ours()[0].ID])), false)
}

// revertLastStep goes back to the program of the step before the last, if there was one.
func (w *world) revertLastStep() {
	if w.earlier != nil {
		w.tally.add("reverts of the last step")
		w.declared = w.earlier.clone()
	}
}

// deployCopy runs the same program as a second stack, as for staging, and destroys that. It must get nothing of the first.
func (w *world) deployCopy() {
	run := harm.Run{Strangers: w.untouchableIDs(), OthersRecords: w.liveRecords()}
	adopts := w.adoptedID != 0
	for _, lb := range w.ours() {
		// After a rename the copy may find nothing in its way, and make a load balancer of its own.
		if lb.Name != w.declaredSettings(lb)[harm.Name] || adopts && lb.Name != adoptedName {
			return
		}
		run.Strangers = append(run.Strangers, lb.ID)
	}
	for _, certificate := range w.managedCertificates() {
		run.Strangers = append(run.Strangers, certificate.ID)
	}
	refusal := map[bool]string{false: "belongs to load balancer", true: "adoptFrom"}[adopts]
	w.tally.add("copies of the program, refused with " + refusal)
	w.note("a second stack has the same program")

	second := w.newStack()
	require.NoError(w.t, second.SetProgram(w.program))
	require.Contains(w.t, w.runJudged(second, up, fault{}, run).errors(), refusal)
	if w.declared.option != protect { // It would keep the component itself.
		require.NoError(w.t, w.runJudged(second, destroy, fault{}, run).Err)
	}
}
