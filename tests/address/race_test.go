package address_test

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
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// beforeAttach runs f before each of the next attempts to attach a load balancer.
func beforeAttach(c *Cluster, times int, f func()) {
	c.Inject(simulator.Fault{
		Method: http.MethodPost, Path: "/load_balancers/*/actions/attach_to_network", Times: times, Before: f,
	})
}

func TestALostRaceTakesTheNextAddress(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	var lost atomic.Int32
	beforeAttach(c, 3, func() {
		n := lost.Add(1)
		c.AddStranger(fmt.Sprint("stranger-", n), fmt.Sprint("10.0.1.", 255-n))
	})
	s := c.NewStack()
	s.Declare(nil)

	s.Up()

	lb := c.LoadBalancer(APIName)
	assert.Equal(t, "10.0.1.251", lb.PrivateIP())
	assert.Equal(t, "10.0.1.251", s.Output("privateIp"))
	assert.Equal(t, c.ControlPlanes, lb.Servers())
	s.AssertSettled()
}

func TestALostRaceThatCannotBeWonFailsClearlyAndRecovers(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		inputs Inputs
		want   string
	}{
		"the subnet fills": {nil, "10.0.1.4/30 is full"},
		"the pin is taken": {Inputs{"privateIp": "10.0.1.6"}, "10.0.1.6 is held"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithSubnets("10.0.1.4/30"), WithNodes(1, 0))
			var stranger atomic.Int64
			beforeAttach(c, 1, func() { stranger.Store(c.AddStranger("stranger", "10.0.1.6")) })
			s := c.NewStack()
			s.Declare(test.inputs)

			s.AssertFailed(s.TryUp(), test.want, `server "stranger"`)

			c.RemoveServer(stranger.Load())
			s.Up()
			assert.Len(t, c.LoadBalancers(), 1)
			assert.Equal(t, "10.0.1.6", c.LoadBalancer(APIName).PrivateIP())
			assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
			s.AssertSettled()
		})
	}
}

func TestComponentsOfOneStackGetDistinctAddresses(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	s := c.NewStack()
	s.DeclareAll(Resources{
		"a":       c.Component(Inputs{"name": "a"}),
		"b":       c.Component(Inputs{"name": "b"}),
		"c":       c.Component(Inputs{"name": "c"}),
		"ingress": c.Component(Inputs{"role": "ingress"}),
		"pinned":  c.Component(Inputs{"name": "pinned", "privateIp": "10.0.1.50"}),
	})

	s.Up("--skip-preview=false")

	assert.ElementsMatch(t, []string{"10.0.1.254", "10.0.1.253", "10.0.1.252", "10.0.1.251", "10.0.1.50"}, privateIPs(c))
	assert.NotEqual(t, "10.0.1.254", c.LoadBalancer(IngressName).PrivateIP())
	s.AssertSettled()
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
			c := NewCluster(t, WithSubnets(test.subnet), WithSimulator(simulator.Options{ActionTime: 200 * time.Millisecond}))
			stacks := make([]*Stack, test.stacks)
			var want []string
			for i := range stacks {
				stacks[i] = c.NewStack()
				stacks[i].Declare(Inputs{"name": fmt.Sprint("api-", i)})
				want = append(want, fmt.Sprint("10.0.1.", test.top-i))
			}

			results := upTogether(c, stacks)

			for i, s := range stacks {
				require.NoError(t, results[i].Err)
				lb := c.LoadBalancer(fmt.Sprint("api-", i))
				assert.Equal(t, lb.PrivateIP(), s.Output("privateIp"))
				assert.Equal(t, c.ControlPlanes, lb.Servers())
			}
			assert.ElementsMatch(t, want, privateIPs(c))
		})
	}
}

// upTogether forces the worst race: no stack may attach until all have chosen the same address.
func upTogether(c *Cluster, stacks []*Stack) []sandbox.Result {
	gate, open := context.WithCancel(c.T.Context())
	defer open()
	var waiting atomic.Int32
	beforeAttach(c, len(stacks), func() {
		if int(waiting.Add(1)) == len(stacks) {
			open()
		}
		<-gate.Done()
	})

	results := make([]sandbox.Result, len(stacks))
	var running sync.WaitGroup
	for i, s := range stacks {
		running.Go(func() {
			results[i] = s.TryUp()
			open() // A stack that failed early must not hold the others.
		})
	}
	running.Wait()
	return results
}

func privateIPs(c *Cluster) []string {
	var ips []string
	for _, lb := range c.LoadBalancers() {
		ips = append(ips, LoadBalancer{LoadBalancer: lb}.PrivateIP())
	}
	return ips
}

func TestAPinThatAnEarlierComponentWouldTakeIsRefusedBeforeItsLoadBalancerIsMade(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	later := c.Component(Inputs{"name": "later", "privateIp": "10.0.1.254"})
	s.DeclareAll(Resources{"api": c.Component(nil), "later": WithOptions(later, Inputs{"dependsOn": []string{"${api}"}})})
	s.AssertFailed(s.TryPreview(), "privateIp: 10.0.1.254", "excludeIps")
	s.AssertFailed(s.TryUp(), "privateIp: 10.0.1.254")
	assert.Len(t, c.LoadBalancers(), 1)
}
