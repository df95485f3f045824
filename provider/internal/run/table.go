package run

import (
	"maps"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
)

// A Table is a map that is safe for concurrent use. Its zero value is empty.
type Table[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
}

// Get returns the value under key, and whether there is one.
func (t *Table[K, V]) Get(key K) (V, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	value, ok := t.values[key]
	return value, ok
}

// Has reports whether there is a value under key.
func (t *Table[K, V]) Has(key K) bool {
	_, ok := t.Get(key)
	return ok
}

// Put stores a value under key.
func (t *Table[K, V]) Put(key K, value V) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.put(key, value)
}

// PutIfAbsent stores a value unless key has one, and returns the value that key has afterwards.
func (t *Table[K, V]) PutIfAbsent(key K, value V) V {
	t.mu.Lock()
	defer t.mu.Unlock()
	if first, ok := t.values[key]; ok {
		return first
	}
	t.put(key, value)
	return value
}

func (t *Table[K, V]) put(key K, value V) {
	if t.values == nil {
		t.values = map[K]V{}
	}
	t.values[key] = value
}

// Delete removes the value under key, if there is one.
func (t *Table[K, V]) Delete(key K) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.values, key)
}

// All returns a copy of the contents.
func (t *Table[K, V]) All() map[K]V {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.values)
}

// Claims give each thing to the first component that asks for it.
type Claims[K comparable] struct{ Table[K, resource.URN] }

// Claim gives thing to component and returns true, unless another component has claimed it first.
func (c *Claims[K]) Claim(thing K, component resource.URN) bool {
	return c.PutIfAbsent(thing, component) == component
}
