package health_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests change a service that serves. The change is tried on a temporary service first.

const failedTrial = "port 80 is left as it was, since its change has failed its trial"

func TestAMistypedDestinationPortFailsTheRunAndNoRequest(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		c := newWebCluster(t, 2, reading, WithRealPace())
		s := serveWeb(c, "10s")
		before := c.LoadBalancer(IngressName).Services
		s.Edit(Inputs{"services": forwardingTo(81)})

		assert.Contains(t, s.Preview().Output, "the change to port 80 is tried first")
		failsLosingNothing(s, nil, failedTrial, `server "worker-1"`, "port 81 is unhealthy (layer4_no_connection)", "minTargets: 0")
		assert.Equal(t, before, c.LoadBalancer(IngressName).Services)

		s.Continues(Inputs{"services": forwardingTo(80)})
		s.Continues(Inputs{"services": forwardingTo(8080)}, TriedUpdate...)
		s.AssertSettled("--refresh")
	})
}

func TestAMistypedPortBesideANewLocationFailsBeforeTheLoadBalancerIsDeleted(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(QuickProbes))
	s := serveWeb(c, "1s")

	s.Edit(Inputs{"location": "nbg1", "services": forwardingTo(81)})
	failsLosingNothing(s, nil, failedTrial)

	s.Edit(Inputs{"services": forwardingTo(8080), "waitForHealthy": Inputs{}})
	s.Up()
	assert.Equal(t, "nbg1", c.LoadBalancer(IngressName).Location.Name)
	assert.Equal(t, []int{80}, c.LoadBalancer(IngressName).Ports())
}

func TestEveryKindOfMistakeInAServiceFailsItsTrial(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(QuickProbes))
	service := func(in ...Inputs) Inputs {
		return Inputs{"services": []Inputs{Merged(Inputs{"listenPort": 80, "healthCheck": Inputs{"port": 8080}}, Merged(in...))}}
	}
	s := serveWeb(c, "1s", service())
	before := c.LoadBalancer(IngressName).Services

	for _, mistake := range []Inputs{
		{"destinationPort": 81}, // The check has a port of its own, and would pass.
		{"healthCheck": Inputs{"port": 8080, "response": "no server says this"}},
		{"protocol": "http", "healthCheck": Inputs{"statusCodes": []string{"404"}}},
	} {
		s.Edit(service(mistake))
		for _, flags := range [][]string{nil, {"--continue-on-error"}} {
			failsLosingNothing(s, flags, failedTrial)
			assert.Equal(t, before, c.LoadBalancer(IngressName).Services, mistake)
		}
	}

	s.Continues(service(Inputs{"healthCheck": Inputs{"port": 8080, "interval": 10, "retries": 2}}), "update_service")
	s.URLs = nil
	s.Edit(Merged(service(Inputs{"destinationPort": 81}), StoppingTraffic))
	s.UpLosingNothing("a change that is not to be tried", "update_service")
}

func TestATrialForwardsNothing(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(QuickProbes))
	s := serveWeb(c, "1m")
	var onTrial visitor.Report
	c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/delete_service", Before: func() {
		lb := c.LoadBalancer(IngressName)
		port := lb.Ports()[1]
		assert.Equal(t, 1, lb.HealthyOn(port))
		onTrial = visitor.Start(c.DialContext, fmt.Sprint(webURL, ":", port)).Stop()
	}})

	s.Continues(Inputs{"services": forwardingTo(8080)}, TriedUpdate...)

	assert.Positive(t, onTrial.Sent)
	assert.Len(t, onTrial.Failures, onTrial.Sent)
}

