package health_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about health that is reported, and does not last.

func TestASelectorOfServersThatDoNotAnswerKeepsTheOldTargets(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		c := newWebCluster(t, 2, reading, WithRealPace())
		addSilentPool(c, "dead", 2)
		s := serveWeb(c, "10s")
		s.Edit(Inputs{"labelSelectors": []string{"pool=dead"}})

		s.AssertFailed(s.TryUp(), brokenPort, `server "dead-1"`, `server "dead-2"`)

		assert.Contains(t, c.LoadBalancer(IngressName).Routes(), "private "+workers)
		report := c.VisitDuring(func() { s.AssertFailed(s.TryUp(), brokenPort) }, webURL)[0]
		assert.Empty(t, report.Failures)
		assert.ElementsMatch(t, []string{"worker-1", "worker-2"}, report.Servers())
	})
}

func TestFiveHealthyServersAreNotTradedForOne(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		c := newWebCluster(t, 5, reading, WithProbesEvery(QuickProbes))
		addSilentPool(c, "new", 4)
		sound := c.AddServer(simulator.Server{Name: "sound", Network: c.Network, Labels: map[string]string{"pool": "new", "sound": ""}})
		c.AddBackend(simulator.Backend{Selector: "sound", Port: 80})
		s := serveWeb(c, "2s")
		c.AwaitAnswers(webURL, "worker-1", "worker-2", "worker-3", "worker-4", "worker-5")
		s.Edit(Inputs{"labelSelectors": []string{"pool=new"}})
		refusal := []string{
			"has too few healthy targets", "1 of the 5 targets", "waitForHealthy.minTargets",
			`server "new-1"`, `server "new-2"`, `server "new-3"`, `server "new-4"`,
		}

		s.AssertFailed(s.TryUp(), refusal...)
		failsLosingNothing(s, nil, refusal...)
		assert.Subset(t, c.LoadBalancer(IngressName).Servers(), c.Workers)

		s.Continues(Inputs{"waitForHealthy": Inputs{"minTargets": 1}}, "remove_target")
		assert.Contains(t, c.LoadBalancer(IngressName).Servers(), sound)
	})
}

func TestNodeTargetsAreNotTradedForASelectorOfServersThatDoNotAnswer(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		c := newWebCluster(t, 2, reading, WithProbesEvery(time.Second))
		addSilentPool(c, "new", 1)
		c.AddServer(simulator.Server{Name: "sound", Network: c.Network, Labels: map[string]string{"pool": "new", "sound": ""}})
		c.AddBackend(simulator.Backend{Selector: "sound", Port: 80})
		s, program := c.NewStack(), Resources{"api": c.Component(web(Inputs{"defaultTargets": false}))}
		for i, id := range c.Workers {
			program[fmt.Sprint("node-", i)] = sandbox.Resource{Type: "hcloudx:index:NodeTarget", Properties: Inputs{
				"loadBalancerId": "${api.loadBalancerId}", "serverId": IDText(id), "drainTime": "0s",
			}}
		}
		s.DeclareAll(program)
		s.Up()
		s.Setenv(HealthTimeout, "2s")

		s.Declare(web(Inputs{"labelSelectors": []string{"pool=new"}}))
		s.AssertFailed(s.TryUp(), "1 of the 2 targets", `server "new-1"`)

		assert.Subset(t, c.LoadBalancer(IngressName).Servers(), c.Workers)
	})
}

// The old target's resource is deleted by the options that it has in the state.
func TestANewRetainOnDeleteDoesNotExcuseTheWait(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 2, WithProbesEvery(QuickProbes))
	s := serveWeb(c, "1s")
	mistaken := c.Component(web(Inputs{"labelSelectors": []string{mistyped}}))
	s.DeclareAll(Resources{"api": WithOptions(mistaken, Inputs{"retainOnDelete": true})})

	failsLosingNothing(s, nil, brokenPort)
}

func TestFewerServersMayTakeOverIfAllThatDoTheJobAreHealthy(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 3), WithProbesEvery(QuickProbes))
	c.AddBackend(simulator.Backend{Selector: "role=control-plane", Port: 6443})
	c.AddBackend(simulator.Backend{Selector: "role=worker", Port: 80})
	servers := func(workers int) Inputs {
		return Inputs{"serverIds": IDTexts(slices.Concat(c.ControlPlanes, c.Workers[:workers])...)}
	}
	s := c.Serve(Merged(servers(3), Inputs{"role": "combined"}), "http://10.0.1.254", "https://10.0.1.254:6443")
	c.AwaitAnswers("http://10.0.1.254", "worker-1", "worker-2", "worker-3")
	awaitFailedChecks(c, CombinedName, 443)

	s.Continues(servers(2), "remove_target")
}

