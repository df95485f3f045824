package model_test

import (
	"fmt"
	"maps"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// end gives up on a last run, which may have failed half-way, and destroys the stack.
func (w *world) end() {
	w.note("--- the end")
	w.tally.add("steps")
	w.serveAsController()
	w.declareMuch()
	f := w.drawFault()
	if w.adopting && w.chance(2) {
		f = fault{kind: forbidden, aim: anyWrite, times: 1} // It stops before the load balancer is taken over.
	}
	last := w.try(up, f)
	if !last.finished() {
		w.tally.add("destroys after an unfinished run")
	}

	if lb, _ := w.own(); lb.Labels[ownerLabel] != "" && w.chance(3) && !isBare(lb) && w.mayBeAdoptedSafely(last) {
		w.loseToSecondStack()
	} else {
		w.destroyForGood()
		w.checkNothingIsLeft()
	}
	w.checkStrangers()
}

// destroyForGood may first fail, and must not lose a safeguard by that.
func (w *world) destroyForGood() {
	if w.chance(2) {
		w.try(destroy, pick(w, w.drawFatalFault(), fault{kind: staleToken}))
	}
	w.insist(destroy)
}

// isBare recognises what the component refuses to adopt from another.
func isBare(lb schema.LoadBalancer) bool {
	return len(lb.PrivateNet)+len(lb.Services)+len(lb.Targets) == 0
}

// declareMuch gives the last run many kinds of thing to leave behind.
func (w *world) declareMuch() {
	d := &w.declared
	d.hostname, d.dns = "last."+zoneName, true
	if w.chance(2) {
		d.additional = append(d.additional, "*.last."+zoneName)
	}
	if w.chance(2) { // The certificate comes first, so a run that fails at once would get no further.
		d.services[9443] = service{protocol: "https", managed: true}
	}
	d.location = pick(w, "", "", "nbg1", "hel1")
	d.protected = d.protected || w.chance(5)
	w.declare()
}

func (w *world) checkNothingIsLeft() {
	if left := w.liveParts(); len(left) > 0 && !w.mayOutliveDestroy() {
		require.Fail(w.t, "the destroy left something behind", "%v", left)
	}
}

// loseToSecondStack lets another stack adopt the load balancer. The first must then keep off it, whatever it is told.
func (w *world) loseToSecondStack() {
	w.tally.add("adoptions by a second stack")
	lb, _ := w.own()
	inputs := map[string]any{
		"clusterName": "prod", "adopt": fmt.Sprint(lb.ID), "adoptFrom": lb.Labels[ownerLabel],
		"type": "lb31", "labelSelectors": []string{"pool=second"},
		"defaultServices": false, "services": []any{map[string]any{"listenPort": 7000}},
	}
	declared := harm.Parts{loadBalancerPart: "", attachmentPart: ""}
	second := w.newStack()
	deploy := func() {
		w.note("a second stack declares %s", describeChanges(nil, inputs))
		require.NoError(w.t, second.SetProgram(programOf(inputs, nil)))
		run := w.standing()
		run.Declared, run.Foreign, run.WantsProtection = maps.Clone(declared), run.Live, run.Protected
		require.True(w.t, w.runJudged(second, up, fault{}, run).finished(), "the second stack failed")
	}
	deploy()
	if len(lb.PrivateNet) > 0 && w.chance(2) {
		pin := hostOf(w.subnetOf(lb.PrivateNet[0].IP), 77)
		inputs["privateIp"], declared[attachmentPart] = pin, pin+"/32"
		deploy()
	}
	w.strangerIDs, w.lost = append(w.strangerIDs, lb.ID), true
	w.strangers = w.describeStrangers()

	w.note("the first stack goes on")
	if !w.chance(3) {
		w.editInputs(w.random.IntN(2))
		w.try(up.with(onlyIf(w.chance(3), []string{"--refresh"})...), fault{})
	}
	w.destroyForGood()
}
