package recovery_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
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
		"lost reply to attach":      {simulator.Fault{Path: AnyAttach, LoseReply: true}, false},
		"stale reads after attach":  {simulator.Fault{Path: AnyAttach, StaleReads: 3}, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(nil)
			c.Inject(tc.fault)

			effects := c.EffectsOf(func() {
				if tc.failsOnce {
					s.AssertFailed(s.TryUp())
				}
				s.Up()
			})

			require.Equal(t, 1, c.FaultsStruck())
			c.AssertServesAPI("10.0.1.254")
			assert.Len(t, c.LoadBalancers(), 1)
			AssertNothingTakenOff(t, effects)
			s.AssertSettled()
		})
	}
}

func TestLabelsRemovedAtTheConsoleComeBack(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"labels": Inputs{"team": "platform"}})
	s.Up()
	original := c.LoadBalancer(APIName)
	_, _, err := c.Client().LoadBalancer.Update(t.Context(), &hcloud.LoadBalancer{ID: original.ID},
		hcloud.LoadBalancerUpdateOpts{Labels: map[string]string{}})
	require.NoError(t, err)
	require.Empty(t, c.LoadBalancer(APIName).Labels)

	assert.Equal(t, []string{"PUT load_balancers"}, c.EffectsOf(func() { s.Up("--refresh") }))

	assert.Equal(t, original, c.LoadBalancer(APIName))
	s.AssertSettled()
}

func TestAStrangerKeepsTheAddressThatItTookMeanwhile(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	c.DeleteAtConsole(c.LoadBalancer(APIName))
	c.AddStranger("squatter", "10.0.1.254")

	assert.Contains(t, WarningsOf(s.Preview("--refresh")), `10.0.1.254 has been taken by server "squatter"`)
	s.Up("--refresh")

	c.AssertServesAPI("10.0.1.253")
	assert.Equal(t, "10.0.1.253", s.Output("privateIp"))
	s.AssertSettled()
}

func TestAStrangerThatTookTheNameMeanwhileIsLeftAlone(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	c.DeleteAtConsole(c.LoadBalancer(APIName))
	c.AddLoadBalancer(simulator.LoadBalancer{Name: APIName})
	stranger := c.LoadBalancer(APIName)

	assert.Empty(t, c.WritesDuring(func() {
		remedy := fmt.Sprintf(`Set adopt to "%d"`, stranger.ID)
		s.AssertFailed(s.TryPreview("--refresh"), remedy)
		s.AssertFailed(s.TryUp("--refresh"), remedy)
	}))

	s.Declare(Inputs{"name": "prod-api"})
	s.Up()
	assert.Equal(t, stranger, c.LoadBalancer(APIName))
	assert.Equal(t, "10.0.1.254", c.LoadBalancer("prod-api").PrivateIP())
	assert.Equal(t, []int{6443}, c.LoadBalancer("prod-api").Ports())
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer("prod-api").Servers())
	s.AssertSettled()
}

func TestAnUpdateThatFailedIsMadeByTheNextRunWithoutARefresh(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()

	changed := Inputs{"name": "kube", "type": "lb21", "algorithm": "least_connections", "labels": Inputs{"team": "red"}, "deleteProtection": true}
	s.Declare(changed)
	c.Inject(simulator.Fault{Method: "GET", Path: "/load_balancers/*", Code: "unavailable"})
	s.AssertFailed(s.TryUp(), "unavailable")
	s.Up()
	lb := c.LoadBalancer("kube")
	assert.Equal(t, []any{"lb21", "least_connections", "red", true},
		[]any{lb.LoadBalancerType.Name, lb.Algorithm.Type, lb.Labels["team"], lb.Protection.Delete})

	changed["services"] = []Inputs{{"listenPort": 6443, "proxyProtocol": true, "healthCheck": Inputs{"path": "/livez"}}}
	s.Declare(changed)
	c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/update_service", Code: "locked"})
	s.AssertFailed(s.TryUp(), "locked")
	s.Up()
	service := c.LoadBalancer("kube").Services[0]
	assert.True(t, service.Proxyprotocol)
	assert.Equal(t, "/livez", service.HealthCheck.HTTP.Path)
	s.AssertSettled("--refresh")
}

func TestACertificateThatCouldNotBeIssuedIsAskedForAgain(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := &hcloud.Zone{ID: c.AddZone("example.com")}
	s := c.NewStack()
	s.Declare(Inputs{"services": []Inputs{{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}}})

	c.Inject(simulator.Fault{Method: "POST", Path: "/certificates", Before: func() {
		_, _, err := c.Client().Zone.Delete(t.Context(), zone)
		assert.NoError(t, err)
	}})
	s.AssertFailed(s.TryUp(), "dns_zone_not_found")
	assert.Empty(t, c.LoadBalancers(), "there must be nothing to pay for")

	c.AddZone("example.com")
	s.Up()
	certificates, err := c.Client().Certificate.All(t.Context())
	require.NoError(t, err)
	require.Len(t, certificates, 1)
	assert.Equal(t, hcloud.CertificateStatusTypeCompleted, certificates[0].Status.Issuance)
	assert.Equal(t, []int{443, 6443}, c.LoadBalancer(APIName).Ports())
}

func TestALostReplyDuringAReplacementLeavesNothingOver(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	for location, lost := range map[string]string{"nbg1": "/load_balancers", "hel1": "/load_balancers/*/actions/add_service"} {
		s.Declare(Inputs{"location": location})
		c.Inject(simulator.Fault{Method: "POST", Path: lost, LoseReply: true})
		s.AssertFailed(s.TryUp(), "EOF")
		s.Up()

		assert.Len(t, c.LoadBalancers(), 1)
		c.AssertServesAPI("10.0.1.254")
		s.AssertSettled()
	}
}

func TestALoadBalancerThatHetznerAcceptsAndFailsToMakeIsMadeByTheNextRun(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/load_balancers", FailAction: true})
	s.AssertFailed(s.TryUp())

	s.Up()
	assert.Equal(t, []int{6443}, c.LoadBalancer(APIName).Ports())
	s.AssertSettled()
}

func TestACertificateThatHetznerAcceptsAndFailsToMakeIsMadeByTheNextRun(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Secured)
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/certificates", FailAction: true})
	s.AssertFailed(s.TryUp())

	s.Up()
	assert.Equal(t, []int{443, 6443}, c.LoadBalancer(APIName).Ports())
	s.AssertSettled()
}
