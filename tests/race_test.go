package tests_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// beforeAttach runs f before each of the next attempts to attach a load balancer.
func (c *cluster) beforeAttach(times int, f func()) {
	c.Inject(simulator.Fault{
		Method: http.MethodPost, Path: "/load_balancers/*/actions/attach_to_network", Times: times, Before: f,
	})
}

func TestALostRaceTakesTheNextAddress(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	var lost atomic.Int32
	c.beforeAttach(3, func() {
		n := lost.Add(1)
		c.addStranger(fmt.Sprint("stranger-", n), fmt.Sprint("10.0.1.", 255-n))
	})
	s := c.stack()
	s.declare(nil)

	s.up()

	lb := c.loadBalancer(apiName)
	assert.Equal(t, "10.0.1.251", lb.privateIP())
	assert.Equal(t, "10.0.1.251", s.output("privateIp"))
	assert.Equal(t, c.controlPlanes, lb.servers())
	s.settled()
}

func TestALostRaceThatCannotBeWonFailsClearlyAndRecovers(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		inputs inputs
		want   string
	}{
		"the subnet fills": {nil, "10.0.1.4/30 is full"},
		"the pin is taken": {inputs{"privateIp": "10.0.1.6"}, "10.0.1.6 is held"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withSubnets("10.0.1.4/30"), withNodes(1, 0))
			var stranger atomic.Int64
			c.beforeAttach(1, func() { stranger.Store(c.addStranger("stranger", "10.0.1.6")) })
			s := c.stack()
			s.declare(test.inputs)

			s.failed(s.tryUp(), test.want, `server "stranger"`)

			c.RemoveServer(stranger.Load())
			s.up()
			assert.Len(t, c.LoadBalancers(), 1)
			assert.Equal(t, "10.0.1.6", c.loadBalancer(apiName).privateIP())
			assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
			s.settled()
		})
	}
}

func TestComponentsOfOneStackGetDistinctAddresses(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	s := c.stack()
	s.declareAll(resources{
		"a":       c.component(inputs{"name": "a"}),
		"b":       c.component(inputs{"name": "b"}),
		"c":       c.component(inputs{"name": "c"}),
		"ingress": c.component(inputs{"role": "ingress"}),
		"pinned":  c.component(inputs{"name": "pinned", "privateIp": "10.0.1.50"}),
	})

	s.up("--skip-preview=false")

	assert.ElementsMatch(t, []string{"10.0.1.254", "10.0.1.253", "10.0.1.252", "10.0.1.251", "10.0.1.50"}, c.privateIPs())
	assert.NotEqual(t, "10.0.1.254", c.loadBalancer(ingressName).privateIP())
	s.settled()
}

// It is not parallel, because its own stacks fill the machine.
func TestStacksStartedTogetherAllSucceed(t *testing.T) {
	for _, test := range []struct {
		subnet      string
		stacks, top int
	}{
		{"10.0.1.0/28", 8, 14},
		{"10.0.1.0/27", 16, 30},
	} {
		t.Run(fmt.Sprint(test.stacks, " stacks"), func(t *testing.T) {
			c := newCluster(t, withSubnets(test.subnet), withSimulator(simulator.Options{ActionTime: 200 * time.Millisecond}))
			stacks := make([]*stack, test.stacks)
			var want []string
			for i := range stacks {
				stacks[i] = c.stack()
				stacks[i].declare(inputs{"name": fmt.Sprint("api-", i)})
				want = append(want, fmt.Sprint("10.0.1.", test.top-i))
			}

			results := c.upTogether(stacks)

			for i, s := range stacks {
				require.NoError(t, results[i].Err)
				lb := c.loadBalancer(fmt.Sprint("api-", i))
				assert.Equal(t, lb.privateIP(), s.output("privateIp"))
				assert.Equal(t, c.controlPlanes, lb.servers())
			}
			assert.ElementsMatch(t, want, c.privateIPs())
		})
	}
}

// upTogether forces the worst race: no stack may attach until all have chosen the same address.
func (c *cluster) upTogether(stacks []*stack) []sandbox.Result {
	gate, open := context.WithCancel(c.t.Context())
	defer open()
	var waiting atomic.Int32
	c.beforeAttach(len(stacks), func() {
		if int(waiting.Add(1)) == len(stacks) {
			open()
		}
		<-gate.Done()
	})

	results := make([]sandbox.Result, len(stacks))
	var running sync.WaitGroup
	for i, s := range stacks {
		running.Go(func() {
			results[i] = s.tryUp()
			open() // A stack that failed early must not hold the others.
		})
	}
	running.Wait()
	return results
}

func (c *cluster) privateIPs() []string {
	var ips []string
	for _, lb := range c.LoadBalancers() {
		ips = append(ips, loadBalancer{lb}.privateIP())
	}
	return ips
}
