package tests_test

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
)

// These tests make ordinary mistakes on a load balancer that serves, with no option set.

const (
	webURL     = "http://10.0.1.253"
	workers    = "cluster=prod,role=worker"
	mistyped   = "cluster=prod,role=wroker"
	brokenPort = "port 80 served before this run"
)

var stoppingTraffic = inputs{"waitForHealthy": inputs{"minTargets": 0}}

// forwardingTo is a service on port 80 whose check notices a change within seven seconds, and no sooner than three.
func forwardingTo(port int) []inputs {
	return []inputs{{"listenPort": 80, "destinationPort": port, "healthCheck": inputs{"interval": 3, "timeout": 1, "retries": 2}}}
}

func web(more ...inputs) inputs {
	return merged(append([]inputs{{"role": "ingress", "defaultServices": false, "services": forwardingTo(80)}}, more...)...)
}

// newWebCluster has workers that answer on ports 80 and 8080.
func newWebCluster(t *testing.T, count int, options ...sceneOption) *cluster {
	t.Helper()
	c := newCluster(t, append(options, withNodes(0, count))...)
	for _, port := range []int{80, 8080} {
		c.AddBackend(simulator.Backend{Selector: "role=worker", Port: port})
	}
	return c
}

// serveWeb returns once the load balancer serves. A wait gives up after timeout.
func (c *cluster) serveWeb(timeout string, more ...inputs) *liveStack {
	c.t.Helper()
	s := c.serve(web(more...), webURL)
	s.Setenv(healthTimeout, timeout)
	c.awaitAnswers(webURL)
	return s
}

// failsLosingNothing runs an `up` that must fail with each fragment, and fail no request.
func (s *liveStack) failsLosingNothing(flags []string, fragments ...string) {
	s.t.Helper()
	for _, report := range s.cluster.visitDuring(func() { s.failed(s.tryUp(flags...), fragments...) }, s.urls...) {
		assert.Empty(s.t, report.Failures)
	}
}

func TestAMistypedSelectorFailsTheRunAndKeepsTheOldTargets(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 2, withProbesEvery(100*time.Millisecond))
	s := c.serveWeb("1s")
	s.edit(inputs{"labelSelectors": []string{mistyped}})

	assert.Contains(t, warningsOf(s.preview()), "no server is there to take the place of the old targets, so they stay")
	for _, flags := range [][]string{nil, nil, {"--refresh"}, {"--continue-on-error"}} {
		s.failsLosingNothing(flags, brokenPort, "No server is among the targets that stay", `Kept, and not removed: selector "`+workers, "Revert", "minTargets: 0")
	}

	s.continues(inputs{"labelSelectors": nil}, "remove_target")
	assert.Equal(t, []string{"private " + workers}, c.loadBalancer(ingressName).routes())
	s.upChangesNothing()
	s.refresh("--expect-no-changes")
}

func TestTheDefaultWaitIsFiveMinutesAndOutlastsCtrlCAndAKill(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, withProbesEvery(100*time.Millisecond))
	s := c.serveWeb("")
	s.edit(inputs{"labelSelectors": []string{mistyped}})
	thirdPoll := simulator.Fault{Method: http.MethodGet, Path: oneLoadBalancer, Skip: 4}

	report := c.visitDuring(func() {
		stopped := s.runStoppedAfter("up", thirdPoll, (*sandbox.Command).Interrupt)
		s.failed(stopped)
		assert.Regexp(t, `0 of the 1 targets needed are healthy, (5m0s|4m5\ds) left`, stopped.Messages("info"))
		s.upKilledAfter(simulator.Fault{Method: http.MethodGet, Path: oneLoadBalancer, Skip: 1})
		s.Setenv(healthTimeout, "1s")
		s.failed(s.tryUp("--refresh"), brokenPort)
	}, webURL)[0]

	assert.Empty(t, report.Failures)
	s.Setenv(healthTimeout, "soon")
	s.refused(healthTimeout + `: "soon" is not a positive duration`)
}

func TestSickSuccessorsFailTheRunUntilTheyAreWell(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 2, withProbesEvery(100*time.Millisecond))
	pool := c.addPool("new", 1)
	c.AddBackend(simulator.Backend{Selector: "pool=new", Port: 22})
	s := c.serveWeb("2s")
	s.edit(inputs{"labelSelectors": []string{"pool=new"}})

	s.failsLosingNothing(nil, brokenPort, fmt.Sprintf(`server "new-1" (ID %d): port 80 is unhealthy (layer4_no_connection)`, pool[0]))

	c.AddBackend(simulator.Backend{Selector: "pool=new", Port: 80})
	s.Setenv(healthTimeout, "1m")
	s.upLosingNothing("the servers are well", "remove_target")
	assert.Equal(t, pool, c.loadBalancer(ingressName).servers())
	s.settled("--expect-no-changes")
}

func TestTrafficStopsForWhoeverSaysSo(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, withProbesEvery(100*time.Millisecond))
	s := c.serveWeb("1s")
	s.edit(inputs{"labelSelectors": []string{"pool=none"}})
	s.failed(s.tryUp(), brokenPort)

	s.urls = nil
	s.breaks(webURL, stoppingTraffic, "removing them interrupts traffic", "remove_target")
}

