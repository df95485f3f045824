package spec

import (
	"os"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// timeoutVariable overrides the health timeout of a component that has no waitForHealthy. It is for runs against the
// simulator.
const timeoutVariable = "HCLOUDX_HEALTH_TIMEOUT"

const (
	defaultTimeout   = 5 * time.Minute
	defaultDrainTime = "30s"
)

func (w *WaitForHealthy) clean(c cleaner, fewestTargets int) {
	c.between(&w.MinTargets, fewestTargets, maxTargets)
	c.text(&w.Timeout, duration)
}

func (w WaitForHealthy) withDefaults() WaitForHealthy {
	return WaitForHealthy{w.MinTargets.Or(1), w.Timeout.Or(defaultTimeout.String())}
}

// applyWaitDefaults fills in the defaults of waitForHealthy even if that is unset, because a change always waits for
// the ports that were serving before.
func (s *Spec) applyWaitDefaults(c cleaner) {
	wait := &s.WaitForHealthy.Value
	s.KeepsBaseline = !wait.MinTargets.Set
	if !s.WaitForHealthy.Set {
		wait.Timeout = input.Of(os.Getenv(timeoutVariable))
		wait.Timeout.Path = timeoutVariable
		c.text(&wait.Timeout, duration)
	}
	*wait = wait.withDefaults()
}

// KeepsServing is false if the user has allowed a change to stop the traffic, by setting minTargets to 0.
func (s *Spec) KeepsServing() bool { return !Is(s.WaitForHealthy.Value.MinTargets, 0) }
