package model_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// A tally counts what a search has covered.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(event string) { t.addMany(event, 1) }

func (t *tally) addMany(event string, count int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[event] += count
}

func (t *tally) String() string {
	var text strings.Builder
	for _, event := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&text, "\n%5d %s", t.counts[event], event)
	}
	return text.String()
}
