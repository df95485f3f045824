package health_test

import (
	"fmt"
	"net/http"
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

// These tests make ordinary mistakes on a load balancer that serves, with no option set.

const (
	webURL     = "http://10.0.1.253"
	workers    = "cluster=prod,role=worker"
	mistyped   = "cluster=prod,role=wroker"
	brokenPort = "port 80 served before this run"
)

// forwardingTo is a service on port 80 whose check notices a change within seven seconds, and no sooner than three.
func forwardingTo(port int) []Inputs {
	return []Inputs{{"listenPort": 80, "destinationPort": port, "healthCheck": Inputs{"interval": 3, "timeout": 1, "retries": 2}}}
}

func web(more ...Inputs) Inputs {
	return Merged(append([]Inputs{{"role": "ingress", "defaultServices": false, "services": forwardingTo(80)}}, more...)...)
}

// newWebCluster has workers that answer on ports 80 and 8080.
func newWebCluster(t *testing.T, count int, options ...SceneOption) *Cluster {
	t.Helper()
	c := NewCluster(t, append(options, WithNodes(0, count))...)
	for _, port := range []int{80, 8080} {
		c.AddBackend(simulator.Backend{Selector: "role=worker", Port: port})
	}
	return c
}

// serveWeb returns once the load balancer serves. A wait gives up after timeout.
func serveWeb(c *Cluster, timeout string, more ...Inputs) *LiveStack {
	c.T.Helper()
	s := c.Serve(web(more...), webURL)
	s.Setenv(HealthTimeout, timeout)
	c.AwaitAnswers(webURL)
	return s
}

// failsLosingNothing runs an `up` that must fail with each fragment, and fail no request.
func failsLosingNothing(s *LiveStack, flags []string, fragments ...string) {
	s.T.Helper()
	for _, report := range s.Cluster.VisitDuring(func() { s.AssertFailed(s.TryUp(flags...), fragments...) }, s.URLs...) {
		assert.Empty(s.T, report.Failures)
	}
}

func TestAMistypedSelectorFailsTheRunAndKeepsTheOldTargets(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 2, WithProbesEvery(100*time.Millisecond))
	s := serveWeb(c, "1s")
	s.Edit(Inputs{"labelSelectors": []string{mistyped}})

	assert.Contains(t, WarningsOf(s.Preview()), "no server is there to take the place of the old targets, so they stay")
	for _, flags := range [][]string{nil, nil, {"--refresh"}, {"--continue-on-error"}} {
		failsLosingNothing(s, flags, brokenPort, "No server is among the targets that stay", `Kept, and not removed: selector "`+workers, "Revert", "minTargets: 0")
	}

	s.Continues(Inputs{"labelSelectors": nil}, "remove_target")
	assert.Equal(t, []string{"private " + workers}, c.LoadBalancer(IngressName).Routes())
	s.UpChangesNothing()
	s.Refresh("--expect-no-changes")
}

func TestTheDefaultWaitIsFiveMinutesAndOutlastsCtrlCAndAKill(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(100*time.Millisecond))
	s := serveWeb(c, "")
	s.Edit(Inputs{"labelSelectors": []string{mistyped}})
	thirdPoll := simulator.Fault{Method: http.MethodGet, Path: OneLoadBalancer, Skip: 4}

	report := c.VisitDuring(func() {
		stopped := s.RunStoppedAfter("up", thirdPoll, (*sandbox.Command).Interrupt)
		s.AssertFailed(stopped)
		assert.Regexp(t, `0 of the 1 targets needed are healthy, (5m0s|4m5\ds) left`, stopped.Messages("info"))
		s.UpKilledAfter(simulator.Fault{Method: http.MethodGet, Path: OneLoadBalancer, Skip: 1})
		s.Setenv(HealthTimeout, "1s")
		s.AssertFailed(s.TryUp("--refresh"), brokenPort)
	}, webURL)[0]

	assert.Empty(t, report.Failures)
	s.Setenv(HealthTimeout, "soon")
	s.AssertRefused(HealthTimeout + `: "soon" is not a positive duration`)
}

