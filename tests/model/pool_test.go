package model_test

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

var poolLocations = []string{"fsn1", "nbg1", "hel1"}

// A pool is a world whose program is a ClusterLoadBalancerPool. It must not call what asks for [world.own].
type pool struct {
	*world
	resolvers      harm.Resolvers
	settledMembers []int64
	// mayLeave is true in the steps in which a location may leave, which takes a real TTL.
	mayLeave bool
}

func newPool(w *world) *pool {
	d := &w.declared
	d.hostname, d.dns, d.ttl = "api."+zoneName, true, 60
	d.subnet, d.role, d.networkBy = pick(w, w.nodeSubnets()...), pick(w, "", combined), pick(w, "", byName, byID)
	editLocations(w, d)
	w.edits = poolEdits
	p := &pool{world: w}
	w.component = p
	return p
}

var poolEdits = slices.Concat(settingEdits, []edit{
	{"locations", editLocations},
	{"locations", editLocations},
	{"standby", func(w *world, d *declaration) {
		d.standby = pickOther(w, d.standby, append([]string{""}, d.locations...)...)
	}},
	{"hostname", editHostname},
	{"privateHostname", editInnerName},
	{"additional names", editAdditionalNames},
	{"a name changes places", moveName},
	{"a stranger's name", declareStrangersName},
	{"TTL", func(_ *world, d *declaration) { d.ttl = cmp.Or(onlyIf(d.ttl == 60, 70), 60) }}, // Hetzner allows none below 60.
	{"services", editServices},
	{"service fields", editServiceFields},
	{"waiting", func(_ *world, d *declaration) { d.waiting = !d.waiting }},
	{"role", func(w *world, d *declaration) { d.role = pickOther(w, d.role, "", combined) }}, // No server is a worker.
	{"network", editNetwork},
	{"privateTargets", editRoute},
	{"privateTargets", editRoute},
})

func editLocations(w *world, d *declaration) {
	if d.locations = someOf(w, poolLocations...); len(d.locations) == 0 {
		d.locations = []string{pick(w, poolLocations...)}
	}
}

// dropLocation takes a location out, or moves it.
func (p *pool) dropLocation() {
	p.tally.add("edit: a location leaves")
	d, leaving := &p.declared, pick(p.world, cmp.Or(p.settled, &p.declared).locations...)
	isLeaving := func(location string) bool { return location == leaving }
	if d.locations = slices.DeleteFunc(d.locations, isLeaving); len(d.locations) == 0 || p.chance(2) {
		d.locations = append(d.locations, pick(p.world, slices.DeleteFunc(slices.Clone(poolLocations), isLeaving)...))
	}
}

func (p *pool) declare() {
	d := &p.declared
	for _, lb := range onlyIf(!p.mayLeave, p.ours()) {
		d.locations = append(d.locations, lb.Location.Name)
	}
	d.locations = slices.Compact(slices.Sorted(slices.Values(d.locations)))
	d.standby = onlyIf(len(d.locations) > 1 && slices.Contains(d.locations, d.standby), d.standby)
	p.mendNames(d)
	d.mendRedirects()
	p.mendType(d, len(d.listeners()))
	p.oweRefreshForHand()

	inputs := p.declaredInputs()
	inputs["locations"] = slices.Clone(d.locations)
	if d.standby != "" {
		inputs["standbyLocations"] = []string{d.standby}
	}
	program := programOf(inputs, d.resourceOptions())
	component := program.Resources["api"]
	component.Type += "Pool"
	program.Resources["api"] = component
	program.Outputs = map[string]any{"certSans": "${api.certSans}", "loadBalancerIds": "${api.loadBalancerIds}"}
	p.setProgram(program, component.Options)
}

// step is [world.step] for a pool. Its servers may be sick for the first runs.
func (p *pool) step(leaving bool) {
	p.note("---")
	p.tally.add("steps")
	if p.settled != nil {
		p.setSick(false)
		pick(p.world, p.makeMistakeAndRevert, p.makeMistakeAndRevert, p.deployCopy, func() {})()
	}
	previous := p.declared.clone()
	p.stir(leaving)
	p.converge(previous, p.aim)
}

func (p *pool) stir(leaving bool) {
	p.mayLeave = leaving
	if p.settled != nil && p.chance(3) {
		setting, _ := p.changeSetting(pick(p.world, p.ours()...))
		p.declared.ignore(setting)
	}
	if p.earlier != nil && len(p.handSet) == 0 && p.chance(4) {
		p.revertLastStep()
	} else {
		p.applySome(p.edits, pick(p.world, 1, 2, 3)-onlyIf(leaving, 1))
	}
	if leaving {
		p.dropLocation()
	}
	p.setSick(p.chance(4))
	p.declare()
}

// aim now and then stops a run as the wait for a leaving member begins, when that member is read for the second time.
func (p *pool) aim(f fault) fault {
	for _, lb := range p.ours() {
		if !slices.Contains(p.declared.locations, lb.Location.Name) && p.chance(3) {
			p.tally.add("faults aimed at the wait")
			return fault{kind: pick(p.world, killed, interrupted, forbidden), aim: fmt.Sprint("/v1/load_balancers/", lb.ID), skip: 1, times: 1}
		}
	}
	return f
}

// end gives up on a last run, which may be a move that has failed half-way, and destroys the stack.
func (p *pool) end() {
	p.note("--- the end")
	p.tally.add("steps")
	p.stir(true)
	// It stops before any wait for the TTL.
	if !p.try(up, fault{kind: pick(p.world, forbidden, killed, interrupted), aim: pick(p.world, anyWrite, anyRecord), times: 1}).finished() {
		p.tally.add("destroys after an unfinished run")
	}
	p.destroyForGood()

	require.Empty(p.t, p.ours())
	require.Empty(p.t, p.liveRecords())
	require.Empty(p.t, p.certifiedDomains())
	p.checkStrangers()
}

// settle requires one load balancer as declared in each location, and every name to point to all of them.
func (p *pool) settle() {
	p.removeAllowedLeftovers()
	d, members := &p.declared, p.ours()
	var locations []string
	ids := map[string]any{}
	for _, lb := range members {
		locations, ids[lb.Location.Name] = append(locations, lb.Location.Name), fmt.Sprint(lb.ID)
		p.checkSettings(lb)
		require.Len(p.t, lb.PrivateNet, 1)
		require.Equal(p.t, d.subnet, p.subnetOf(lb.PrivateNet[0].IP))
		p.checkServices(lb, nil)
		p.checkTargets(lb)
		p.checkPointers(lb)
	}
	require.ElementsMatch(p.t, d.locations, locations)
	require.Equal(p.t, map[string]any{"loadBalancerIds": ids}, p.outputsBesideNames())
	p.checkCertificates(len(members))
	p.checkRecords(slices.DeleteFunc(slices.Clone(members), func(lb schema.LoadBalancer) bool { return lb.Location.Name == d.standby })...)
	p.checkStrangers()
	p.maybeCheckPreview()
	p.noteSettledInputs()

	p.earlier, p.settled = p.settled, new(d.clone())
	p.settledMembers, p.unsettled = idsOf(members), unsettled{}
}

func (p *pool) removeAllowedLeftovers() {
	for _, lb := range p.ours() {
		p.removeLeftoversOf(lb, partsOf(lb), nil)
	}
}
