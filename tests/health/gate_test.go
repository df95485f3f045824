package health_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestWhatDependsOnAGateIsMadeOnlyOnceTheTargetsAreHealthy(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.SetHealthOf("unhealthy", c.ControlPlanes...)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	polls := onPoll(c, c.LoadBalancer(APIName), func(poll int32) {
		assert.Len(t, c.Servers(), 3, "the release waits")
		if poll == 4 {
			c.SetHealthOf("healthy", c.ControlPlanes...)
		}
	})
	declare := func(in Inputs) {
		s.DeclareAll(Resources{"api": c.Component(nil), "up": Gate(in), "release": DependingOn(c.BootingServer("release", "other", ""), "up")})
	}
	declare(Inputs{"minTargets": 3, "ports": []int{6443}})

	s.Preview()
	require.EqualValues(t, 1, polls.Load(), "a preview checks, and never waits")
	assert.Contains(t, strings.Join(s.Up().Messages("info"), "\n"), "0 of the 3 targets")
	assert.Len(t, c.Servers(), 4)

	c.ClearFaults()
	c.SetHealthOf("unhealthy", c.ControlPlanes...)
	declare(Inputs{"minTargets": 3, "ports": []int{6443, 6443}, "timeout": "300s"})
	s.UpChangesNothing()

	declare(Inputs{"minTargets": 3, "timeout": "1s"})
	s.AssertFailed(s.TryUp(), "0 of the 3 targets")
	declare(Inputs{"minTargets": 3, "ports": []int{6443}, "triggers": []string{"v2"}})
	c.SetHealthOf("healthy", c.ControlPlanes...)
	assert.Empty(t, c.WritesDuring(func() {
		assert.Equal(t, []string{"update hcloudx:index:HealthWait up-wait"}, Describe(s.Up().Changes()))
	}))
	s.AssertSettled()
	s.Destroy()
}

func TestARefreshOpensNothingThatHasFailedItsFirstWait(t *testing.T) {
	t.Parallel()
	for name, waiting := range map[string]func(*Cluster) sandbox.Resource{
		"a gate": func(*Cluster) sandbox.Resource { return Gate(nil) },
		"a NodeTarget": func(c *Cluster) sandbox.Resource {
			return sandbox.Resource{Type: "hcloudx:index:NodeTarget", Properties: Merged(Gate(nil).Properties, Inputs{"serverId": IDText(c.ControlPlanes[0])})}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(1, 0))
			c.SetHealthOf("unhealthy", c.ControlPlanes...)
			s, wait := c.NewStack(), waiting(c)
			wait.Properties["timeout"] = "1s"
			s.DeclareAll(Resources{"api": c.Component(nil), "up": wait, "release": DependingOn(c.BootingServer("release", "other", ""), "up")})

			for range 2 {
				s.AssertFailed(s.TryUp("--refresh"), "port 6443 is unhealthy")
			}
			assert.Len(t, c.Servers(), 1)

			c.SetHealthOf("healthy", c.ControlPlanes...)
			s.Up()
			s.AssertSettled()
		})
	}
}

func TestAGateOnSickSuccessorsKeepsTheOldServers(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	s := c.NewStack()
	ingress := c.Component(Inputs{"role": "ingress"})
	s.DeclareAll(Resources{"api": ingress, "blue": c.BootingServer("blue", "worker", "")})
	s.Up()
	green := func() int64 { return c.Servers()[len(c.Servers())-1].ID }
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/servers", After: func() { c.SetHealth(green(), 443, "unhealthy", "") }})
	s.DeclareAll(Resources{
		"api": ingress, "green": c.BootingServer("green", "worker", ""),
		"green-up": Gate(Inputs{"serverIds": []string{"${green.id}"}, "timeout": "1s"}),
	})

	for _, flags := range [][]string{nil, nil, {"--continue-on-error"}} {
		up := s.TryUp(flags...)
		s.AssertFailed(up, fmt.Sprintf(`server "green" (ID %d): port 443 is unhealthy`, green()))
		require.Len(t, c.Servers(), 2, "with %v", flags)
	}

	c.SetHealth(green(), 443, "healthy", "")
	s.Up()
	assert.Equal(t, []int64{green()}, c.LoadBalancer(IngressName).Servers())
	s.AssertSettled()
}