func TestSickSuccessorsFailTheRunUntilTheyAreWell(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 2, WithProbesEvery(100*time.Millisecond))
	pool := c.AddPool("new", 1)
	c.AddBackend(simulator.Backend{Selector: "pool=new", Port: 22})
	s := serveWeb(c, "2s")
	s.Edit(Inputs{"labelSelectors": []string{"pool=new"}})

	assert.Empty(t, c.FailuresButOn("new-1", c.VisitDuring(func() {
		s.AssertFailed(s.TryUp(), brokenPort, fmt.Sprintf(`server "new-1" (ID %d): port 80 is unhealthy (layer4_no_connection)`, pool[0]))
	}, webURL)[0]))

	c.AddBackend(simulator.Backend{Selector: "pool=new", Port: 80})
	s.Setenv(HealthTimeout, "1m")
	s.UpLosingNothing("the servers are well", "remove_target")
	assert.Equal(t, pool, c.LoadBalancer(IngressName).Servers())
	s.AssertSettled("--expect-no-changes")
}

func TestTrafficStopsForWhoeverSaysSo(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(100*time.Millisecond))
	s := serveWeb(c, "1s")
	s.Edit(Inputs{"labelSelectors": []string{"pool=none"}})
	s.AssertFailed(s.TryUp(), brokenPort)

	s.URLs = nil
	s.Breaks(webURL, StoppingTraffic, "removing them interrupts traffic", "remove_target")
}

func TestAPortThatDidNotServeHoldsNothingUp(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(100*time.Millisecond))
	s := serveWeb(c, "1m", Inputs{"services": append(forwardingTo(80), Inputs{"listenPort": 81})})
	awaitFailedChecks(c, IngressName, 81)

	s.Continues(Inputs{
		"serverIds": IDTexts(c.Workers...), "services": append(forwardingTo(80), Inputs{"listenPort": 81, "destinationPort": 82}),
	}, "add_target", "update_service", "remove_target")
}

func TestNothingWaitsOnAFirstDeployOrForLabelsANameOrACookie(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	sticky := func(cookie string) []Inputs {
		return []Inputs{{"listenPort": 80, "protocol": "http", "http": Inputs{"cookieName": cookie}}}
	}
	for _, in := range []Inputs{{"services": sticky("a")}, {"services": sticky("b"), "name": "other", "labels": Inputs{"team": "web"}}} {
		s.Declare(in)
		up := s.Up()
		assert.NotContains(t, strings.Join(up.Messages("info"), "\n"), "waiting")
		assert.NotContains(t, Describe(up.Changes()), "update hcloudx:index:Guard api-guard")
	}
}

func TestServersThatBootFromTheOutputsReplaceTheOldOnesInOneRun(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 0, WithProbesEvery(100*time.Millisecond))
	s := c.NewStack()
	group := func(colour string) Resources {
		server := c.BootingServer(colour, "worker", "${api.privateIp}")
		server.Properties["labels"].(Inputs)["colour"] = colour
		return Resources{"api": c.Component(web(Inputs{"labelSelectors": []string{"colour=" + colour}})), colour: server}
	}
	s.DeclareAll(group("blue"))
	s.Up()
	c.AwaitAnswers(webURL, "blue")
	s.DeclareAll(group("green"))

	s.Up("--skip-preview=false")

	assert.Equal(t, []string{"private colour=green"}, c.LoadBalancer(IngressName).Routes())
	require.Len(t, c.Servers(), 1)
	assert.Equal(t, "healthy", c.LoadBalancer(IngressName).Targets[0].Targets[0].HealthStatus[0].Status)
}

func TestASwapWithNoRoomForBothIsRefused(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 14, WithProbesEvery(500*time.Millisecond))
	s := serveWeb(c, "1m")
	s.Edit(Inputs{"labelSelectors": []string{workers + ",!maintenance"}})

	s.AssertRefused("type: lb11 has no room for the old and the new targets together", `Set type to "lb21"`, "minTargets: 0")

	s.Continues(Inputs{"type": "lb21"}, "change_type", "add_target", "remove_target")
	s.Continues(Inputs{"type": nil}, "change_type")
	s.URLs = nil
	c.SetActionTime(time.Second) // Under hopeful health, the gap is no longer than the removal takes.
	s.Breaks(webURL, Merged(StoppingTraffic, Inputs{"labelSelectors": nil}), "no room for the old and the new targets", "remove_target", "add_target")
}

