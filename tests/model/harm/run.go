package harm

// A Run is one Pulumi command, as its user and the cloud saw it.
type Run struct {
	// The cloud when the run began.
	ID        int64 // The stack's load balancer, or zero.
	Live      Parts
	Protected bool // Hetzner's protection against deletion is on.
	HalfMade  bool // The stack made the load balancer, and no run has finished since.
	// Unrecorded are the successors of services that the stack has made since it last converged.
	Unrecorded Parts
	Strangers  []int64 // Load balancers and certificates that are another owner's.
	Foreign    Parts   // Parts that someone else made, and that were never taken over.
	// OthersRecords are the record sets that are another owner's, and that the user has not asked to take.
	OthersRecords Parts
	ByHand        Settings
	Before        Ports

	// What the user asked for.
	Declared        Parts // Empty in a destroy.
	WantsProtection bool
	AcceptsOutage   bool  // minTargets is 0.
	UnderProtect    Parts // Those that have the protect option.
	UnderRetain     Parts // Those that have the retainOnDelete option.

	// What happened.
	Writes    []Write
	After     Ports // Of the load balancer, or of the one that replaced it.
	Succeeded bool
	Killed    bool
	Hindered  bool // A fault or Ctrl-C may have kept the engine from a step.
}

var (
	whole      = Part{Kind: LoadBalancer}
	attachment = Part{Kind: Attachment}
)

func (r Run) destroying() bool { return !r.Declared.Has(whole) }

// locked reports whether Hetzner's protection is on and is to stay on. A destroy cannot change an input.
func (r Run) locked() bool { return r.Protected && (r.WantsProtection || r.destroying()) }

// foreign leaves out what is declared, since declaring a part is how one takes it over.
func (r Run) foreign(p Part) bool { return r.Foreign.Has(p) && !r.Declared.Has(p) }

// mustGo reports whether the user's request cannot be met while a live part stays as it is.
func (r Run) mustGo(p Part) bool {
	live, exists := r.Live[p]
	return exists && !r.Declared.accepts(p, live)
}

// goesWithAnother reports whether a part is lost in any case, with the load balancer or with its attachment.
func (r Run) goesWithAnother(p Part) bool {
	return r.losesLoadBalancer() || r.Live[p] == Private && r.mustGo(attachment)
}

func (r Run) losesLoadBalancer() bool { return r.mustGo(whole) && !r.locked() && !r.foreign(whole) }

// Remakes reports whether removing a part is the one exception to the rule for what is declared. The state may hold
// such a service's predecessor, over which the engine cannot import.
func (r Run) Remakes(p Part) bool { return r.Unrecorded.Has(p) && !r.mustGo(p) }

// empty reports whether the load balancer has neither a service nor a target.
func (r Run) empty() bool {
	for p := range r.Live {
		if p.Kind == Service || p.Kind == Target {
			return false
		}
	}
	return true
}

// concerns reports whether a write is to something that the stack had when the run began.
func (r Run) concerns(w Write) bool {
	return r.Live.Has(w.Part) && (w.Collection != "load_balancers" || w.ID == r.ID)
}
