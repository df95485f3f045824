package model_test

import (
	"cmp"
	"fmt"
	"net/http"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// nodes are a chain of workers, fleet-1 and so on, each with a NodeTarget.
type nodes struct {
	count, version int
	resting        int // Zero if all are in service.
	autoNamed      bool
}

func (n nodes) inService() (names []string) {
	for i := 1; i <= n.count; i++ {
		names = append(names, onlyIf(i != n.resting, []string{nodeName(i)})...)
	}
	return names
}

func nodeName(i int) string { return fmt.Sprint("fleet-", i) }

// A fleet is a world whose program also makes the servers. Its faults strike targets, since servers are hcloud's affair.
type fleet struct{ *world }

var fleetEdits = []edit{
	{"version", func(_ *world, d *declaration) { d.fleet.version++ }},
	{"version", func(_ *world, d *declaration) { d.fleet.version++ }},
	{"number of nodes", func(w *world, d *declaration) { d.fleet.count = pickOther(w, d.fleet.count, 3, 4) }},
	{"a node rests", func(w *world, d *declaration) { d.fleet.resting = pickOther(w, d.fleet.resting, 0, 0, 1, 2, 3) }},
	{"labels", func(w *world, d *declaration) { d.team = w.uniqueName("team") }},
}

func newFleet(w *world) *fleet {
	f := &fleet{world: w}
	w.component, w.edits, w.declared.fleet = f, fleetEdits, nodes{count: 3, autoNamed: w.chance(3)}
	w.declared.role = ingress
	return f
}

func (f *fleet) declare() {
	n, inputs := f.declared.fleet, f.declaredInputs()
	inputs["defaultTargets"] = false
	program := programOf(inputs, nil)
	for i := 1; i <= n.count; i++ {
		name := nodeName(i)
		program.Resources[name] = sandbox.Resource{Type: "hcloud:Server", Properties: withoutZeros(map[string]any{
			"name": onlyIf(!n.autoNamed, name), "serverType": "cx23", "image": "debian-13", "location": defaultLocation,
			"userData": fmt.Sprint("v", n.version), "labels": map[string]string{"node": name},
			"networks": []map[string]any{{"networkId": f.declared.subnet.network}},
		}), Options: withoutZeros(map[string]any{
			"ignoreChanges": []string{"networks"}, "dependsOn": onlyIf(i > 1, []string{"${" + nodeName(i-1) + "-target}"}),
		})}
		program.Resources[name+"-target"] = sandbox.Resource{Type: "hcloudx:index:NodeTarget", Properties: map[string]any{
			"loadBalancerId": "${api.loadBalancerId}", "serverId": "${" + name + ".id}", "drainTime": "0s", "inService": i != n.resting,
		}}
	}
	f.setProgram(program, map[string]any{"nodes": fmt.Sprintf("%+v", n)})
}

func (f *fleet) step() {
	f.note("---")
	f.tally.add("steps")
	previous := f.declared.clone()
	if f.earlier != nil && f.chance(5) {
		f.revertLastStep()
	} else {
		f.applySome(f.edits, pick(f.world, 1, 1, 2))
	}
	f.declare()
	f.converge(previous, func(drawn fault) fault {
		drawn.aim, drawn.skip = anyTarget, f.random.IntN(6)
		return onlyIf(f.settled != nil, drawn) // A first run has other writes under way, which a kill would leave unrecorded.
	})
}

// run requires that no server is deleted while it is a target, and that a roll takes out one node at a time.
func (f *fleet) run(c command, under fault) outcome {
	lb, _ := f.own()
	targets := targetsOf(lb)
	// A node that goes to rest is out beside the one that is being replaced, perhaps before another is back from its rest.
	was, now := cmp.Or(f.settled, &f.declared).fleet, f.declared.fleet
	fewest := min(len(targets), len(was.inService()), len(now.inService())) - 1 - onlyIf(was.resting != now.resting, 1)
	o := f.execute(f.stack, c, under)
	for i, write := range o.writes {
		switch {
		case write.Outcome != harm.Done:
		case write.Collection == "servers" && write.Action == http.MethodDelete:
			require.False(f.t, targets.Has(harm.Target.Of(write.ID)), "write %d deletes a server that is a target", i+1)
		case write.Action == "add_target":
			targets[write.Part] = harm.Private
		case write.Action == "remove_target":
			delete(targets, write.Part)
			require.True(f.t, c.has("destroy") || len(targets) >= max(1, fewest), "write %d leaves %d targets", i+1, len(targets))
		}
	}
	f.noteEnd(o)
	return o
}

func (f *fleet) allowances(c command) []allowance { return []allowance{f.refreshAllowance(c)} }

// settle requires the declared servers, and those in service as the only targets.
func (f *fleet) settle() {
	n := f.declared.fleet
	var all, served []string
	lb, _ := f.own()
	for _, server := range f.cloud.Servers() {
		if name := server.Labels["node"]; name != "" {
			require.Equal(f.t, fmt.Sprint("v", n.version), f.cloud.UserData(server.ID), name)
			all, served = append(all, name), append(served, onlyIf(targetsOf(lb).Has(harm.Target.Of(server.ID)), []string{name})...)
		}
	}
	require.Len(f.t, all, n.count)
	require.ElementsMatch(f.t, n.inService(), served)
	require.Len(f.t, lb.Targets, len(served))
	f.maybeCheckPreview()
	f.earlier, f.settled, f.unsettled = f.settled, new(f.declared.clone()), unsettled{}
}
