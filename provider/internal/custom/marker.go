package custom

import "context"

// A Marker is the start of a resource that acts only when it is deleted. It never changes, yet its
// deletion gets the latest inputs: the engine stores those in every run.
type Marker[I any] struct{}

// Diff finds no change.
func (Marker[I]) Diff(context.Context, Step[I, struct{}]) (Diff, error) { return Diff{}, nil }

// Apply does nothing.
func (Marker[I]) Apply(context.Context, Step[I, struct{}]) (struct{}, error) { return struct{}{}, nil }
