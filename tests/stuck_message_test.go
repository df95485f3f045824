package tests_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about runs that could complain without cause, or say more than they should.

func TestACertificateForAZoneInAnotherProjectGetsAWarning(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(secured)

	assert.Contains(t, warningsOf(s.preview()), "example.com")

	// The simulator has one project, so the zone appears only when Hetzner looks for it.
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/certificates", Before: func() { c.AddZone("example.com") }})
	s.up()
	assert.Equal(t, []int{443, 6443}, c.loadBalancer(apiName).ports())
}

func TestAZoneThatTheSameRunMakesIsNotReportedMissing(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	https := []inputs{{"listenPort": 443, "destinationPort": 80, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}}
	s.declareAll(resources{
		"zone": {Type: "hcloud:index/zone:Zone", Properties: inputs{"name": "example.com", "mode": "primary"}},
		"api":  c.component(inputs{"hostname": "api.example.com", "dnsZone": "${zone.name}", "services": https}),
	})

	assert.Empty(t, warningsOf(s.preview()))
	assert.Empty(t, warningsOf(s.up()))
}

func TestAHugeValueIsCutShortInARefusal(t *testing.T) {
	t.Parallel()
	huge, long := strings.Repeat("x", 5<<20), strings.Repeat("x", 20_000)
	for name, in := range map[string]inputs{
		"malformed":         {"hostname": huge, "privateIp": long, "labelSelectors": []string{long}, "labels": inputs{"team": long}},
		"against the cloud": {"type": long, "location": long, "adopt": long},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newCluster(t).stack()
			s.declare(in)

			preview := s.tryPreview()

			// These assertions avoid printing the output, which may be megabytes long.
			require.True(t, preview.Err != nil, "the preview passed")
			refusal := strings.Join(preview.Messages("error"), "\n")
			require.Less(t, len(refusal), len(long))
			for input := range in {
				assert.Contains(t, refusal, input)
			}
		})
	}
}

func TestAReadThatTimesOutIsTriedAgain(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/load_balancers", Before: c.holdUntil(func() bool { return len(c.Requests()) > 0 && c.Requests()[len(c.Requests())-1].Status == http.StatusOK })})

	assert.Len(t, s.preview().StepsOf(loadBalancerType), 1)
	assert.Equal(t, 1, c.FaultsStruck())
}

func TestADedicatedServerIsAddedOnceRobotAnswersAgain(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddDedicatedServer("203.0.113.7")
	s := c.stack()
	s.declare(inputs{"targetIps": []string{"203.0.113.7"}})
	c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/add_target", Code: "robot_unavailable"})

	s.up()

	assert.Equal(t, 1, c.FaultsStruck())
	assert.Equal(t, []string{"203.0.113.7"}, c.loadBalancer(apiName).routes())
}

func TestASecretSelectorStaysHiddenWhenItsRemovalFails(t *testing.T) {
	t.Parallel()
	// An lb11 takes 25 targets, so two groups of 13 do not fit side by side.
	for name, servers := range map[string]int{"removed last": 1, "removed first to make room": 13} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withNodes(servers, 0))
			c.addPool("quokka", servers)
			s := c.stack()
			s.declare(inputs{"labelSelectors": []any{sandbox.Secret("pool=quokka")}})
			s.up()
			s.declare(stoppingTraffic)

			up := s.upRefusedAt(simulator.Fault{Path: "/load_balancers/*/actions/remove_target"})

			assertNoneShown(t, "up", up.Output, []string{"quokka"})
			assertNoneShown(t, "the state", s.rawState(), []string{"quokka"})
			s.up()
			c.assertServesAPI("10.0.1.254")
		})
	}
}
