package health_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloudtest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests run on synctest's clock, so the lengths that they compare are exact.

// A fixture is a load balancer on some ports, with no target yet.
type fixture struct {
	*cloudtest.Cloud
	lb int64
}

func newFixture(t *testing.T, hopeful bool, ports ...int) fixture {
	c := cloudtest.New(t, simulator.Options{HopefulHealth: hopeful})
	f := fixture{c, c.AddLoadBalancer(simulator.LoadBalancer{Name: "web", Network: c.Network})}
	c.AddServices(f.lb, ports...)
	return f
}

func (f fixture) await(t *testing.T, condition health.Condition) (time.Duration, error) {
	start := time.Now()
	err := condition.Await(t.Context(), health.Watch{
		Project: f.Open(), LoadBalancerID: f.lb, Leaving: func() spec.Parts { return nil },
	})
	return time.Since(start), err
}

func TestHealthCountsOnlyWhenItHasLasted(t *testing.T) {
	// The check probes every 5 seconds, waits 5 for an answer, and needs 3 probes in a row. So its period is 20.
	type history = map[time.Duration]string
	const s = time.Second
	for name, tc := range map[string]struct {
		hopeful bool
		history history
		timeout string
		took    time.Duration
		failure string
	}{
		"healthy throughout":          {false, nil, "5m", 20 * s, ""},
		"a time-out below the period": {false, nil, "1s", 20 * s, ""},
		"healthy after a while":       {false, history{0: "unknown", 9 * s: "healthy"}, "5m", 30 * s, ""},
		"healthy just in time":        {false, history{0: "unknown", 59 * s: "healthy"}, "1m", 80 * s, ""},
		"a break starts it anew":      {false, history{1 * s: "unhealthy", 16 * s: "healthy"}, "5m", 39 * s, ""},
		"a break after the time-out": {
			false, history{15 * s: "unhealthy"}, "1s", 20 * s, "after 1s, 0 of the 1 targets",
		},
		"never healthy":                 {false, history{0: "unhealthy"}, "1m", 60 * s, "port 80 is unhealthy"},
		"dead, and hopeful at first":    {true, history{0: "unhealthy"}, "1m", 60 * s, "port 80 is unhealthy"},
		"healthy, and hopeful at first": {true, nil, "1m", 20 * s, ""},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fixture := newFixture(t, tc.hopeful, 80)
				server := fixture.AddNodes("web", "a")[0]
				fixture.AddTargets(fixture.lb, server)
				for at, status := range tc.history {
					time.AfterFunc(at, func() { fixture.SetHealth(server, 0, status, "") })
				}
				synctest.Wait()

				took, err := fixture.await(t, health.Condition{MinTargets: 1, Timeout: input.Of(tc.timeout)})

				assert.Equal(t, tc.took, took)
				if tc.failure == "" {
					assert.NoError(t, err)
				} else {
					assert.ErrorContains(t, err, tc.failure)
				}
			})
		})
	}
}

func TestThePeriodIsShortenedOnlyForASimulator(t *testing.T) {
	t.Setenv("HCLOUDX_HEALTH_PERIOD", "1s")
	for endpoint, want := range map[string]time.Duration{
		"http://127.0.0.1:4280/v1": time.Second, "https://api.example/v1": 20 * time.Second,
	} {
		synctest.Test(t, func(t *testing.T) {
			fixture := newFixture(t, false, 80)
			fixture.Endpoint = endpoint
			fixture.AddTargets(fixture.lb, fixture.AddNodes("web", "a")...)

			took, err := fixture.await(t, health.Condition{MinTargets: 1, Timeout: input.Of("5m")})

			require.NoError(t, err)
			assert.Equal(t, want, took, endpoint)
		})
	}
}

func TestTargetsThatTakeTurnsAtBeingHealthyNeverCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fixture := newFixture(t, false, 80)
		servers := fixture.AddNodes("web", "a", "b")
		fixture.AddTargets(fixture.lb, servers...)
		for turn := range 10 {
			time.AfterFunc(time.Duration(turn)*15*time.Second, func() {
				fixture.SetHealth(servers[turn%2], 0, "healthy", "")
				fixture.SetHealth(servers[1-turn%2], 0, "unhealthy", "")
			})
		}
		synctest.Wait()

		_, err := fixture.await(t, health.Condition{MinTargets: 1, Timeout: input.Of("1m")})

		assert.ErrorContains(t, err, "0 of the 1 targets")
	})
}

func TestOldTargetsMayGoOnceAsManyAreHealthyOrAllThatStay(t *testing.T) {
	type deadPorts = map[string][]int
	for name, tc := range map[string]struct {
		// The run removes the old servers, keeps the others, and adds the added ones.
		old, others, added []string
		dead               deadPorts
		failure            string
	}{
		"as many": {
			[]string{"o1", "o2"}, nil, []string{"n1", "n2", "n3"}, deadPorts{"n3": {80, 443}}, "",
		},
		"fewer, and all are healthy": {[]string{"o1", "o2", "o3"}, nil, []string{"n1"}, nil, ""},
		"fewer, and one is dead": {
			[]string{"o1", "o2"}, nil, []string{"n1", "n2"}, deadPorts{"n2": {80, 443}}, "1 of the 2",
		},
		"one is dead on one port": {
			[]string{"o1", "o2"}, nil, []string{"n1", "n2"}, deadPorts{"n2": {80}}, "1 of the 2",
		},
		"the same in the next run": {
			[]string{"o1", "o2"}, []string{"n1", "n2"}, nil, deadPorts{"n2": {80}}, "1 of the 2",
		},
		"the old were dead too": {
			[]string{"o1", "o2"}, nil, []string{"n1", "n2"}, deadPorts{"o2": {80}, "n2": {80}}, "",
		},
		"none stays": {[]string{"o1"}, nil, nil, nil, "0 of the 1"},
		"serving a new port is no excuse": {
			[]string{"o1", "o2"},
			[]string{"n1", "n2"},
			nil,
			deadPorts{"o1": {443}, "o2": {443}, "n2": {80}},
			"1 of the 2",
		},
		"a server for unrelated ports": {
			[]string{"o1"}, []string{"worker", "cp"}, nil, deadPorts{"o1": {443}, "worker": {443}, "cp": {80}}, "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fixture := newFixture(t, false, 80, 443)
				add := func(names []string) (parts spec.Parts) {
					for i, id := range fixture.AddNodes("web", names...) {
						for _, port := range tc.dead[names[i]] {
							fixture.SetHealth(id, port, "unhealthy", "")
						}
						fixture.AddTargets(fixture.lb, id)
						parts = append(parts, spec.Target{Kind: spec.ServerTarget, Value: spec.FormatID(id)}.Part())
					}
					return parts
				}
				leaving, _ := add(tc.old), add(tc.others)
				baselines := map[int]health.Baseline{
					80: health.BaselineOf(fixture.LoadBalancer(fixture.lb), 80, leaving),
				}
				add(tc.added)

				_, err := fixture.await(t, health.Condition{
					Ports: []int{80}, MinTargets: 1, Timeout: input.Of("1m"), Without: leaving, Baselines: baselines,
				})

				if tc.failure == "" {
					require.NoError(t, err)
				} else {
					require.ErrorContains(t, err, tc.failure)
				}
			})
		})
	}
}
