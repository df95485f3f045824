package model_test

import (
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

func editRoute(w *world, d *declaration) {
	d.route = pickOther(w, d.route, "", harm.Private, harm.Public)
}

// mendRoute drops a privateTargets that the subnet or the public interface rules out. Once a public target that was
// adopted has had another route, or has gone, the route is always given: nothing promises which one it would return to.
func (w *world) mendRoute(d *declaration) {
	if d.subnet == nil && d.route == harm.Private || d.private && d.route == harm.Public {
		d.route = ""
	}
	if !w.adoptedPublic {
		return
	}
	w.leftAdoptedRoute = w.leftAdoptedRoute || d.route == harm.Private || d.private || !slices.Contains(d.targets(), controlPlanes)
	if w.leftAdoptedRoute && d.route == "" {
		d.route = harm.Private
	}
}

func (d *declaration) reachesPrivately() bool { return d.subnet != nil && d.route != harm.Public }

// routeOf returns how a declared target is to be reached.
func (w *world) routeOf(target string) string {
	d := &w.declared
	keepsAdopted := w.adoptedPublic && target == controlPlanes && d.route == ""
	return route(d.reachesPrivately() && target != dedicatedServer && !keepsAdopted)
}
