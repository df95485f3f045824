package api_test

import (
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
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
			c := NewCluster(t, WithSimulator(options), WithNodes(12, 0)) // Too many for a retry after each lock to get through.
			s := c.NewStack()
			declared := Inputs{"serverIds": IDTexts(c.ControlPlanes...)}
			upServesAt := func(step, address string, flags ...string) LoadBalancer {
				t.Helper()
				t.Log(step)
				s.Declare(declared)
				s.Up(flags...)
				lb := c.LoadBalancer(APIName)
				assert.Len(t, c.LoadBalancers(), 1)
				assert.Equal(t, address, lb.PrivateIP())
				assert.Equal(t, []int{6443}, lb.Ports())
				assert.Equal(t, c.ControlPlanes, lb.Servers())
				return lb
			}

			created := upServesAt("a creation", "10.0.1.254")

			declared["privateIp"] = "10.0.1.100"
			assert.Equal(t, created.ID, upServesAt("a new pin", "10.0.1.100").ID)

			declared["location"] = "nbg1"
			relocated := upServesAt("a new location", "10.0.1.100")
			assert.Equal(t, "nbg1", relocated.Location.Name)

			replaced := upServesAt("a replacement", "10.0.1.100", "--replace", APIURN)
			assert.NotEqual(t, relocated.ID, replaced.ID)

			// This deletion is slow enough to outlast the start of the next run, unless the destroy waits for it.
			c.SetActionTime(5 * time.Second)
			s.Destroy()
			c.SetActionTime(options.ActionTime)
			assert.NotEqual(t, replaced.ID, upServesAt("a creation right after a destroy", "10.0.1.100").ID)
			s.AssertSettled()
		})
	}
}

func TestANewTargetDoesNotLockOutThoseThatAreOnlyRecorded(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSimulator(simulator.Options{TargetLock: true}), WithNodes(12, 0))
	s := c.NewStack()
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes[0])})
	s.Up()
	lb := &hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID}
	for _, id := range c.ControlPlanes[1:11] {
		byHand := hcloud.LoadBalancerAddServerTargetOpts{Server: &hcloud.Server{ID: id}, UsePrivateIP: new(true)}
		_, _, err := c.Client().LoadBalancer.AddServerTarget(t.Context(), lb, byHand)
		require.NoError(t, err)
	}

	c.SetActionTime(time.Second)
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...)})
	s.Up()

	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
	s.AssertSettled()
}

func TestADestroyDeletesTheCertificateOfAServiceThatWasNeverRecorded(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSimulator(simulator.Options{SlowDeletion: true}))
	c.AddZone("example.com")
	empty := c.Dump()
	s := c.NewStack()
	s.Declare(Merged(Secured, Inputs{"defaultServices": false}))
	s.UpLosingReplies("/load_balancers/*/actions/add_service")

	c.SetActionTime(3 * time.Second)
	s.Destroy()
	assert.JSONEq(t, empty, c.Dump())
}
