package tests_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// Where Hetzner's documents are silent, the component must work under each reading that they allow.
func TestEveryChangeTakesOneRunUnderEachReadingOfTheAPI(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]simulator.Options{
		"address first": {AddressFirst: true},
		"slow deletion": {SlowDeletion: true},
		"target lock":   {TargetLock: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options.ActionTime = 300 * time.Millisecond
			c := newCluster(t, withSimulator(options), withNodes(12, 0)) // Too many for a retry after each lock to get through.
			s := c.stack()
			declared := inputs{"serverIds": idTexts(c.controlPlanes...)}
			upServesAt := func(step, address string, flags ...string) loadBalancer {
				t.Helper()
				t.Log(step)
				s.declare(declared)
				s.up(flags...)
				lb := c.loadBalancer(apiName)
				assert.Len(t, c.LoadBalancers(), 1)
				assert.Equal(t, address, lb.privateIP())
				assert.Equal(t, []int{6443}, lb.ports())
				assert.Equal(t, c.controlPlanes, lb.servers())
				return lb
			}

			created := upServesAt("a creation", "10.0.1.254")

			declared["privateIp"] = "10.0.1.100"
			assert.Equal(t, created.ID, upServesAt("a new pin", "10.0.1.100").ID)

			declared["location"] = "nbg1"
			relocated := upServesAt("a new location", "10.0.1.100")
			assert.Equal(t, "nbg1", relocated.Location.Name)

			replaced := upServesAt("a replacement", "10.0.1.100", "--replace", apiURN)
			assert.NotEqual(t, relocated.ID, replaced.ID)

			// This deletion is slow enough to outlast the start of the next run, unless the destroy waits for it.
			c.SetActionTime(5 * time.Second)
			s.destroy()
			c.SetActionTime(options.ActionTime)
			assert.NotEqual(t, replaced.ID, upServesAt("a creation right after a destroy", "10.0.1.100").ID)
			s.settled()
		})
	}
}
