package model_test

import (
	"fmt"
	"maps"
	"slices"
)

const (
	dedicatedServer = "203.0.113.7"
	// quickInterval is the shortest that Hetzner allows.
	quickInterval = 3

	controlPlanes = "cluster=prod,role=control-plane"
	workers       = "cluster=prod,role=worker"
)

// The roles besides the default.
const (
	ingress  = "ingress"
	combined = "combined"
)

// A declaration is the model's idea of the inputs. A zero value is an input that is left out.
type declaration struct {
	name, role, location, lbType, algorithm, pin, hostname, team string

	option  string   // A resource option that is set to true.
	ignored []string // The ignoreChanges option.

	networkBy string // If set, network is given in place of subnetId, and subnet is the one that must be picked.
	route     string // privateTargets, as harm.Private or harm.Public.

	subnet                           *subnet
	private, protected, dns, waiting bool
	excluding, dedicated             bool
	acceptsOutage                    bool // minTargets is 0.
	services                         map[int]service
	selectors                        []string
	servers                          []int64

	additional []string // additionalHostnames.
	inner      bool     // privateHostname is set.
	ttl        int
	overwrite  bool
	gate       gate
	locations  []string // Only a pool has them.
	standby    string   // One of locations.
	fleet      nodes    // Only a fleet has them.

	group groupDeclaration // Only a group has it.
}

type service struct {
	protocol                         string
	destination, interval            int
	proxy, sticky, redirect, managed bool
}

type edit struct {
	name  string
	apply func(w *world, d *declaration)
}

var edits = slices.Concat(nameEdits, settingEdits, mistakes, []edit{
	{"subnet", func(w *world, d *declaration) {
		d.subnet, d.pin = pick(w, nil, &w.subnets[0], &w.subnets[1], &w.subnets[2], &w.subnets[3]), ""
	}},
	{"pin", func(w *world, d *declaration) {
		if d.pin = ""; d.subnet != nil && !w.chance(3) {
			d.pin = hostOf(d.subnet, 100+w.random.IntN(20))
		}
	}},
	{"pin", func(w *world, d *declaration) { // Moves are where traffic is most at risk, so they come up more often.
		if d.subnet != nil {
			d.pin = hostOf(d.subnet, 100+w.random.IntN(20))
		}
	}},
	{"subnet and pin", func(w *world, d *declaration) {
		d.subnet = &w.subnets[w.random.IntN(len(w.subnets))]
		d.pin = hostOf(d.subnet, 100+w.random.IntN(20))
	}},
	{"network", editNetwork},
	{"privateTargets", editRoute},
	{"privateTargets", editRoute},
	{"public interface", func(_ *world, d *declaration) { d.private = !d.private }},
	{"selectors", func(w *world, d *declaration) { d.selectors = someOf(w, "pool=a", "pool=b", "pool=none") }},
	{"servers", func(w *world, d *declaration) { d.servers = someOf(w, w.nodes...) }},
	{"services", editServices},
	{"services", editServices},
	{"service fields", editServiceFields},
	{"role", func(w *world, d *declaration) { d.role = pickOther(w, d.role, "", ingress, combined) }},
	{"exclusions", func(_ *world, d *declaration) { d.excluding = !d.excluding }},
	{"dedicated server", func(_ *world, d *declaration) { d.dedicated = !d.dedicated }},
	{"protection", func(w *world, d *declaration) { d.protected = !d.protected && w.chance(2) }},
	{"waiting", func(_ *world, d *declaration) { d.waiting = !d.waiting }},
	{"location", func(w *world, d *declaration) { d.location = pick(w, "", "fsn1", "nbg1", "hel1") }},
	{"gate", editGate},
})

