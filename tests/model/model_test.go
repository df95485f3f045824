// Package model_test searches for a sequence of edits, mistakes and faults in which a run does harm, or after
// which the cloud is not as declared. Each step goes through the real engine and hcloud plugin.
//
// Package harm judges every write. How a run may fail is in failure_test.go, and what else is forgiven in allowance_test.go.
package model_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

const checkout = "../.."

var (
	firstSeed = flag.Uint64("seed", 1, "seed of the first sequence; the others count up from it")
	sequences = flag.Int("sequences", 2, "number of sequences")
	steps     = flag.Int("steps", 12, "number of steps in each sequence")
	pools     = flag.Int("pools", 2, "number of sequences on a pool")
	fleets    = flag.Int("fleets", 1, "number of sequences on a fleet of NodeTargets, each with -steps steps")
	poolSteps = flag.Int("pool-steps", 3, "number of steps in each sequence on a pool; every third takes a minute")

	groups     = flag.Int("groups", 1, "number of sequences on a NodeGroup")
	groupSteps = flag.Int("group-steps", 1, "number of steps in each sequence on a NodeGroup, after its first deploy")
)

func TestMain(m *testing.M) {
	if err := sandbox.BuildPlugin(context.Background(), checkout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	m.Run()
}

func TestEveryStepConvergesAndDoesNoHarm(t *testing.T) {
	t.Parallel()
	seen := &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(seen) })
	for i := range uint64(*sequences) {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			runSequence(t, seed, seen)
		})
	}
}

// runSequence spends its steps on several lives of a stack, since first runs and destroys are where most can be lost.
// Each life has its own random numbers, so that -run can repeat it alone.
func runSequence(t *testing.T, seed uint64, seen *tally) {
	random := rand.New(rand.NewPCG(seed, 0))
	readings := drawReadings(random)
	lengths := []int{1, 1, 2, 4, 6, 9, 14}
	for life, left := uint64(1), *steps; left > 0; life++ {
		length := min(left, lengths[random.IntN(len(lengths))])
		left -= length
		t.Run(fmt.Sprint("life ", life), func(t *testing.T) {
			w := newWorld(t, rand.New(rand.NewPCG(seed, life)), readings, seen)
			w.drawBeginning()
			for range length - 1 {
				w.step()
			}
			w.end()
		})
	}
}

func TestEveryStepOfAFleetConvergesAndDoesNoHarm(t *testing.T) {
	t.Parallel()
	seen := &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(seen) })
	for i := range uint64(*fleets) {
		seed := *firstSeed + i
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(seed, 0))
			f := newFleet(newWorld(t, random, drawReadings(random), seen))
			for range *steps {
				f.step()
			}
			f.insist(destroy)
			require.Empty(t, f.ours())
			f.checkStrangers()
		})
	}
}

// The sequences mostly wait for a TTL to pass, so they run side by side in one of the test's parallel slots.
func TestEveryStepOfAPoolConvergesAndDoesNoHarm(t *testing.T) {
	t.Parallel()
	seen := &tally{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(seen) })

	const sideBySide = 8
	var running errgroup.Group
	running.SetLimit(sideBySide)
	for i := range uint64(*pools) {
		seed := *firstSeed + i
		running.Go(func() error {
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { runPoolSequence(t, seed, seen) })
			return nil
		})
	}
	_ = running.Wait() // Each reports to its own subtest.
}

func runPoolSequence(t *testing.T, seed uint64, seen *tally) {
	random := rand.New(rand.NewPCG(seed, 0))
	p := newPool(newWorld(t, random, drawReadings(random), seen))
	for i := range *poolSteps {
		p.step(i%3 == 1)
	}
	p.end()
}
