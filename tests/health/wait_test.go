package health_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// onPoll calls f with a count, from 1, before each read of the load balancer. It returns that count.
func onPoll(c *Cluster, lb LoadBalancer, f func(poll int32)) *atomic.Int32 {
	var polls atomic.Int32
	c.Inject(simulator.Fault{
		Method: http.MethodGet, Path: fmt.Sprint("/load_balancers/", lb.ID), Times: -1,
		Before: func() { f(polls.Add(1)) },
	})
	return &polls
}

func TestUpWaitsUntilEachPortHasEnoughHealthyTargets(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	for _, server := range c.ControlPlanes {
		c.SetHealth(server, 0, "unhealthy", "")
	}
	s := c.NewStack()
	s.Declare(Inputs{"distribution": "rke2"})
	s.Up()
	polls := onPoll(c, c.LoadBalancer(APIName), func(poll int32) {
		switch poll {
		case 2: // Two pass on one port, and one on the other.
			c.SetHealth(c.ControlPlanes[0], 0, "healthy", "")
			c.SetHealth(c.ControlPlanes[1], 6443, "healthy", "")
		case 3:
			c.SetHealth(c.ControlPlanes[2], 9345, "healthy", "")
		}
	})
	s.Declare(Inputs{"distribution": "rke2", "waitForHealthy": Inputs{"minTargets": 2}})

	s.Preview()
	require.Zero(t, polls.Load(), "a preview never waits")

	progress := strings.Join(s.Up().Messages("info"), "\n")
	assert.EqualValues(t, 4, polls.Load(), "one more look shows that the health has lasted")
	assert.Contains(t, progress, "0 of the 2 targets")
	assert.Contains(t, progress, "1 of the 2 targets")

	c.SetHealth(c.ControlPlanes[0], 0, "unhealthy", "")
	s.UpChangesNothing()
}

func TestATimeOutExplainsAndRemovesNothing(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	pool := c.AddPool("new", 2)
	c.SetHealth(pool[0], 6443, "unhealthy", "unexpected_http_status")
	c.SetHealth(pool[1], 6443, "unknown", "")
	s := c.NewStack()
	s.Declare(Inputs{"services": ListeningOn(8000)})
	s.Up()
	declare := func(timeout string) {
		s.Declare(Inputs{"labelSelectors": []string{"pool=new"}, "waitForHealthy": Inputs{"timeout": timeout}})
	}
	reasons := []string{
		fmt.Sprintf(`server "new-1" (ID %d): port 6443 is unhealthy (unexpected_http_status) with HTTP status 503`, pool[0]),
		fmt.Sprintf(`server "new-2" (ID %d): port 6443 is unknown`, pool[1]),
	}

	// The old targets are healthy, but are on their way out and so do not count.
	declare("1s")
	assert.Equal(t, []string{"add_target"}, c.EffectsOf(func() { s.AssertFailed(s.TryUp(), reasons...) }))
	assert.Empty(t, c.EffectsOf(func() { s.AssertFailed(s.TryUp(), reasons...) }), "the next run waits again")

	polls := onPoll(c, c.LoadBalancer(APIName), func(int32) {})
	declare("6s")
	s.AssertFailed(s.TryUp(), reasons...)
	assert.Positive(t, polls.Load())
	assert.LessOrEqual(t, polls.Load(), int32(4), "the pauses grow by a second each")

	c.SetHealth(pool[0], 6443, "healthy", "")
	c.SetHealth(pool[1], 6443, "healthy", "")
	assert.ElementsMatch(t, []string{"remove_target", "delete_service"}, c.EffectsOf(func() { s.Up() }))
	assert.Equal(t, pool, c.LoadBalancer(APIName).Servers())
	s.AssertSettled()
}

func TestAFirstRunThatTimesOutFailsAndKeepsTheLoadBalancer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 0))
	s := c.NewStack()
	s.Declare(Inputs{"waitForHealthy": Inputs{"minTargets": 2, "timeout": "1s"}})

	s.AssertFailed(s.TryUp(), "1 of the 2 targets")
	c.AssertServesAPI("10.0.1.254")

	c.AddNode("cp-2", "control-plane")
	assert.Empty(t, c.WritesDuring(func() { s.Up() }))
	assert.Equal(t, "10.0.1.254", s.Output("privateIp"))
}
