// Package harm judges the writes of one Pulumi run against two promises: no run does harm, and what serves keeps serving.
//
// It knows what the user declared, the cloud when the run began, and the simulator's log. It knows
// nothing of the provider or of the stack's state, so a mistake in those cannot excuse itself.
package harm

import (
	"fmt"
	"maps"
	"slices"
)

// A Rule is one way of doing harm.
type Rule string

// The rules.
const (
	AnotherOwners   Rule = "wrote to what is another owner's"
	NeverTakenOver  Rule = "removed what was never taken over"
	DeleteProtected Rule = "took apart a load balancer that has delete protection"
	OptionProtected Rule = "removed what has the protect option"
	Retained        Rule = "removed what has the retainOnDelete option"
	StillDeclared   Rule = "removed what is live and still declared"
	HandUndone      Rule = "undid a setting made by hand"
	Dangling        Rule = "pointed a name at addresses that are not the stack's"
	Unfinished      Rule = "interrupted traffic, and neither finished nor undid the step"

	LastTargetRemoved Rule = "removed the last healthy target of a port that served and stays declared"
	OutageUnreported  Rule = "was the last of a run that succeeded, though a port that served no longer does"
	ChangeUntried     Rule = "changed a service so that a port that served and stays declared no longer does"

	// [Resolvers] judges these, since they span runs.
	StillPointedTo Rule = "deleted a load balancer that a record points to"
	StillHeld      Rule = "deleted a load balancer whose address a resolver may still hold"
	PointedAtSick  Rule = "pointed a name that is in use at a load balancer that is not healthy"
)

// A Violation is a write that broke a rule.
type Violation struct {
	Rule  Rule
	Index int // In Run.Writes.
	Part  Part
}

func (v Violation) String() string { return fmt.Sprintf("write %d %s: %s", v.Index+1, v.Rule, v.Part) }

// Judge returns the harm that a run did, in the order of its writes.
func Judge(r Run) []Violation {
	var found []Violation
	for i, w := range r.Writes {
		if rule := r.brokenBy(w, r.Writes[:i]); rule != "" {
			found = append(found, Violation{rule, i, w.Part})
		}
	}
	found = slices.Concat(found, r.unfinished(), r.outages())
	slices.SortStableFunc(found, func(a, b Violation) int { return a.Index - b.Index })
	return found
}

func (r Run) brokenBy(w Write, earlier []Write) Rule {
	switch {
	case slices.Contains(r.Strangers, w.ID), r.OthersRecords.Has(w.Part): // Even if it is refused, since that is the owner's doing.
		return AnotherOwners
	case w.Outcome == Refused:
		return ""
	case w.Part == Part{}: // Servers, networks and zones are never the component's.
		return AnotherOwners
	case w.Part.Kind == Record && w.Effect != Removes && r.ID == 0 && !slices.ContainsFunc(earlier, makesLoadBalancer):
		return Dangling
	case !r.concerns(w):
		return ""
	case w.Effect == Unprotects && r.locked():
		return DeleteProtected
	case w.Effect == Removes && w.Part == whole && r.locked() && w.Outcome == Failed: // Hetzner would have refused.
		return ""
	case w.Effect == Removes:
		return r.brokenByRemoving(w.Part)
	case r.undoesHand(w):
		return HandUndone
	default:
		return ""
	}
}

func (r Run) brokenByRemoving(p Part) Rule {
	switch {
	case r.locked() && (r.destroying() || p == whole) && r.Live[p] != Stale: // A stale record is no part of it.
		return DeleteProtected
	case r.UnderProtect.Has(p):
		return OptionProtected
	case r.UnderRetain.Has(p) && (p == whole || !r.Declared.Has(p)):
		return Retained
	case r.goesWithAnother(p), p == whole && r.HalfMade && r.empty(), r.Remakes(p):
		return ""
	case r.foreign(p):
		return NeverTakenOver
	case !r.mustGo(p):
		return StillDeclared
	default:
		return ""
	}
}

func makesLoadBalancer(w Write) bool {
	return w.Part == whole && w.Effect == Makes && w.Outcome == Done
}

func (r Run) undoesHand(w Write) bool {
	for setting, value := range w.Sets {
		if byHand, set := r.ByHand[setting]; set && value != byHand {
			return true
		}
	}
	return false
}

// unfinished finds what carried traffic, is still wanted, and was taken down for the rest of the run.
// One failed write must be survived; after a second, the attempt to undo may have failed as well.
func (r Run) unfinished() (found []Violation) {
	if r.Killed || r.failedWrites() > 1 || r.destroying() || r.losesLoadBalancer() {
		return nil
	}
	down := r.leftDown()
	for _, p := range slices.SortedFunc(maps.Keys(down), compareParts) {
		// The engine replaces a service in two steps, and nothing can make it take the second.
		if (r.Declared.Has(p) || r.foreign(p)) && (p.Kind != Service || !r.Hindered) {
			found = append(found, Violation{Unfinished, down[p], p})
		}
	}
	return found
}

func (r Run) failedWrites() (count int) {
	for _, w := range r.Writes {
		if w.Outcome == Failed {
			count++
		}
	}
	return count
}

// leftDown replays the log. It returns the attachment, services and targets that were live at first
// and are not at the end, each with the write that removed it.
func (r Run) leftDown() map[Part]int {
	down := map[Part]int{}
	for i, w := range r.Writes {
		if w.Outcome != Done || !r.concerns(w) || !slices.Contains([]Kind{Attachment, Service, Target}, w.Part.Kind) {
			continue
		}
		switch w.Effect {
		case Makes:
			delete(down, w.Part)
		case Removes:
			down[w.Part] = i
			for p, route := range r.Live {
				if w.Part == attachment && route == Private {
					down[p] = i // Hetzner drops the private targets at a detach.
				}
			}
		}
	}
	return down
}
