package custom

import "sync"

// A Relay carries a value from one call of the engine to a later one in the same run, by the owner
// label of a component. It is for what the protocol cannot pass on. Package provider makes them all, and says why.
type Relay[T any] struct{ values sync.Map }

// Put keeps a value until the run ends.
func (r *Relay[T]) Put(owner string, value T) { r.values.Store(owner, value) }

// Get returns the owner's value, if this run has put one.
func (r *Relay[T]) Get(owner string) (T, bool) {
	stored, ok := r.values.Load(owner)
	value, _ := stored.(T)
	return value, ok
}