func TestDifferentServersMaySatisfyDifferentPorts(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	c.SetHealth(c.ControlPlanes[0], 80, "unhealthy", "")
	c.SetHealth(c.Workers[0], 6443, "unhealthy", "")
	outsider := c.AddStranger("outsider", "10.0.1.99")
	s := c.NewStack()
	api := c.Component(Inputs{"services": ListeningOn(80), "labelSelectors": []string{"cluster=prod"}, "waitForHealthy": Inputs{"timeout": "1s"}})
	worker := func(in Inputs) sandbox.Resource {
		in["timeout"] = "1s"
		return Gate(in)
	}

	s.DeclareAll(Resources{"api": api, "all": Gate(nil), "worker": worker(Inputs{"serverIds": IDTexts(c.Workers...), "ports": []int{80}})})
	s.Up()

	s.DeclareAll(Resources{"api": api, "worker": worker(Inputs{"serverIds": IDTexts(c.Workers[0], outsider)})})
	s.AssertFailed(s.TryUp(), "0 of the 2 servers", `server "worker-1"`, "port 6443 is unhealthy",
		fmt.Sprintf(`server "outsider" (ID %d): is not a target`, outsider))
}

func TestAGateThatCouldNeverOpenIsRefusedAtOnce(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	for _, tc := range []struct {
		in   Inputs
		want []string
	}{
		{Inputs{"loadBalancerId": "99"}, []string{"loadBalancerId: the project has no load balancer with ID 99"}},
		{Inputs{"timeout": "soon", "minTargets": 0}, []string{`timeout: "soon" is not a positive duration`, "minTargets: 0 is out of range"}},
		{
			Inputs{"ports": []int{6443, 443}, "serverIds": []string{"7"}, "minTargets": 26},
			[]string{"ports[1]: load balancer", "does not serve port 443. Use one that it serves (6443)", "serverIds[0]: the project has no server with ID 7"},
		},
	} {
		s.DeclareAll(Resources{"api": c.Component(nil), "up": Gate(tc.in)})
		s.AssertRefused(tc.want...)
	}

	s.DeclareAll(Resources{"api": c.Component(Inputs{"services": ListeningOn(443)}), "up": Gate(Inputs{"ports": []int{443}})})
	assert.Empty(t, s.Up("--skip-preview=false").Messages("warning"), "the port may come in the same run")
}

func TestAGateWaitsOnAnyLoadBalancerOfItsProvidersProject(t *testing.T) {
	t.Parallel()
	other := NewCluster(t)
	ours := NewCluster(t, WithSimulator(simulator.Options{Tokens: []string{SecondToken}}))
	maker := ours.NewStack()
	maker.Declare(nil)
	maker.Up()
	s := other.NewStack()
	s.DeclareAll(Resources{
		"hetzner": ours.ExplicitProvider(),
		"up":      WithOptions(Gate(Inputs{"loadBalancerId": maker.Output("loadBalancerId")}), Inputs{"providers": []string{"${hetzner}"}}),
	})

	assert.Empty(t, ours.WritesDuring(func() { s.AssertHidden(ours.Token, s.Up("--skip-preview=false", "--diff")) }))
	assert.Empty(t, other.Requests())
}

func TestCtrlCEndsAGatesWaitAndTheNextRunWaitsAgain(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.SetHealthOf("unhealthy", c.ControlPlanes...)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	// A wait that went on would outlast the test's own limit.
	s.DeclareAll(Resources{"api": c.Component(nil), "up": Gate(Inputs{"timeout": "24h"})})
	poll := simulator.Fault{Method: http.MethodGet, Path: "/load_balancers/*", Skip: 2}

	s.AssertFailed(s.RunStoppedAfter("up", poll, (*sandbox.Command).Interrupt))

	polls := onPoll(c, c.LoadBalancer(APIName), func(poll int32) {
		if poll == 3 {
			c.SetHealthOf("healthy", c.ControlPlanes...)
		}
	})
	s.Up()
	assert.EqualValues(t, 4, polls.Load(), "one more look shows that the health has lasted")
}
