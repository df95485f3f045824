package model_test

import (
	"maps"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

// The resource options that keep things from being deleted.
const (
	protect = "protect"
	retain  = "retainOnDelete"
)

// drawOption now and then gives the component an option, for a few steps.
func (w *world) drawOption() {
	switch d := &w.declared; {
	case d.option == "" && w.chance(7):
		d.option = pick(w, protect, retain)
		w.tally.add("option: " + d.option)
	case d.option != "" && w.chance(4):
		d.option = ""
	case d.option != "": // The options show only when something is to go.
		editServices(w, d)
		d.selectors = someOf(w, "pool=a", "pool=b")
	}
}

// stillKept returns the parts that are certain to have each option. A run without the option may take it off any of them.
func (w *world) stillKept(c command, live harm.Parts) (underProtect, underRetain harm.Parts) {
	if w.settled == nil || c.has("up") && w.declared.option != w.settled.option {
		w.kept = nil
		return nil, nil
	}
	foreign := w.foreignParts()
	maps.DeleteFunc(w.kept, func(p harm.Part, _ string) bool { return !live.Has(p) || foreign.Has(p) })
	return onlyIf(w.settled.option == protect, w.kept), onlyIf(w.settled.option == retain, w.kept)
}

func (w *world) mayRetain(d *declaration) bool {
	return d.option == retain || slices.Contains(w.options, retain)
}

// mendRetention takes back the edits that need something old out of the way. With any Pulumi resource,
// retainOnDelete makes those fail.
func (w *world) mendRetention(d *declaration) {
	if !w.mayRetain(d) {
		return
	}
	was := w.settled
	lb, _ := w.own()
	d.location, d.private, d.route = was.location, was.private, was.route
	if (d.subnet == nil) != (was.subnet == nil) {
		d.subnet, d.pin = was.subnet, was.pin
	}
	if w.adoptedPublic && was.route == "" { // Or the route would have to be given.
		d.role, d.selectors, d.servers, d.dedicated = was.role, was.selectors, was.servers, was.dedicated
	}
	holders := was.listeners()
	for _, live := range lb.Services {
		if _, settled := holders[live.ListenPort]; !settled {
			holders[live.ListenPort] = service{protocol: onlyIf(live.Protocol != "tcp", live.Protocol)}
		}
	}
	redirected := slices.ContainsFunc(slices.Collect(maps.Values(holders)), func(s service) bool { return s.redirect })
	if redirected {
		d.role = was.role
		delete(d.services, 80)
	}
	for port, s := range d.listeners() {
		if old, held := holders[port]; held && (old.protocol != s.protocol || old.redirect != s.redirect) {
			d.services[port] = old
		} else if !held && s.redirect {
			s.redirect = false
			d.services[port] = s
		}
	}
}
