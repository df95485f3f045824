package memory

import (
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A Ledger says which parts in the cloud are the component's, and which of them the stack's state
// may lack. A run opens it before its first write, and closes it once the engine has recorded its children.
type Ledger []Entry

// An Entry is how far one part has come.
type Entry struct {
	Part  spec.Part `pulumi:"part"`
	Stage Stage     `pulumi:"stage"`
	// Run is set on a pending entry that comes from format 1. See [Settled].
	Run int `pulumi:"run"`
}

// A Stage is part of the state's format.
type Stage string

// The stages. The first two are pending: the run that set them may have died before the engine recorded the part.
const (
	// Making is a part that a run found missing.
	Making Stage = "making"
	// Replacing is like Making, but the state may hold a deleted predecessor, over which the engine cannot import.
	Replacing Stage = "replacing"
	// Recorded is a part that the state holds. Only the engine deletes it, so its options are honoured.
	Recorded Stage = "recorded"
	// Released is a service, target, record set or reverse DNS name that the engine was told to delete. One that is
	// still there may have been retained or added again by hand, so it is no longer ours to remove.
	Released Stage = "released"
)

// Pending reports whether the state may lack the part.
func (s Stage) Pending() bool { return s == Making || s == Replacing }

// Entry returns the entry of part, or one with no stage.
func (l Ledger) Entry(part spec.Part) Entry {
	if i := slices.IndexFunc(l, func(e Entry) bool { return e.Part == part }); i >= 0 {
		return l[i]
	}
	return Entry{Part: part}
}

// Where returns the entries that match.
func (l Ledger) Where(matches func(Entry) bool) Ledger {
	return slices.DeleteFunc(slices.Clone(l), func(e Entry) bool { return !matches(e) })
}

// With returns l with entry in place of the one for its part.
func (l Ledger) With(entry Entry) Ledger {
	return append(l.Where(func(e Entry) bool { return e.Part != entry.Part }), entry)
}

// Parts lists the entries' parts.
func (l Ledger) Parts() (parts spec.Parts) {
	for _, entry := range l {
		parts = append(parts, entry.Part)
	}
	return parts
}

// Pending returns the entries of parts that the state may lack.
func (l Ledger) Pending() Ledger { return l.Where(func(e Entry) bool { return e.Stage.Pending() }) }

// Retired returns the entries of parts that are no longer declared. The pending ones among them are leftovers.
func (l Ledger) Retired(declared spec.Parts) Ledger {
	return l.Where(func(e Entry) bool { return !declared.Has(e.Part) })
}

// Owned lists the parts that have not been released.
func (l Ledger) Owned() spec.Parts {
	return l.Where(func(e Entry) bool { return e.Stage != Released }).Parts()
}

// Unfinished reports whether a run has set out to make a declared part, and has not closed the ledger.
func (l Ledger) Unfinished(declared spec.Parts) bool {
	return slices.ContainsFunc(l.Pending(), func(e Entry) bool { return e.Run == 0 && declared.Has(e.Part) })
}

// Open returns the ledger of a run that is about to write. It forgets retired parts that are gone.
func (l Ledger) Open(declared, live, replaced spec.Parts) Ledger {
	next := l.Retired(declared).Where(func(e Entry) bool { return live.Has(e.Part) })
	for _, part := range declared {
		entry := l.Entry(part)
		switch {
		case live.Has(part) && entry.Stage == "":
			entry.Stage = Recorded // It is someone else's work, and is taken over.
		case replaced.Has(part), !live.Has(part) && entry.Stage == Replacing:
			entry = Entry{Part: part, Stage: Replacing}
		case !live.Has(part):
			entry = Entry{Part: part, Stage: Making}
		case entry.Stage == Released:
			entry.Stage = Recorded
		}
		next = append(next, entry)
	}
	return next
}

// Close returns the ledger of a run that has come to the engine's deletions. recorded are the
// declared parts that the state now holds, and forgotten the retired ones that are dealt with.
func (l Ledger) Close(declared, recorded, forgotten spec.Parts) (next Ledger) {
	for _, entry := range l {
		switch part := entry.Part; {
		case recorded.Has(part):
			next = append(next, Entry{Part: part, Stage: Recorded})
		case forgotten.Has(part):
		case declared.Has(part), entry.Stage.Pending() && entry.Run == 0:
			next = append(next, entry)
		case part.IsService(), part.IsTarget(), part.IsRecordSet(), part.IsReverseDNS():
			next = append(next, Entry{Part: part, Stage: Released})
		}
	}
	return next
}
