package model_test

import (
	"math/rand/v2"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// drawReadings picks how the simulator behaves where Hetzner's documents are silent.
func drawReadings(random *rand.Rand) simulator.Options {
	readings := simulator.Options{
		RateLimit:     -1,
		AddressFirst:  random.IntN(2) == 0,
		SlowDeletion:  random.IntN(4) == 0,
		TargetLock:    random.IntN(4) == 0,
		NoProgress:    random.IntN(2) == 0,
		HopefulHealth: random.IntN(2) == 0,
		ProbeInterval: timeToFail,
	}
	// These show only while an action runs. The other sequences are spared the wait.
	if readings.SlowDeletion || readings.TargetLock {
		readings.ActionTime = 100 * time.Millisecond
	}
	return readings
}

func (w *world) noteReadings(readings simulator.Options) {
	names := []string{"address first", "slow deletion", "target lock", "no progress", "hopeful health"}
	for i, on := range []bool{readings.AddressFirst, readings.SlowDeletion, readings.TargetLock, readings.NoProgress, readings.HopefulHealth} {
		if on {
			w.note("reading: %s", names[i])
			w.tally.add("lives: reading " + names[i])
		}
	}
	w.tally.add("lives")
}
