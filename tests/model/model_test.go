// Package model_test searches for a sequence of edits, outside edits and faults after which the
// cloud is not as declared. Each step goes through the real engine and hcloud plugin.
package model_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

const checkout = "../.."

var (
	firstSeed = flag.Uint64("seed", 1, "seed of the first sequence; the others count up from it")
	sequences = flag.Int("sequences", 2, "number of sequences, each in a project of its own")
	steps     = flag.Int("steps", 12, "number of steps in each sequence")
)

func TestMain(m *testing.M) {
	if err := sandbox.BuildPlugin(context.Background(), checkout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func TestEveryStepConverges(t *testing.T) {
	seen := &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(seen) })
	for i := range uint64(*sequences) {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed, seen)
			for range *steps {
				w.step()
				seen.add("steps")
			}
			w.destroy()
		})
	}
}

// step changes the declaration or the cloud, runs `up` under a fault, and allows one more `up`.
func (w *world) step() {
	w.note("---")
	editedOutside := !w.adopting && w.editOutside()
	previous := w.declared.clone()
	w.editInputs(w.random.IntN(3))

	// Only edits from outside are owed a refresh. Faults are not.
	var flags []string
	if editedOutside {
		flags = []string{"--refresh"}
	}
	result, fault := w.upUnderFault(flags)
	// The engine reports success if Ctrl-C comes while it is deleting, although it leaves the rest undone.
	if fault == "" {
		require.NoError(w.t, result.Err)
	} else if result.Err != nil || fault == interrupted {
		w.tally.add("failed runs")
		w.note("the run failed:\n%s", strings.Join(result.Messages("error"), ""))
		w.retry(fault, flags, previous)
	}

	w.checkCloud()
	w.checkStrangers()
	preview := w.stack.Preview(w.t.Context(), "--refresh")
	require.NoError(w.t, preview.Err)
	require.Empty(w.t, preview.Changes(), preview.Output)
}

// retry may follow a change of mind: people revert the commit that failed, or push another.
func (w *world) retry(fault string, flags []string, previous declaration) {
	if lb, exists := w.own(); exists && len(lb.PrivateNet) > 0 {
		w.addresses = append(w.addresses, lb.PrivateNet[0].IP)
	}
	switch pick(w, "revert", "revert", "edit", "", "") {
	case "revert":
		w.tally.add("retries after a revert")
		w.declared = previous
		w.declare()
	case "edit":
		w.tally.add("retries after another edit")
		w.editInputs(1)
	}
	if fault == failedAction && w.providerKeepsWhatFailed() {
		flags = []string{"--refresh"}
	}
	w.note("retry %v", flags)
	require.NoError(w.t, w.stack.Up(w.t.Context(), flags...).Err)
}

// destroy gives up on a last run, which may have failed half-way.
func (w *world) destroy() {
	w.note("--- destroy")
	if w.declared.protected {
		w.declared.protected = false
		w.declare()
		require.NoError(w.t, w.stack.Up(w.t.Context()).Err)
	}
	w.declared.hostname, w.declared.dns = "last."+zoneName, true
	w.declared.services[9443] = service{protocol: "https", managed: true}
	w.declared.location = pick(w, "", "nbg1", "hel1")
	w.declare()
	if result, _ := w.upUnderFault(nil); result.Err != nil {
		w.tally.add("destroys after a failed run")
	}

	require.NoError(w.t, w.stack.Destroy(w.t.Context()).Err)
	require.Len(w.t, w.cloud.LoadBalancers(), 1, "only the stranger may be left")
	require.Empty(w.t, w.records())
	require.Empty(w.t, w.certifiedDomains())
	w.checkStrangers()
}

// A tally counts what a search has covered.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *tally) add(event string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[event]++
}

func (t *tally) String() string {
	var text strings.Builder
	for _, event := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&text, "\n%5d %s", t.counts[event], event)
	}
	return text.String()
}
