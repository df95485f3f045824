package model_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const (
	smallestType        = "lb11"
	portsOfSmallestType = 5
)

var settingEdits = []edit{
	{"name", func(w *world, d *declaration) { d.name = pick(w, "", "kube", "kube api") }},
	{"type", func(w *world, d *declaration) { d.lbType = pick(w, "", "lb21") }},
	{"algorithm", func(w *world, d *declaration) { d.algorithm = pick(w, "", "least_connections") }},
	{"labels", func(w *world, d *declaration) { d.team = pick(w, "", "red", "blue") }},
	{"ignoreChanges", editIgnored},
}

func editIgnored(w *world, d *declaration) {
	d.ignored = onlyIf(!w.chance(3), someOf(w, harm.Type, harm.Algorithm, harm.Name, harm.Labels))
}

// dwellOnSettings makes a life ignore settings from its start, and edit them, by hand too, more often than all else.
func (w *world) dwellOnSettings() {
	w.tally.add("lives: mostly about settings")
	w.edits, w.oftenByHand = slices.Concat(w.edits, slices.Repeat(settingEdits, 4)), true
	editIgnored(w, &w.declared)
}

func (d *declaration) ignores(setting string) bool { return slices.Contains(d.ignored, setting) }

func (d *declaration) ignore(setting string) {
	if !d.ignores(setting) {
		d.ignored = append(d.ignored, setting)
	}
}

// mendType makes room for the ports. A type that is ignored cannot grow.
func (w *world) mendType(d *declaration, ports int) {
	if ports <= portsOfSmallestType {
		return
	}
	d.lbType = "lb21"
	if slices.ContainsFunc(w.ours(), func(lb schema.LoadBalancer) bool { return lb.LoadBalancerType.Name == smallestType }) {
		d.ignored = slices.DeleteFunc(d.ignored, func(setting string) bool { return setting == harm.Type })
	}
}

// settingsOf leaves out the labels that say who has the load balancer.
func settingsOf(lb schema.LoadBalancer) harm.Settings {
	labels := maps.Clone(lb.Labels)
	delete(labels, ownerLabel)
	delete(labels, controllerLabel)
	return harm.Settings{harm.Name: lb.Name, harm.Type: lb.LoadBalancerType.Name, harm.Algorithm: lb.Algorithm.Type, harm.Labels: fmt.Sprint(labels)}
}

// declaredSettings takes lb for its location, which is in the name of a pool's member.
func (w *world) declaredSettings(lb schema.LoadBalancer) harm.Settings {
	d := &w.declared
	role := cmp.Or(d.role, "control-plane")
	return harm.Settings{
		harm.Name:      cmp.Or(d.name, onlyIf(w.adoptedID != 0, adoptedName), "prod-"+role) + onlyIf(d.locations != nil, "-"+lb.Location.Name),
		harm.Type:      cmp.Or(d.lbType, smallestType),
		harm.Algorithm: cmp.Or(d.algorithm, "round_robin"),
		harm.Labels:    fmt.Sprint(withoutZeros(map[string]any{"cluster": "prod", "role": role, "team": d.team})),
	}
}

// checkSettings leaves those that are ignored to [world.checkIgnored], which has followed every run.
func (w *world) checkSettings(lb schema.LoadBalancer) {
	want, got := w.declaredSettings(lb), settingsOf(lb)
	for _, setting := range w.declared.ignored {
		want[setting] = got[setting]
	}
	require.Equal(w.t, want, got)
	require.NotEmpty(w.t, lb.Labels[ownerLabel], "the owner")
	require.Equal(w.t, onlyIf(lb.ID == w.servedID, controllerService), lb.Labels[controllerLabel])
}

// ignoredValues tells the judge what no write may change, not even one that a fault stops.
func (w *world) ignoredValues(lb schema.LoadBalancer) harm.Settings {
	values := settingsOf(lb)
	values[harm.Labels] = lb.Labels[harm.HandLabel]
	maps.DeleteFunc(values, func(setting, _ string) bool { return !w.declared.ignores(setting) })
	return values
}

// checkIgnored requires a run to keep the live value of each ignored setting, also in a load balancer that replaces another.
// One with no predecessor gets the declared value.
func (w *world) checkIgnored(c command, before []schema.LoadBalancer) {
	for _, lb := range onlyIf(c.has("up"), w.ours()) {
		want := w.declaredSettings(lb)
		for _, was := range before {
			if was.ID == lb.ID || w.declared.locations == nil {
				want = settingsOf(was)
			}
		}
		for _, setting := range w.declared.ignored {
			w.tally.add("ignored settings checked")
			require.Equal(w.t, want[setting], settingsOf(lb)[setting], "%s is ignored", setting)
		}
	}
}