func TestAPortThatDidNotServeHoldsNothingUp(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, withProbesEvery(100*time.Millisecond))
	s := c.serveWeb("1m", inputs{"services": append(forwardingTo(80), inputs{"listenPort": 81})})

	s.continues(inputs{
		"serverIds": idTexts(c.workers...), "services": append(forwardingTo(80), inputs{"listenPort": 81, "destinationPort": 82}),
	}, "add_target", "update_service", "remove_target")
}

func TestNothingWaitsOnAFirstDeployOrForLabelsANameOrACookie(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	sticky := func(cookie string) []inputs {
		return []inputs{{"listenPort": 80, "protocol": "http", "http": inputs{"cookieName": cookie}}}
	}
	for _, in := range []inputs{{"services": sticky("a")}, {"services": sticky("b"), "name": "other", "labels": inputs{"team": "web"}}} {
		s.declare(in)
		up := s.up()
		assert.NotContains(t, strings.Join(up.Messages("info"), "\n"), "waiting")
		assert.NotContains(t, describe(up.Changes()), "update hcloudx:index:Guard api-guard")
	}
}

func TestServersThatBootFromTheOutputsReplaceTheOldOnesInOneRun(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 0, withProbesEvery(100*time.Millisecond))
	s := c.stack()
	group := func(colour string) resources {
		server := c.bootingServer(colour, "worker", "${api.privateIp}")
		server.Properties["labels"].(inputs)["colour"] = colour
		return resources{"api": c.component(web(inputs{"labelSelectors": []string{"colour=" + colour}})), colour: server}
	}
	s.declareAll(group("blue"))
	s.up()
	c.awaitAnswers(webURL, "blue")
	s.declareAll(group("green"))

	s.up("--skip-preview=false")

	assert.Equal(t, []string{"private colour=green"}, c.loadBalancer(ingressName).routes())
	require.Len(t, c.Servers(), 1)
	assert.Equal(t, "healthy", c.loadBalancer(ingressName).Targets[0].Targets[0].HealthStatus[0].Status)
}

func TestASwapWithNoRoomForBothIsRefused(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 14, withProbesEvery(500*time.Millisecond))
	s := c.serveWeb("1m")
	s.edit(inputs{"labelSelectors": []string{workers + ",!maintenance"}})

	s.refused("type: lb11 has no room for the old and the new targets together", `Set type to "lb21"`, "minTargets: 0")

	s.continues(inputs{"type": "lb21"}, "change_type", "add_target", "remove_target")
	s.continues(inputs{"type": nil}, "change_type")
	s.urls = nil
	s.breaks(webURL, merged(stoppingTraffic, inputs{"labelSelectors": nil}), "no room for the old and the new targets", "remove_target", "add_target")
}

func TestOldTargetsMakeRoomIfThoseThatStayServe(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 26, withProbesEvery(500*time.Millisecond))
	s := c.serveWeb("1m", inputs{"serverIds": idTexts(c.workers[:25]...)})

	s.continues(inputs{"serverIds": idTexts(c.workers[1:]...)}, "remove_target", "add_target")
}

func TestARouteThatReachesNoServerIsRefused(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 0, withProbesEvery(100*time.Millisecond))
	c.AddServer(simulator.Server{Name: "hidden", Network: c.network, NoPublicIP: true, Labels: map[string]string{"cluster": clusterName, "role": "worker"}})
	other := c.AddNetwork(simulator.Network{Name: "other", IPRange: "10.1.0.0/16", Subnets: []simulator.Subnet{{IPRange: "10.1.1.0/24"}}})
	s := c.serveWeb("1m")

	for _, tc := range []struct {
		in   inputs
		want string
	}{
		{inputs{"privateTargets": false}, "privateTargets: this change would leave no target on port 80, whose servers are without a public IPv4 address"},
		{inputs{"subnetId": nil}, "subnetId: this change would leave no target on port 80"},
		{inputs{"subnetId": nil, "network": "other"}, fmt.Sprint("network: this change would leave no target on port 80, whose servers are outside network ", other)},
	} {
		s.declare(web(tc.in))
		s.refused(tc.want, "minTargets: 0")
	}

	s.urls = nil
	s.breaks(webURL, merged(stoppingTraffic, inputs{"privateTargets": false}), "interrupts traffic", "remove_target", "add_target")
}

func TestGoingPrivateKeepsTheOnlyServingDedicatedServer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddDedicatedServer("203.0.113.7")
	s := c.stack()
	s.declare(inputs{"targetIps": []string{"203.0.113.7"}})
	s.up()

	s.declare(inputs{"publicInterface": false})
	s.refused("publicInterface: false removes address 203.0.113.7 before any new target is healthy", "Change the targets in a run before")

	for _, in := range []inputs{nil, {"publicInterface": false}} {
		s.declare(in)
		s.up()
	}
	c.assertServesAPI("10.0.1.254")
}

func TestAWaitOnADeletedServiceFailsAtOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	_, _, err := c.Client().LoadBalancer.DeleteService(t.Context(), &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID}, 6443)
	require.NoError(t, err)
	// A wait that went on would outlast the test's own limit.
	forever := inputs{"timeout": "24h"}
	waiting := c.component(inputs{"waitForHealthy": forever})

	for _, all := range []resources{{"api": c.component(nil), "up": gate(forever)}, {"api": waiting}} {
		s.declareAll(all)
		s.failed(s.tryUp(), "the service on port 6443 is missing in Hetzner", "pulumi up --refresh")
	}

	s.up("--refresh")
	c.assertServesAPI("10.0.1.254")
}
