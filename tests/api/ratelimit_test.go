package api_test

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
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// limitProbe is what the component reads to learn how many requests are left.
const limitProbe = "/locations/1"

// spendRequests uses up the project's rate limit, as another tool might, until only some requests are left.
func spendRequests(c *Cluster, left int) {
	for {
		request, reply := httptest.NewRequest(http.MethodGet, "/v1"+limitProbe, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+c.Token)
		c.ServeHTTP(reply, request)
		remaining, err := strconv.Atoi(reply.Header().Get("RateLimit-Remaining"))
		if !assert.NoError(c.T, err) || remaining <= left {
			return
		}
	}
}

func TestAMoveWaitsForTheRequestsThatItNeedsBeforeItDetaches(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(20, 0))
	s := c.NewStack()
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...)})
	s.Up()
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...), "privateIp": "10.0.1.100"})
	c.ClearRequests()
	// The limit refills while the engine starts, so it is spent at the run's first request.
	c.Inject(simulator.Fault{Before: func() {
		spendRequests(c, 4)
		c.Inject(simulator.Fault{Path: limitProbe, Code: "unavailable"}) // A look that fails shows no requests.
	}})

	up := s.TryUp()

	assert.Equal(t, 2, c.FaultsStruck())
	assert.Zero(t, timesLimitedDuringMove(c.Requests(), len(c.ControlPlanes)), "each such refusal makes the outage longer")
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
	assert.Equal(t, "10.0.1.100", c.LoadBalancer(APIName).PrivateIP())
	s.Succeeded(up)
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
	c := NewCluster(t, WithNodes(12, 0), WithSimulator(simulator.Options{RateLimit: refillPerSecond * 3600}))
	s := c.NewStack()
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...), "services": ListeningOn(8080, 8081)})
	var rival sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer rival.Wait()
	defer stop()
	spendRequests(c, 0) // Spending all of it at the run's first request could outlast that request's time-out.
	c.Inject(simulator.Fault{Before: func() {
		spendRequests(c, 0)
		rival.Go(func() {
			for ctx.Err() == nil {
				spendRequests(c, math.MaxInt)
				time.Sleep(time.Second / 2)
			}
		})
	}})

	up := s.Up()

	assert.Regexp(t, `waiting \d+s: .* rate limit has \d+ left`, up.Output)
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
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
			c := NewCluster(t, WithSimulator(simulator.Options{RateLimit: 50}))
			s := c.NewStack()
			s.Declare(nil)
			s.Up()
			s.Declare(Inputs{"privateIp": "10.0.1.100"})
			spendRequests(c, left)

			assert.Empty(t, c.WritesDuring(func() { s.AssertFailed(s.TryUp(), "rate limit has", "run again in") }))

			c.AssertServesAPI("10.0.1.254")
		})
	}
}

func TestCtrlCEndsTheWaitForRequests(t *testing.T) {
	t.Parallel()
	// The wait would take minutes, and the run would then go on to write.
	for name, left := range map[string]int{"of the component": 0, "of hcloud's resources": 20} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithSimulator(simulator.Options{RateLimit: 120}))
			s := c.NewStack()
			s.Declare(nil)
			spendRequests(c, left)

			interruptWaitForRequests(s)

			assert.Empty(t, c.LoadBalancers())
		})
	}
}

func TestCtrlCEndsTheWaitOfAnUpdateThatOnlyAddsTargets(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(15, 0), WithSimulator(simulator.Options{RateLimit: 120}))
	s := c.NewStack()
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes[0])})
	s.Up()
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...)})
	spendRequests(c, 12)

	interruptWaitForRequests(s)

	servers := c.LoadBalancer(APIName).Servers()
	assert.Contains(t, servers, c.ControlPlanes[0])
	assert.Greater(t, len(servers), 1, "the wait began among the new targets")
}

// interruptWaitForRequests runs `up` until it waits, and asserts that it then ends on Ctrl-C with no further request.
func interruptWaitForRequests(s *Stack) {
	s.T.Helper()
	c := s.Cluster
	c.ClearRequests()
	looksAtTheLimit := func(r simulator.Request) bool { return r.Path == limitProbe }
	up, err := s.Start(s.T.Context(), sandbox.Unattended("up")...)
	require.NoError(s.T, err)
	require.Eventually(s.T, func() bool { return slices.ContainsFunc(c.Requests(), looksAtTheLimit) }, time.Minute, 50*time.Millisecond)
	c.ClearRequests()

	require.NoError(s.T, up.Interrupt())

	s.AssertFailed(up.Wait())
	assert.Empty(s.T, c.Requests(), "a wait that runs out ends with another look")
}
