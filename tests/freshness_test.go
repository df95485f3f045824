package tests_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// In these tests the checks keep their own pace, so a target that has failed is reported as healthy for some seconds.

func TestADeadDestinationPortFailsTheRunUntilItIsReverted(t *testing.T) {
	t.Parallel()
	for name, option := range map[string]inputs{"by default": nil, "with waitForHealthy": {"waitForHealthy": inputs{"timeout": "1s"}}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newWebCluster(t, 1)
			s := c.serveWeb("1s")
			s.edit(merged(option, inputs{"services": forwardingTo(81)}))

			for range 2 {
				s.failed(s.tryUp(), brokenPort, `server "worker-1"`, "port 80 is unhealthy (layer4_no_connection)")
			}

			s.Setenv(healthTimeout, "1m")
			s.edit(inputs{"services": forwardingTo(80), "waitForHealthy": nil})
			s.up()
			assert.Equal(t, "healthy", c.loadBalancer(ingressName).Targets[0].Targets[0].HealthStatus[0].Status)
			s.settled()
		})
	}
}

func TestASoundDestinationPortPassesEvenIfTheTimeOutIsShorterThanTheCheck(t *testing.T) {
	t.Parallel()
	s := newWebCluster(t, 1).serveWeb("1s")

	s.continues(inputs{"services": forwardingTo(8080)}, "update_service")
}

func TestAChangeToAServiceStopsAtThePoolsFirstMember(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1)
	s := c.stack()
	s.Setenv(healthTimeout, "1s")
	declare := func(port int) {
		s.declarePool(web(inputs{"services": forwardingTo(port), "hostname": nil, "additionalHostnames": nil, "dnsZone": nil, "dnsTtl": nil}))
	}
	destinations := func() []int {
		return []int{c.loadBalancer("prod-ingress-fsn1").serviceOn(80).DestinationPort, c.loadBalancer("prod-ingress-nbg1").serviceOn(80).DestinationPort}
	}
	declare(80)
	s.up()
	c.awaitAnswers(webURL)

	report := c.visitDuring(func() {
		for _, port := range []int{81, 81, 82} {
			declare(port)
			s.failed(s.tryUp(), "the change stops at the load balancer in fsn1", brokenPort)
			assert.Equal(t, []int{port, 80}, destinations())
		}
		s.Setenv(healthTimeout, "1m")
		declare(8080)
		s.up("--skip-preview=false")
	}, "http://10.0.1.252")[0]

	assert.Empty(t, report.Failures)
	assert.Equal(t, []int{8080, 8080}, destinations())
	s.settled()
}

func TestAGateDoesNotOpenOnTargetsThatTheRunRemoves(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, withProbesEvery(100*time.Millisecond))
	c.addPool("sick", 1)
	c.AddBackend(simulator.Backend{Selector: "pool=sick", Port: 22})
	s := c.stack()
	s.declareAll(resources{"api": c.component(web()), "up": gate(inputs{"triggers": []string{"v1"}})})
	s.up()
	// The component's own wait is off, so only the gate can stop the run.
	s.declareAll(resources{
		"api":     c.component(web(stoppingTraffic, inputs{"labelSelectors": []string{"pool=sick"}})),
		"up":      gate(inputs{"triggers": []string{"v2"}, "timeout": "1s"}),
		"release": dependingOn(c.bootingServer("release", "other", ""), "up"),
	})

	report := c.visitDuring(func() { s.failed(s.tryUp(), "0 of the 1 targets", `server "sick-1"`) }, webURL)[0]

	assert.Empty(t, report.Failures)
	assert.Len(t, c.Servers(), 2, "the release is not made")
}

func TestAGateStopsAResizeAtTheFirstServerThatStaysDown(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 0)
	s := c.stack()
	declare := func(serverType, timeout string) {
		all := resources{"api": c.component(web())}
		for i := 1; i <= 3; i++ {
			name := fmt.Sprint("node-", i)
			server := c.bootingServer(name, "worker", "")
			server.Properties["serverType"], server.Properties["labels"].(inputs)["node"] = serverType, name
			if i > 1 {
				server = dependingOn(server, fmt.Sprint("node-", i-1, "-up"))
			}
			all[name], all[name+"-up"] = server, gate(inputs{
				"serverIds": []string{"${" + name + ".id}"}, "triggers": []string{"${" + name + ".serverType}"}, "timeout": timeout,
			})
		}
		s.declareAll(all)
	}
	declare("cx23", "1m")
	s.up()
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/servers/*/actions/change_type", Times: -1, After: func() {
		c.AddBackend(simulator.Backend{Selector: "node=node-1", Port: 80, Address: "127.0.0.1:1"})
	}})
	declare("cx33", "1s")

	effects := c.effectsOf(func() { s.failed(s.tryUp(), `server "node-1"`, "port 80 is unhealthy") })

	require.Equal(t, 1, strings.Count(strings.Join(effects, " "), "change_type"), effects)
	c.awaitAnswers(webURL, "node-2", "node-3")
}
