package preflight

import (
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// predecessors returns the user's own resources that adoptFrom turns into the component's children. If the adopting run
// fails, later runs take over the rest, until one of them gets as far as the guard.
func (c check) predecessors() stack.State {
	if !c.Spec.AdoptFrom.Set || c.request.HadGuard || !c.Record.WasAdopted(c.Own.LoadBalancer) {
		return nil
	}
	return c.request.State.Of(c.Own.ID).Where(stack.Resource.IsUsers)
}

// heldByPredecessor reports whether one of the user's own resources holds a part that is being adopted.
func (c check) heldByPredecessor(part spec.Part) bool {
	return slices.ContainsFunc(c.predecessors(), func(r stack.Resource) bool { return r.Is(c.Own.ID, part) })
}

// takeover checks that the user's own resources can leave the program without the engine deleting what must stay.
func (c check) takeover() {
	from, predecessors := c.Spec.AdoptFrom, c.predecessors()
	if from.Set && c.request.State == nil && c.Own.Labels[spec.OwnerLabel] == "" {
		c.Warn(from.Meta, "this preview cannot read the stack's state, so it shows your own resources as deleted "+
			"where `pulumi up` keeps them. For a true preview, first deploy any stack output.")
	}
	for _, r := range predecessors {
		// The state does not tell a resource that was read with `get` from one whose removal deletes the original.
		duplicates := predecessors.Where(func(other stack.Resource) bool { return other.ID == r.ID })
		if len(duplicates) > 1 {
			c.Refuse(from.Meta, "several resources stand for the same thing, and only one can become the component's "+
				"child: %s. Remove those that only read it with `get`, and run `pulumi up` before you adopt.",
				input.Enumerate(duplicates))
			return
		}
	}
	if c.Declared.Unknown || len(c.Problems) > 0 {
		return
	}
	undeclared := c.Undeclared().Where(c.heldByPredecessor)
	if becoming := predecessors.Where(c.becomesChild); len(becoming) > 0 {
		c.Note(from.Meta, "these become the component's children, and must have left the program: %s.",
			input.Enumerate(becoming))
	}
	if len(undeclared) > 0 {
		c.undeclaredPredecessors(undeclared)
	}
}

func (c check) becomesChild(r stack.Resource) bool {
	isDeclared := slices.ContainsFunc(c.Declared.Value, func(part spec.Part) bool { return r.Is(c.Own.ID, part) })
	return isDeclared || r.Kind() == "LoadBalancer" || r.Kind() == "LoadBalancerNetwork"
}

// undeclaredPredecessors reports the services and targets that the user's resources hold and the component does not
// declare. The engine removes those if their resources have left the program, and the plugin cannot see whether they
// have.
func (c check) undeclaredPredecessors(parts spec.Parts) {
	const risk = "these are not declared here, so Pulumi removes them if their own resources leave the program " +
		"without retainOnDelete: %s. "
	weakened := c.portsWeakenedWithout(parts.Where(spec.Part.IsTarget), true)
	if len(weakened) == 0 || !c.Spec.KeepsServing() {
		c.Warn(c.Spec.AdoptFrom.Meta, risk+"Declare them to keep them.", input.Enumerate(parts))
		return
	}
	c.Refuse(c.Spec.AdoptFrom.Meta, risk+"That would take healthy servers off port %s. Declare those targets here. "+
		"If their resources stay in the program, or NodeTargets take their place, "+
		"set waitForHealthy to {minTargets: 0} for this run.", input.Enumerate(parts), input.Enumerate(weakened))
}
