package health_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// In these tests the checks keep their own pace, so a target that has failed is reported as healthy for some seconds.

func TestADeadDestinationPortFailsTheRunUntilItIsReverted(t *testing.T) {
	t.Parallel()
	for name, option := range map[string]Inputs{"by default": nil, "with waitForHealthy": {"waitForHealthy": Inputs{"timeout": "1s"}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newWebCluster(t, 1)
			s := serveWeb(c, "1s")
			s.Edit(Merged(option, Inputs{"services": forwardingTo(81)}))

			for range 2 {
				s.AssertFailed(s.TryUp(), brokenPort, `server "worker-1"`, "port 80 is unhealthy (layer4_no_connection)")
			}

			s.Setenv(HealthTimeout, "1m")
			s.Edit(Inputs{"services": forwardingTo(80), "waitForHealthy": nil})
			s.Up()
			assert.Equal(t, "healthy", c.LoadBalancer(IngressName).Targets[0].Targets[0].HealthStatus[0].Status)
			s.AssertSettled()
		})
	}
}

func TestASoundDestinationPortPassesEvenIfTheTimeOutIsShorterThanTheCheck(t *testing.T) {
	t.Parallel()
	s := serveWeb(newWebCluster(t, 1), "1s")

	s.Continues(Inputs{"services": forwardingTo(8080)}, "update_service")
}

func TestAChangeToAServiceStopsAtThePoolsFirstMember(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1)
	s := c.NewStack()
	s.Setenv(HealthTimeout, "1s")
	declare := func(port int) {
		s.DeclarePool(web(Inputs{"services": forwardingTo(port), "hostname": nil, "additionalHostnames": nil, "dnsZone": nil, "dnsTtl": nil}))
	}
	destinations := func() []int {
		return []int{c.LoadBalancer("prod-ingress-fsn1").ServiceOn(80).DestinationPort, c.LoadBalancer("prod-ingress-nbg1").ServiceOn(80).DestinationPort}
	}
	declare(80)
	s.Up()
	c.AwaitAnswers(webURL)

	report := c.VisitDuring(func() {
		for _, port := range []int{81, 81, 82} {
			declare(port)
			s.AssertFailed(s.TryUp(), "the change stops at the load balancer in fsn1", brokenPort)
			assert.Equal(t, []int{port, 80}, destinations())
		}
		s.Setenv(HealthTimeout, "1m")
		declare(8080)
		s.Up("--skip-preview=false")
	}, "http://10.0.1.252")[0]

	assert.Empty(t, report.Failures)
	assert.Equal(t, []int{8080, 8080}, destinations())
	s.AssertSettled()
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

	assert.Empty(t, report.Failures)
	assert.Len(t, c.Servers(), 2, "the release is not made")
}

func TestAGateStopsAResizeAtTheFirstServerThatStaysDown(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 0)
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

func TestADeadPortBesideNewTargetsKeepsTheOldOnesHoweverOftenItIsRun(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1)
	s := serveWeb(c, "1s", Inputs{"labelSelectors": []any{sandbox.Secret("role=worker,numbat!=x")}})
	s.Edit(Inputs{"services": forwardingTo(81), "labelSelectors": []any{sandbox.Secret("role=wroker")}})

	for range 2 {
		up := s.TryUp()
		s.AssertFailed(up, brokenPort, "Kept, and not removed")
		s.AssertHidden("numbat", up)
		assert.Len(t, c.LoadBalancer(IngressName).Targets, 2)
	}
}