func TestOldTargetsMakeRoomIfThoseThatStayAreEnough(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 26, WithProbesEvery(500*time.Millisecond))
	s := serveWeb(c, "1m", Inputs{"serverIds": IDTexts(c.Workers[:25]...)})
	require.Eventually(t, func() bool { return c.LoadBalancer(IngressName).HealthyOn(80) == 25 }, time.Minute, 20*time.Millisecond)
	s.Edit(Inputs{"serverIds": IDTexts(c.Workers[1:]...)})

	s.AssertRefused("so the old ones would go first, which leaves fewer healthy targets on port 80", "waitForHealthy.minTargets")

	s.Continues(Inputs{"waitForHealthy": Inputs{"minTargets": 24}}, "remove_target", "add_target")
}

func TestANewLocationWithAMistypedSelectorIsRefused(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()

	for _, typo := range []Inputs{{"labelSelectors": []string{"role=wroker"}}, {"defaultTargets": false}} {
		s.Declare(Merged(typo, Inputs{"location": "nbg1"}))
		s.AssertRefused("the new load balancer would leave no target on port 6443")
	}

	s.Declare(Inputs{"location": "nbg1", "labelSelectors": []string{"role=control-plane"}})
	s.Up()
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
}

func TestARouteThatReachesNoServerIsRefused(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 0, WithProbesEvery(100*time.Millisecond))
	c.AddServer(simulator.Server{Name: "hidden", Network: c.Network, NoPublicIP: true, Labels: map[string]string{"cluster": ClusterName, "role": "worker"}})
	other := c.AddNetwork(simulator.Network{Name: "other", IPRange: "10.1.0.0/16", Subnets: []simulator.Subnet{{IPRange: "10.1.1.0/24"}}})
	s := serveWeb(c, "1m")

	for _, tc := range []struct {
		in   Inputs
		want string
	}{
		{Inputs{"privateTargets": false}, "privateTargets: this change would leave no target on port 80, whose servers are without a public IPv4 address"},
		{Inputs{"subnetId": nil}, "subnetId: this change would leave no target on port 80"},
		{Inputs{"subnetId": nil, "network": "other"}, fmt.Sprint("network: this change would leave no target on port 80, whose servers are outside network ", other)},
	} {
		s.Declare(web(tc.in))
		s.AssertRefused(tc.want, "minTargets: 0")
	}

	s.URLs = nil
	s.Breaks(webURL, Merged(StoppingTraffic, Inputs{"privateTargets": false}), "interrupts traffic", "remove_target", "add_target")
}

func TestGoingPrivateKeepsTheOnlyServingDedicatedServer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddDedicatedServer("203.0.113.7")
	s := c.NewStack()
	s.Declare(Inputs{"targetIps": []string{"203.0.113.7"}})
	s.Up()

	s.Declare(Inputs{"publicInterface": false})
	s.AssertRefused("publicInterface: false removes address 203.0.113.7 before any new target is healthy", "Change the targets in a run before")

	for _, in := range []Inputs{nil, {"publicInterface": false}} {
		s.Declare(in)
		s.Up()
	}
	c.AssertServesAPI("10.0.1.254")
}

func TestAWaitOnADeletedServiceFailsAtOnce(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	_, _, err := c.Client().LoadBalancer.DeleteService(t.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID}, 6443)
	require.NoError(t, err)
	// A wait that went on would outlast the test's own limit.
	forever := Inputs{"timeout": "24h"}
	waiting := c.Component(Inputs{"waitForHealthy": forever})

	for _, all := range []Resources{{"api": c.Component(nil), "up": Gate(forever)}, {"api": waiting}} {
		s.DeclareAll(all)
		s.AssertFailed(s.TryUp(), "the service on port 6443 is missing in Hetzner", "pulumi up --refresh")
	}

	s.Up("--refresh")
	c.AssertServesAPI("10.0.1.254")
}
