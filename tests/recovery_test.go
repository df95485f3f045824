package tests_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestALostOrStaleReplyNeedsNoRefresh(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fault simulator.Fault
		// The hcloud provider gives up on a lost reply. The component's own writes do not.
		failsOnce bool
	}{
		"lost reply to create":      {simulator.Fault{Method: http.MethodPost, Path: "/load_balancers", LoseReply: true}, true},
		"lost reply to add_service": {simulator.Fault{Path: "/load_balancers/*/actions/add_service", LoseReply: true}, true},
		"lost reply to attach":      {simulator.Fault{Path: anyAttach, LoseReply: true}, false},
		"stale reads after attach":  {simulator.Fault{Path: anyAttach, StaleReads: 3}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(nil)
			c.Inject(tc.fault)

			effects := c.effectsOf(func() {
				if tc.failsOnce {
					s.failed(s.tryUp())
				}
				s.up()
			})

			require.Equal(t, 1, c.FaultsStruck())
			c.assertServesAPI("10.0.1.254")
			assert.Len(t, c.LoadBalancers(), 1)
			assertNothingTakenOff(t, effects)
			s.settled()
		})
	}
}

func TestLabelsRemovedAtTheConsoleComeBack(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"labels": inputs{"team": "platform"}})
	s.up()
	original := c.loadBalancer(apiName)
	_, _, err := c.Client().LoadBalancer.Update(t.Context(), &hcloud.LoadBalancer{ID: original.ID},
		hcloud.LoadBalancerUpdateOpts{Labels: map[string]string{}})
	require.NoError(t, err)
	require.Empty(t, c.loadBalancer(apiName).Labels)

	assert.Equal(t, []string{"PUT load_balancers"}, c.effectsOf(func() { s.up("--refresh") }))

	assert.Equal(t, original, c.loadBalancer(apiName))
	s.settled()
}

func TestAStrangerKeepsTheAddressThatItTookMeanwhile(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	c.deleteAtConsole(c.loadBalancer(apiName))
	c.addStranger("squatter", "10.0.1.254")

	assert.Contains(t, warningsOf(s.preview("--refresh")), `10.0.1.254 has been taken by server "squatter"`)
	s.up("--refresh")

	c.assertServesAPI("10.0.1.253")
	assert.Equal(t, "10.0.1.253", s.output("privateIp"))
	s.settled()
}

func TestAStrangerThatTookTheNameMeanwhileIsLeftAlone(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	c.deleteAtConsole(c.loadBalancer(apiName))
	c.AddLoadBalancer(simulator.LoadBalancer{Name: apiName})
	stranger := c.loadBalancer(apiName)

	assert.Empty(t, c.writesDuring(func() {
		remedy := fmt.Sprintf(`Set adopt to "%d"`, stranger.ID)
		s.failed(s.tryPreview("--refresh"), remedy)
		s.failed(s.tryUp("--refresh"), remedy)
	}))

	s.declare(inputs{"name": "prod-api"})
	s.up()
	assert.Equal(t, stranger, c.loadBalancer(apiName))
	assert.Equal(t, "10.0.1.254", c.loadBalancer("prod-api").privateIP())
	assert.Equal(t, []int{6443}, c.loadBalancer("prod-api").ports())
	assert.Equal(t, c.controlPlanes, c.loadBalancer("prod-api").servers())
	s.settled()
}

func TestAnUpdateThatFailedIsMadeByTheNextRunWithoutARefresh(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()

	changed := inputs{"name": "kube", "type": "lb21", "algorithm": "least_connections", "labels": inputs{"team": "red"}, "deleteProtection": true}
	s.declare(changed)
	c.Inject(simulator.Fault{Method: "GET", Path: "/load_balancers/*", Code: "unavailable"})
	s.failed(s.tryUp(), "unavailable")
	s.up()
	lb := c.loadBalancer("kube")
	assert.Equal(t, []any{"lb21", "least_connections", "red", true},
		[]any{lb.LoadBalancerType.Name, lb.Algorithm.Type, lb.Labels["team"], lb.Protection.Delete})

	changed["services"] = []inputs{{"listenPort": 6443, "proxyProtocol": true, "healthCheck": inputs{"path": "/livez"}}}
	s.declare(changed)
	c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/update_service", Code: "locked"})
	s.failed(s.tryUp(), "locked")
	s.up()
	service := c.loadBalancer("kube").Services[0]
	assert.True(t, service.Proxyprotocol)
	assert.Equal(t, "/livez", service.HealthCheck.HTTP.Path)
	s.settled("--refresh")
}

func TestACertificateThatCouldNotBeIssuedIsAskedForAgain(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := &hcloud.Zone{ID: c.AddZone("example.com")}
	s := c.stack()
	s.declare(inputs{"services": []inputs{{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}}})

	c.Inject(simulator.Fault{Method: "POST", Path: "/certificates", Before: func() {
		_, _, err := c.Client().Zone.Delete(t.Context(), zone)
		assert.NoError(t, err)
	}})
	s.failed(s.tryUp(), "dns_zone_not_found")
	assert.Empty(t, c.LoadBalancers(), "there must be nothing to pay for")

	c.AddZone("example.com")
	s.up()
	certificates, err := c.Client().Certificate.All(t.Context())
	require.NoError(t, err)
	require.Len(t, certificates, 1)
	assert.Equal(t, hcloud.CertificateStatusTypeCompleted, certificates[0].Status.Issuance)
	assert.Equal(t, []int{443, 6443}, c.loadBalancer(apiName).ports())
}

func TestALostReplyDuringAReplacementLeavesNothingOver(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	for location, lost := range map[string]string{"nbg1": "/load_balancers", "hel1": "/load_balancers/*/actions/add_service"} {
		s.declare(inputs{"location": location})
		c.Inject(simulator.Fault{Method: "POST", Path: lost, LoseReply: true})
		s.failed(s.tryUp(), "EOF")
		s.up()

		assert.Len(t, c.LoadBalancers(), 1)
		c.assertServesAPI("10.0.1.254")
		s.settled()
	}
}

func TestALoadBalancerThatHetznerAcceptsAndFailsToMakeNeedsARefresh(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/load_balancers", FailAction: true})
	s.failed(s.tryUp())
	s.failed(s.tryUp(), "refresh")

	s.up("--refresh")
	assert.Equal(t, []int{6443}, c.loadBalancer(apiName).ports())
	s.settled()
}

func TestACertificateThatHetznerAcceptsAndFailsToMakeIsMadeByTheNextRun(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declare(secured)
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/certificates", FailAction: true})
	s.failed(s.tryUp())

	s.up()
	assert.Equal(t, []int{443, 6443}, c.loadBalancer(apiName).ports())
	s.settled()
}