func TestATrialThatIsStoppedLeavesThePortServingAndNoOther(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(QuickProbes))
	s := serveWeb(c, "24h") // A wait that went on would outlast the test's own limit.
	before := c.LoadBalancer(IngressName).Services
	firstLook := simulator.Fault{Method: http.MethodGet, Path: OneLoadBalancer, Skip: 1}

	report := c.VisitDuring(func() {
		s.Edit(Inputs{"services": forwardingTo(81)})
		s.AssertFailed(s.RunStoppedAfter("up", firstLook, (*sandbox.Command).Interrupt))
		assert.Equal(t, before, c.LoadBalancer(IngressName).Services, "after Ctrl-C")

		// The plugin may outlive the engine by a moment, and must not get to clean up.
		c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/delete_service", Code: "forbidden", Times: -1})
		s.UpKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/add_service"})
		c.ClearFaults()
		require.Len(t, c.LoadBalancer(IngressName).Services, 2)
		s.Edit(Inputs{"services": forwardingTo(80)})
		preview := s.Preview()
		assert.Contains(t, preview.Output, "removes the temporary service")
		assert.NotContains(t, WarningsOf(preview), "right now")
		s.Up()
	}, webURL)[0]

	assert.Empty(t, report.Failures)
	assert.Equal(t, before, c.LoadBalancer(IngressName).Services)
	s.AssertSettled()
}

func TestAMistypedSelectorBesideANewCheckKeepsTheOldTargetsHoweverItIsRunAgain(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		check   Inputs
		refusal string
	}{
		"a check that is tried": {Inputs{"path": "/healthz"}, failedTrial},
		"new timing":            {Inputs{"interval": 4}, brokenPort},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newWebCluster(t, 1, WithProbesEvery(QuickProbes))
			s := serveWeb(c, "1s", Inputs{"labelSelectors": []any{sandbox.Secret("role=worker,numbat!=x")}})
			s.Edit(Inputs{"services": []Inputs{{"listenPort": 80, "healthCheck": tc.check}}, "labelSelectors": []any{sandbox.Secret(mistyped)}})

			report := c.VisitDuring(func() {
				for _, flags := range [][]string{nil, {"--continue-on-error"}, {"--continue-on-error", "--refresh"}} {
					up := s.TryUp(flags...)
					s.AssertFailed(up, tc.refusal, "No server is among the targets that stay")
					s.AssertHidden("numbat", up)
					require.Len(t, c.LoadBalancer(IngressName).Targets, 2, flags)
				}
			}, webURL)[0]

			assert.Empty(t, report.Failures)
		})
	}
}

func TestAMistypedPortReachesNoMemberOfAPool(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(QuickProbes))
	s := c.NewStack()
	s.Setenv(HealthTimeout, "2s")
	declare := func(port int) {
		s.DeclarePool(web(Inputs{"services": forwardingTo(port), "hostname": nil, "additionalHostnames": nil, "dnsZone": nil, "dnsTtl": nil}))
	}
	assertDestination := func(port int) {
		for _, name := range []string{"prod-ingress-fsn1", "prod-ingress-nbg1"} {
			assert.Equal(t, port, c.LoadBalancer(name).ServiceOn(80).DestinationPort, name)
		}
	}
	declare(80)
	s.Up()

	reports := c.VisitDuring(func() {
		declare(81)
		s.AssertFailed(s.TryUp("--continue-on-error"), failedTrial)
		assertDestination(80)
		s.Setenv(HealthTimeout, "1m")
		declare(8080)
		s.Up("--skip-preview=false")
	}, webURL, "http://10.0.1.252")

	assert.Empty(t, append(reports[0].Failures, reports[1].Failures...))
	assertDestination(8080)
	s.AssertSettled()
}

func TestAChangeWithNoRoomForItsTrialIsRefused(t *testing.T) {
	t.Parallel()
	c := newWebCluster(t, 1, WithProbesEvery(QuickProbes))
	full := func(port int) Inputs {
		return Inputs{"services": append(forwardingTo(port), ListeningOn(1, 2, 3, 8080)...)}
	}
	s := serveWeb(c, "1m", full(80))

	_, _, err := c.Client().LoadBalancer.UpdateService(t.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(IngressName).ID}, 80,
		hcloud.LoadBalancerUpdateServiceOpts{DestinationPort: new(8080)})
	require.NoError(t, err)
	s.UpChangesNothing() // A change made by hand stays, so there is nothing to try.

	s.Edit(full(81))
	s.AssertRefused("type: lb11 has no room for the temporary service on which the change to port 80 is tried", `Set type to "lb21"`, "minTargets: 0")

	s.Continues(Merged(full(8080), Inputs{"type": "lb21"}), "change_type", TrialBegins, TrialEnds, "update_service")
}
