package custom

import "context"

// A Marker is embedded in a resource that acts only when it is deleted. Such a resource never reports a change, but its
// Delete still gets the latest inputs, because the engine stores them in every run.
type Marker[I any] struct{}

// Diff finds no change.
func (Marker[I]) Diff(context.Context, Step[I, struct{}]) (Diff, error) { return Diff{}, nil }

// Apply does nothing.
func (Marker[I]) Apply(context.Context, Step[I, struct{}]) (struct{}, error) { return struct{}{}, nil }
