package tests_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// onPoll calls f with a count, from 1, before each read of the load balancer. It returns that count.
func (c *cluster) onPoll(lb loadBalancer, f func(poll int32)) *atomic.Int32 {
	var polls atomic.Int32
	c.Inject(simulator.Fault{
		Method: http.MethodGet, Path: fmt.Sprint("/load_balancers/", lb.ID), Times: -1,
		Before: func() { f(polls.Add(1)) },
	})
	return &polls
}

func TestUpWaitsUntilEachPortHasEnoughHealthyTargets(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	for _, server := range c.controlPlanes {
		c.SetHealth(server, 0, "unhealthy", "")
	}
	s := c.stack()
	s.declare(inputs{"distribution": "rke2"})
	s.up()
	polls := c.onPoll(c.loadBalancer(apiName), func(poll int32) {
		switch poll {
		case 2: // Two pass on one port, and one on the other.
			c.SetHealth(c.controlPlanes[0], 0, "healthy", "")
			c.SetHealth(c.controlPlanes[1], 6443, "healthy", "")
		case 3:
			c.SetHealth(c.controlPlanes[2], 9345, "healthy", "")
		}
	})
	s.declare(inputs{"distribution": "rke2", "waitForHealthy": inputs{"minTargets": 2}})

	s.preview()
	require.Zero(t, polls.Load(), "a preview never waits")

	progress := strings.Join(s.up().Messages("info"), "\n")
	assert.EqualValues(t, 3, polls.Load())
	assert.Contains(t, progress, "0 of the 2 targets")
	assert.Contains(t, progress, "1 of the 2 targets")

	c.SetHealth(c.controlPlanes[0], 0, "unhealthy", "")
	s.upChangesNothing()
}

func TestATimeOutExplainsAndRemovesNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	pool := c.addPool("new", 2)
	c.SetHealth(pool[0], 6443, "unhealthy", "unexpected_http_status")
	c.SetHealth(pool[1], 6443, "unknown", "")
	s := c.stack()
	s.declare(inputs{"services": listeningOn(8000)})
	s.up()
	declare := func(timeout string) {
		s.declare(inputs{"labelSelectors": []string{"pool=new"}, "waitForHealthy": inputs{"timeout": timeout}})
	}
	reasons := []string{
		fmt.Sprintf(`server "new-1" (ID %d): port 6443 is unhealthy (unexpected_http_status) with HTTP status 503`, pool[0]),
		fmt.Sprintf(`server "new-2" (ID %d): port 6443 is unknown`, pool[1]),
	}

	// The old targets are healthy, but are on their way out and so do not count.
	declare("1s")
	assert.Equal(t, []string{"add_target"}, c.effectsOf(func() { s.failed(s.tryUp(), reasons...) }))
	assert.Empty(t, c.effectsOf(func() { s.failed(s.tryUp(), reasons...) }), "the next run waits again")

	polls := c.onPoll(c.loadBalancer(apiName), func(int32) {})
	declare("6s")
	s.failed(s.tryUp(), reasons...)
	assert.Positive(t, polls.Load())
	assert.LessOrEqual(t, polls.Load(), int32(4), "the pauses grow by a second each")

	c.SetHealth(pool[0], 6443, "healthy", "")
	assert.ElementsMatch(t, []string{"remove_target", "delete_service"}, c.effectsOf(func() { s.up() }))
	assert.Equal(t, pool, c.loadBalancer(apiName).servers())
	s.settled()
}

func TestServersBootFromTheOutputsAndBecomeTheAwaitedTargets(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	s := c.stack()
	const userData = "${api.privateIp} ${api.endpoint} ${api.certSans[0]}"
	s.declareAll(resources{
		"api":    c.component(inputs{"waitForHealthy": inputs{"minTargets": 2, "timeout": "2m"}}),
		"first":  c.bootingServer("first", "control-plane", userData),
		"second": c.bootingServer("second", "control-plane", userData),
	})

	s.up()

	lb := c.loadBalancer(apiName)
	require.Len(t, lb.servers(), 2)
	for _, server := range lb.servers() {
		assert.Equal(t, fmt.Sprintf("10.0.1.254 https://%s:6443 %[1]s", lb.PublicNet.IPv4.IP), c.UserData(server))
	}
	s.settled()
}

func TestAFirstRunThatTimesOutFailsAndKeepsTheLoadBalancer(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 0))
	s := c.stack()
	s.declare(inputs{"waitForHealthy": inputs{"minTargets": 2, "timeout": "1s"}})

	s.failed(s.tryUp(), "1 of the 2 targets")
	c.assertServesAPI("10.0.1.254")

	c.addNode("cp-2", "control-plane")
	assert.Empty(t, c.writesDuring(func() { s.up() }))
	assert.Equal(t, "10.0.1.254", s.output("privateIp"))
}
