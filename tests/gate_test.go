package tests_test

import (
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// gate returns a HealthGate on the load balancer of "api", unless in names another.
func gate(in inputs) sandbox.Resource {
	properties := inputs{"loadBalancerId": "${api.loadBalancerId}"}
	maps.Copy(properties, in)
	return sandbox.Resource{Type: "hcloudx:index:HealthGate", Properties: properties}
}

func dependingOn(r sandbox.Resource, names ...string) sandbox.Resource {
	var references []string
	for _, name := range names {
		references = append(references, "${"+name+"}")
	}
	options := inputs{"dependsOn": references}
	maps.Copy(options, r.Options)
	return withOptions(r, options)
}

func (c *cluster) setHealth(status string, servers ...int64) {
	for _, server := range servers {
		c.SetHealth(server, 0, status, "")
	}
}

func TestWhatDependsOnAGateIsMadeOnlyOnceTheTargetsAreHealthy(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.setHealth("unhealthy", c.controlPlanes...)
	s := c.stack()
	s.declare(nil)
	s.up()
	polls := c.onPoll(c.loadBalancer(apiName), func(poll int32) {
		assert.Len(t, c.Servers(), 3, "the release waits")
		if poll == 4 {
			c.setHealth("healthy", c.controlPlanes...)
		}
	})
	declare := func(in inputs) {
		s.declareAll(resources{"api": c.component(nil), "up": gate(in), "release": dependingOn(c.bootingServer("release", "other", ""), "up")})
	}
	declare(inputs{"minTargets": 3, "ports": []int{6443}})

	s.preview()
	require.EqualValues(t, 1, polls.Load(), "a preview checks, and never waits")
	assert.Contains(t, strings.Join(s.up().Messages("info"), "\n"), "0 of the 3 targets")
	assert.Len(t, c.Servers(), 4)

	c.ClearFaults()
	c.setHealth("unhealthy", c.controlPlanes...)
	declare(inputs{"minTargets": 3, "ports": []int{6443, 6443}, "timeout": "300s"})
	s.upChangesNothing()

	declare(inputs{"minTargets": 3, "timeout": "1s"})
	s.failed(s.tryUp(), "0 of the 3 targets")
	declare(inputs{"minTargets": 3, "ports": []int{6443}, "triggers": []string{"v2"}})
	c.setHealth("healthy", c.controlPlanes...)
	assert.Empty(t, c.writesDuring(func() {
		assert.Equal(t, []string{"update hcloudx:index:HealthWait up-wait"}, describe(s.up().Changes()))
	}))
	s.settled()
	s.destroy()
}

func TestAGateOnSickSuccessorsKeepsTheOldServers(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	s := c.stack()
	ingress := c.component(inputs{"role": "ingress"})
	s.declareAll(resources{"api": ingress, "blue": c.bootingServer("blue", "worker", "")})
	s.up()
	green := func() int64 { return c.Servers()[len(c.Servers())-1].ID }
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/servers", After: func() { c.SetHealth(green(), 443, "unhealthy", "") }})
	s.declareAll(resources{
		"api": ingress, "green": c.bootingServer("green", "worker", ""),
		"green-up": gate(inputs{"serverIds": []string{"${green.id}"}, "timeout": "1s"}),
	})

	for _, flags := range [][]string{nil, nil, {"--continue-on-error"}} {
		up := s.tryUp(flags...)
		s.failed(up, fmt.Sprintf(`server "green" (ID %d): port 443 is unhealthy`, green()))
		require.Len(t, c.Servers(), 2, "with %v", flags)
	}

	c.SetHealth(green(), 443, "healthy", "")
	s.up()
	assert.Equal(t, []int64{green()}, c.loadBalancer(ingressName).servers())
	s.settled()
}

func TestDifferentServersMaySatisfyDifferentPorts(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	c.SetHealth(c.controlPlanes[0], 80, "unhealthy", "")
	c.SetHealth(c.workers[0], 6443, "unhealthy", "")
	outsider := c.addStranger("outsider", "10.0.1.99")
	s := c.stack()
	api := c.component(inputs{"services": listeningOn(80), "labelSelectors": []string{"cluster=prod"}, "waitForHealthy": inputs{"timeout": "1s"}})
	worker := func(in inputs) sandbox.Resource {
		in["timeout"] = "1s"
		return gate(in)
	}

	s.declareAll(resources{"api": api, "all": gate(nil), "worker": worker(inputs{"serverIds": idTexts(c.workers...), "ports": []int{80}})})
	s.up()

	s.declareAll(resources{"api": api, "worker": worker(inputs{"serverIds": idTexts(c.workers[0], outsider)})})
	s.failed(s.tryUp(), "0 of the 2 servers", `server "worker-1"`, "port 6443 is unhealthy",
		fmt.Sprintf(`server "outsider" (ID %d): is not a target`, outsider))
}

func TestAGateThatCouldNeverOpenIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	for _, tc := range []struct {
		in   inputs
		want []string
	}{
		{inputs{"loadBalancerId": "99"}, []string{"loadBalancerId: the project has no load balancer with ID 99"}},
		{inputs{"timeout": "soon", "minTargets": 0}, []string{`timeout: "soon" is not a positive duration`, "minTargets: 0 is out of range"}},
		{
			inputs{"ports": []int{6443, 443}, "serverIds": []string{"7"}, "minTargets": 26},
			[]string{"ports[1]: load balancer", "does not serve port 443. Use one that it serves (6443)", "serverIds[0]: the project has no server with ID 7"},
		},
	} {
		s.declareAll(resources{"api": c.component(nil), "up": gate(tc.in)})
		s.refused(tc.want...)
	}

	s.declareAll(resources{"api": c.component(inputs{"services": listeningOn(443)}), "up": gate(inputs{"ports": []int{443}})})
	assert.Empty(t, s.up("--skip-preview=false").Messages("warning"), "the port may come in the same run")
}

func TestAGateWaitsOnAnyLoadBalancerOfItsProvidersProject(t *testing.T) {
	t.Parallel()
	other := newCluster(t)
	ours := newCluster(t, withSimulator(simulator.Options{Tokens: []string{secondToken}}))
	maker := ours.stack()
	maker.declare(nil)
	maker.up()
	s := other.stack()
	s.declareAll(resources{
		"hetzner": ours.explicitProvider(),
		"up":      withOptions(gate(inputs{"loadBalancerId": maker.output("loadBalancerId")}), inputs{"providers": []string{"${hetzner}"}}),
	})

	assert.Empty(t, ours.writesDuring(func() { s.assertHidden(ours.token, s.up("--skip-preview=false", "--diff")) }))
	assert.Empty(t, other.Requests())
}

func TestCtrlCEndsAGatesWaitAndTheNextRunWaitsAgain(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.setHealth("unhealthy", c.controlPlanes...)
	s := c.stack()
	s.declare(nil)
	s.up()
	// A wait that went on would outlast the test's own limit.
	s.declareAll(resources{"api": c.component(nil), "up": gate(inputs{"timeout": "24h"})})
	poll := simulator.Fault{Method: http.MethodGet, Path: "/load_balancers/*", Skip: 2}

	s.failed(s.runStoppedAfter("up", poll, (*sandbox.Command).Interrupt))

	polls := c.onPoll(c.loadBalancer(apiName), func(poll int32) {
		if poll == 3 {
			c.setHealth("healthy", c.controlPlanes...)
		}
	})
	s.up()
	assert.EqualValues(t, 3, polls.Load())
}
