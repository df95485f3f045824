package tests_test

import (
	"context"
	"math"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// limitProbe is what the component reads to learn how many requests are left.
const limitProbe = "/locations/1"

// spendRequests uses up the project's rate limit, as another tool might, until only some requests are left.
func (c *cluster) spendRequests(left int) {
	for {
		request, reply := httptest.NewRequest(http.MethodGet, "/v1"+limitProbe, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+c.token)
		c.ServeHTTP(reply, request)
		remaining, err := strconv.Atoi(reply.Header().Get("RateLimit-Remaining"))
		if !assert.NoError(c.t, err) || remaining <= left {
			return
		}
	}
}

func TestAMoveWaitsForTheRequestsThatItNeedsBeforeItDetaches(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(20, 0))
	s := c.stack()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes...)})
	s.up()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes...), "privateIp": "10.0.1.100"})
	c.ClearRequests()
	// The limit refills while the engine starts, so it is spent at the run's first request.
	c.Inject(simulator.Fault{Before: func() {
		c.spendRequests(4)
		c.Inject(simulator.Fault{Path: limitProbe, Code: "unavailable"}) // A look that fails shows no requests.
	}})

	up := s.tryUp()

	assert.Equal(t, 2, c.FaultsStruck())
	assert.Zero(t, timesLimitedDuringMove(c.Requests(), len(c.controlPlanes)), "each such refusal makes the outage longer")
	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
	assert.Equal(t, "10.0.1.100", c.loadBalancer(apiName).privateIP())
	s.succeeded(up)
}

// timesLimitedDuringMove counts the requests that the rate limit refused between the detach and the return of the last target.
func timesLimitedDuringMove(requests []simulator.Request, targets int) (times int) {
	missing := 0
	for _, r := range requests {
		switch action := path.Base(r.Path); {
		case r.Status == http.StatusTooManyRequests && missing > 0:
			times++
		case r.Status == http.StatusCreated && action == "detach_from_network":
			missing = targets
		case r.Status == http.StatusCreated && action == "add_target":
			missing--
		}
	}
	return times
}

func TestARunWaitsForTheRateLimitThatAnotherClientSpends(t *testing.T) {
	t.Parallel()
	const refillPerSecond = 5
	c := newCluster(t, withNodes(12, 0), withSimulator(simulator.Options{RateLimit: refillPerSecond * 3600}))
	s := c.stack()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes...), "services": listeningOn(8080, 8081)})
	var rival sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer rival.Wait()
	defer stop()
	c.Inject(simulator.Fault{Before: func() {
		c.spendRequests(0)
		rival.Go(func() {
			for ctx.Err() == nil {
				c.spendRequests(math.MaxInt)
				time.Sleep(time.Second / 2)
			}
		})
	}})

	up := s.up()

	assert.Regexp(t, `waiting \d+s: .* rate limit has \d+ left`, up.Output)
	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
	limited := map[bool]int{}
	for _, r := range c.Requests() {
		if r.Status == http.StatusTooManyRequests && r.UserAgent != "" {
			limited[strings.Contains(r.UserAgent, "hcloudx")]++
		}
	}
	assert.Positive(t, limited[true], "the component meets the limit")
	assert.Zero(t, limited[false], "hcloud's resources are left enough")
}

func TestARunThatCannotGetItsRequestsSaysWhenToTryAgain(t *testing.T) {
	t.Parallel()
	for name, left := range map[string]int{"to read": 0, "to move": 8} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withSimulator(simulator.Options{RateLimit: 50}))
			s := c.stack()
			s.declare(nil)
			s.up()
			s.declare(inputs{"privateIp": "10.0.1.100"})
			c.spendRequests(left)

			assert.Empty(t, c.writesDuring(func() { s.failed(s.tryUp(), "rate limit has", "run again in") }))

			c.assertServesAPI("10.0.1.254")
		})
	}
}

func TestCtrlCEndsTheWaitForRequests(t *testing.T) {
	t.Parallel()
	// The wait would take minutes, and the run would then go on to write.
	for name, left := range map[string]int{"of the component": 0, "of hcloud's resources": 20} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withSimulator(simulator.Options{RateLimit: 120}))
			s := c.stack()
			s.declare(nil)
			c.spendRequests(left)

			s.interruptWaitForRequests()

			assert.Empty(t, c.LoadBalancers())
		})
	}
}

func TestCtrlCEndsTheWaitOfAnUpdateThatOnlyAddsTargets(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(15, 0), withSimulator(simulator.Options{RateLimit: 120}))
	s := c.stack()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes[0])})
	s.up()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes...)})
	c.spendRequests(12)

	s.interruptWaitForRequests()

	servers := c.loadBalancer(apiName).servers()
	assert.Contains(t, servers, c.controlPlanes[0])
	assert.Greater(t, len(servers), 1, "the wait began among the new targets")
}

// interruptWaitForRequests runs `up` until it waits, and asserts that it then ends on Ctrl-C with no further request.
func (s *stack) interruptWaitForRequests() {
	s.t.Helper()
	c := s.cluster
	c.ClearRequests()
	looksAtTheLimit := func(r simulator.Request) bool { return r.Path == limitProbe }
	up, err := s.Start(s.t.Context(), sandbox.Unattended("up")...)
	require.NoError(s.t, err)
	require.Eventually(s.t, func() bool { return slices.ContainsFunc(c.Requests(), looksAtTheLimit) }, time.Minute, 50*time.Millisecond)
	c.ClearRequests()

	require.NoError(s.t, up.Interrupt())

	s.failed(up.Wait())
	assert.Empty(s.t, c.Requests(), "a wait that runs out ends with another look")
}