// Under the default check, the third probe in a row that fails takes a server's traffic away.
func TestADeadServerLosesItsTrafficAfterThreeProbesFiveSecondsApart(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(2, 0), WithRealPace())
	c.ListenOn(6443)
	const url = "https://10.0.1.254:6443"
	s := c.Serve(Inputs{"waitForHealthy": Inputs{"minTargets": 2}}, url)
	check := c.LoadBalancer(APIName).ServiceOn(6443).HealthCheck
	require.Equal(t, [3]int{5, 5, 3}, [3]int{check.Interval, check.Timeout, check.Retries})

	report := c.VisitDuring(func() {
		_, _, err := c.Client().Server.Poweroff(t.Context(), &hcloud.Server{ID: c.ControlPlanes[0]})
		require.NoError(t, err)
		require.Eventually(t, func() bool {
			return c.LoadBalancer(APIName).Targets[0].Targets[0].HealthStatus[0].Status == "unhealthy"
		}, time.Minute, 100*time.Millisecond)
	}, url)[0]

	assert.NotEmpty(t, report.Failures)
	assert.Empty(t, c.VisitDuring(func() { s.UpChangesNothing() }, url)[0].Failures)
}

// addSilentPool adds servers with the label pool=<name>, which answer on no port of the load balancer.
func addSilentPool(c *Cluster, name string, size int) {
	c.AddPool(name, size)
	c.AddBackend(simulator.Backend{Selector: "pool=" + name, Port: 22})
}

// awaitFailedChecks waits until no target looks healthy on a port on which nothing answers.
func awaitFailedChecks(c *Cluster, name string, port int) {
	c.T.Helper()
	require.Eventually(c.T, func() bool { return c.LoadBalancer(name).HealthyOn(port) == 0 }, time.Minute, 20*time.Millisecond)
}

func TestAGateDoesNotOpenOnTargetsThatTheRunRemoves(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(100*time.Millisecond))
	c.AddPool("sick", 1)
	c.AddBackend(simulator.Backend{Selector: "pool=sick", Port: 22})
	s := c.NewStack()
	s.DeclareAll(Resources{"api": c.Component(web()), "up": Gate(Inputs{"triggers": []string{"v1"}})})
	s.Up()
	// The component's own wait is off, so only the gate can stop the run.
	s.DeclareAll(Resources{
		"api":     c.Component(web(StoppingTraffic, Inputs{"labelSelectors": []string{"pool=sick"}})),
		"up":      Gate(Inputs{"triggers": []string{"v2"}, "timeout": "1s"}),
		"release": DependingOn(c.BootingServer("release", "other", ""), "up"),
	})

	report := c.VisitDuring(func() { s.AssertFailed(s.TryUp(), "0 of the 1 targets", `server "sick-1"`) }, webURL)[0]

	assert.Empty(t, c.FailuresButOn("sick-1", report))
	assert.Len(t, c.Servers(), 2, "the release is not made")
}

func TestAGateStopsAResizeAtTheFirstServerThatStaysDown(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 0, WithRealPace()) // A server that has died is reported as healthy for some seconds.
	s := c.NewStack()
	declare := func(serverType, timeout string) {
		all := Resources{"api": c.Component(web())}
		for i := 1; i <= 3; i++ {
			name := fmt.Sprint("node-", i)
			server := c.BootingServer(name, "worker", "")
			server.Properties["serverType"], server.Properties["labels"].(Inputs)["node"] = serverType, name
			if i > 1 {
				server = DependingOn(server, fmt.Sprint("node-", i-1, "-up"))
			}
			all[name], all[name+"-up"] = server, Gate(Inputs{
				"serverIds": []string{"${" + name + ".id}"}, "triggers": []string{"${" + name + ".serverType}"}, "timeout": timeout,
			})
		}
		s.DeclareAll(all)
	}
	declare("cx23", "1m")
	s.Up()
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/servers/*/actions/change_type", Times: -1, After: func() {
		c.AddBackend(simulator.Backend{Selector: "node=node-1", Port: 80, Address: "127.0.0.1:1"})
	}})
	declare("cx33", "1s")

	effects := c.EffectsOf(func() { s.AssertFailed(s.TryUp(), `server "node-1"`, "port 80 is unhealthy") })

	require.Equal(t, 1, strings.Count(strings.Join(effects, " "), "change_type"), effects)
	c.AwaitAnswers(webURL, "node-2", "node-3")
}
