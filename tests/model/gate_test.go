package model_test

import (
	"maps"
	"slices"

	"github.com/stretchr/testify/require"
)

const gateType = "hcloudx:index:HealthGate"

// A gate is a HealthGate on the component. Its ports and servers follow the component's, so that it can always open.
type gate struct {
	declared, namesPorts, namesServers bool
	trigger, timeout                   string
}

func editGate(w *world, d *declaration) {
	d.gate = gate{declared: !w.chance(5), namesPorts: w.chance(2), namesServers: w.chance(2), trigger: pick(w, "", "v1", "v2"), timeout: "10s"}
}

// gateInputs is nil if the program has no gate.
func (w *world) gateInputs() map[string]any {
	d := &w.declared
	if !d.gate.declared || !w.canServe() {
		return nil
	}
	return withoutZeros(map[string]any{
		"loadBalancerId": "${api.loadBalancerId}", "timeout": d.gate.timeout,
		"ports":     onlyIf(d.gate.namesPorts, slices.Sorted(maps.Keys(d.listeners()))),
		"serverIds": onlyIf(d.gate.namesServers, formatIDs(d.servers...)),
		"triggers":  onlyIf(d.gate.trigger != "", []string{d.gate.trigger}),
	})
}

// sickenAtGate makes the gate wait again while no server is healthy. The run must fail, and leave the cloud as it is.
func (w *world) sickenAtGate() {
	d := &w.declared
	if w.gateInputs() == nil || d.dedicated { // A dedicated server is always healthy.
		return
	}
	w.tally.add("gates on sick servers")
	w.setSick(true)
	before, patience := w.liveParts(), d.gate.timeout
	d.gate.trigger, d.gate.timeout = w.uniqueName("roll"), "1s"
	w.writeProgram(w.declaredInputs())

	require.Contains(w.t, w.run(up, fault{}).errors(), "is unhealthy")
	require.Equal(w.t, before, w.liveParts())

	d.gate.timeout = patience
	w.setSick(false)
}

func (w *world) setSick(sick bool) {
	if sick == w.sick {
		return
	}
	w.sick = sick
	status := map[bool]string{false: "healthy", true: "unhealthy"}[sick]
	w.note("outside: every server is %s", status)
	for _, id := range w.nodes {
		w.saboteur.setHealth(id, status)
	}
}
