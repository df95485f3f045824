package tests_test

import (
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// Where Hetzner's documents are silent, the component must work under each reading that they allow.
func TestEveryChangeTakesOneRunUnderEachReadingOfTheAPI(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]simulator.Options{
		"address first": {AddressFirst: true},
		"slow deletion": {SlowDeletion: true},
		"target lock":   {TargetLock: true, NoProgress: true},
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

func TestANewTargetDoesNotLockOutThoseThatAreOnlyRecorded(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSimulator(simulator.Options{TargetLock: true}), withNodes(12, 0))
	s := c.stack()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes[0])})
	s.up()
	lb := &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID}
	for _, id := range c.controlPlanes[1:11] {
		byHand := hcloud.LoadBalancerAddServerTargetOpts{Server: &hcloud.Server{ID: id}, UsePrivateIP: new(true)}
		_, _, err := c.Client().LoadBalancer.AddServerTarget(t.Context(), lb, byHand)
		require.NoError(t, err)
	}

	c.SetActionTime(time.Second)
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes...)})
	s.up()

	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
	s.settled()
}

func TestADestroyDeletesTheCertificateOfAServiceThatWasNeverRecorded(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSimulator(simulator.Options{SlowDeletion: true}))
	c.AddZone("example.com")
	empty := c.snapshot()
	s := c.stack()
	s.declare(merged(secured, inputs{"defaultServices": false}))
	s.upLosingReplies("/load_balancers/*/actions/add_service")

	c.SetActionTime(3 * time.Second)
	s.destroy()
	assert.JSONEq(t, empty, c.snapshot())
}
