package model_test

import (
	"maps"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// setByHand changes a setting at the console, as in an emergency.
func (w *world) setByHand() {
	own, _ := w.own()
	setting, value := w.changeSetting(own)
	w.byHand = harm.Settings{setting: value}
	if w.chance(2) {
		w.declared.ignore(setting)
	}

	switch pick(w, "typo", "label", "") {
	case "typo":
		w.mistype()
	case "label":
		w.declared.team = w.uniqueName("team") // It updates the load balancer, which must not undo the rest.
	}
}

func (w *world) changeSetting(own schema.LoadBalancer) (setting, value string) {
	ctx, client, lb := w.t.Context(), &w.cloud.Client().LoadBalancer, &hcloud.LoadBalancer{ID: own.ID}
	setting, value = pick(w, harm.Type, harm.Type, harm.Algorithm, harm.Name, harm.Labels), w.uniqueName("by-hand")
	var err error
	switch setting {
	case harm.Type:
		value = "lb31"
		_, _, err = client.ChangeType(ctx, lb, hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: value}})
	case harm.Algorithm:
		if value = "round_robin"; own.Algorithm.Type == value {
			value = "least_connections"
		}
		_, _, err = client.ChangeAlgorithm(ctx, lb, hcloud.LoadBalancerChangeAlgorithmOpts{Type: hcloud.LoadBalancerAlgorithmType(value)})
	case harm.Name:
		_, _, err = client.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Name: value})
	case harm.Labels:
		own.Labels[harm.HandLabel] = value
		_, _, err = client.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Labels: own.Labels})
	}
	require.NoError(w.t, err)
	w.note("by hand: %s %s", setting, value)
	w.tally.add("by hand: " + setting)
	w.handSet[setting] = true
	return setting, value
}

// mistype runs a program that is refused, and mends it.
func (w *world) mistype() {
	if w.declared.ignores(harm.Type) {
		return
	}
	w.tally.add("typos")
	inputs := w.declaredInputs()
	inputs["type"] = "lb99"
	w.writeProgram(inputs)
	require.Error(w.t, w.run(up, fault{}).Err)
	w.declare()
}

// settings has, for each setting, the inputs that decide it.
func (d *declaration) settings() harm.Settings {
	inputs := harm.Settings{harm.Type: d.lbType, harm.Algorithm: d.algorithm, harm.Name: d.name + d.role, harm.Labels: d.team + d.role}
	for _, setting := range d.ignored {
		inputs[setting] += " ignored"
	}
	return inputs
}

// stillByHand returns the settings that this run must leave. The engine puts one back when its input changes, or after a refresh.
func (w *world) stillByHand(c command) harm.Settings {
	for setting := range w.byHand {
		if c.has("--refresh") || w.declared.settings()[setting] != w.settled.settings()[setting] {
			w.byHand = nil
		}
	}
	return w.byHand
}

// forgetHandIfRead follows a run. An update of the load balancer reads every setting into the state, as a refresh does.
func (w *world) forgetHandIfRead(writes []harm.Write) {
	if w.byHand == nil {
		return
	}
	edited := !maps.Equal(w.declared.settings(), w.settled.settings()) || w.declared.protected != w.settled.protected
	if edited || slices.ContainsFunc(writes, func(write harm.Write) bool { return write.Part == loadBalancerPart }) {
		w.byHand = nil
	}
}

// checkResizeIsMentioned requires a run that leaves a type set by hand to say so, unless it was told to.
func (w *world) checkResizeIsMentioned(c command, o outcome) {
	if w.declared.ignores(harm.Type) {
		return
	}
	if lb, _ := w.own(); lb.LoadBalancerType.Name == w.byHand[harm.Type] && lb.ID != 0 && c.has("up") && o.finished() {
		require.Contains(w.t, o.Output, lb.LoadBalancerType.Name, "the run leaves another type than the declared one in silence")
	}
}