func editServices(w *world, d *declaration) {
	for range 1 + w.random.IntN(3) {
		port := pick(w, 80, 443, 6443, 8080, 8443, 9000)
		if _, declared := d.services[port]; declared && w.chance(2) {
			delete(d.services, port)
			continue
		}
		s := service{protocol: pick(w, "", "", "http", "https"), destination: pick(w, 0, 30080), interval: pick(w, 0, quickInterval+1), proxy: w.chance(3)}
		s.sticky = s.protocol != "" && w.chance(2)
		s.redirect, s.managed = s.protocol == "https" && w.chance(2), s.protocol == "https" && w.chance(3)
		d.services[port] = s
	}
}

func editServiceFields(w *world, d *declaration) {
	port := pick(w, slices.Sorted(maps.Keys(d.listeners()))...)
	s := d.services[port]
	s.proxy, s.interval = !s.proxy, pick(w, 0, quickInterval+1)
	d.services[port] = s
}

func hostOf(s *subnet, host int) string {
	addr := s.cidr.Addr().As4()
	return fmt.Sprintf("%d.%d.%d.%d", addr[0], addr[1], addr[2], host)
}

func (w *world) editInputs(count int) {
	w.applySome(w.edits, count)
	w.declare()
}

func (w *world) applySome(choices []edit, count int) {
	for range count {
		chosen := pick(w, choices...)
		chosen.apply(w, &w.declared)
		w.tally.add("edit: " + chosen.name)
	}
}

func (d *declaration) clone() declaration {
	copied := *d
	copied.services, copied.additional, copied.locations = maps.Clone(d.services), slices.Clone(d.additional), slices.Clone(d.locations)
	copied.ignored, copied.servers = slices.Clone(d.ignored), slices.Clone(d.servers)
	return copied
}

// mend does what a user does after a refusal, so that the search spends its steps on valid programs.
func (w *world) mend(d *declaration) {
	w.mendAdoption(d)
	w.mendHandover(d)
	w.mendRetention(d)
	if lb, _ := w.own(); lb.Protection.Delete && d.location != "" {
		d.location = lb.Location.Name
	}
	d.private = d.private && d.subnet != nil
	d.dedicated = d.dedicated && !d.private
	d.servers = slices.DeleteFunc(d.servers, func(id int64) bool { return !slices.Contains(w.nodes, id) })
	if d.pin != "" && w.heldByStranger(d.subnet.network, d.pin) {
		d.pin = ""
	}
	w.mendRoute(d)
	w.mendNetwork(d)
	w.mendNames(d)
	d.mendRedirects()
	w.mendType(d, w.portsNeeded(d))
}

// mendRedirects leaves port 80 to one service.
func (d *declaration) mendRedirects() {
	_, port80Taken := d.listeners()[80]
	for _, port := range slices.Sorted(maps.Keys(d.services)) {
		s := d.services[port]
		s.redirect = s.redirect && !port80Taken
		d.services[port], port80Taken = s, port80Taken || s.redirect
	}
}

// listeners are the declared services with the role's defaults.
func (d *declaration) listeners() map[int]service {
	all := map[string]map[int]service{"": {6443: {}}, ingress: {80: {}, 443: {}}, combined: {80: {}, 443: {}, 6443: {}}}[d.role]
	maps.Copy(all, d.services)
	return all
}

// targets are the declared ones, or the role's default.
func (d *declaration) targets() []string {
	if all := slices.Concat(d.selectors, formatIDs(d.servers...), onlyIf(d.dedicated, []string{dedicatedServer})); len(all) > 0 {
		return all
	}
	return slices.Concat(onlyIf(d.role != ingress, []string{controlPlanes}), onlyIf(d.role != "", []string{workers}))
}

// portsNeeded counts the services that the load balancer's type must have room for.
func (w *world) portsNeeded(d *declaration) int {
	ports := d.listeners()
	maps.Copy(ports, w.undeclaredServices())
	if lb, _ := w.own(); w.mayRetain(d) {
		for _, port := range portsOf(lb) {
			ports[port] = service{}
		}
	}
	return len(ports)
}
