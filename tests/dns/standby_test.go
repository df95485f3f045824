package dns_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

var dnsElsewhere = Inputs{"additionalHostnames": nil, "dnsZone": nil}

func TestAPoolWhoseDNSIsElsewhereMovesWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	c, _ := NewNamedCluster(t, WithNodes(0, 2))
	s := c.NewStack()
	declare := func(location string) {
		record := OwnRecord("@", "A", "${web.ipv4s[\""+location+"\"]}", nil)
		record.Properties["ttl"] = 60
		s.DeclareAll(Resources{"web": c.Pool(Merged(dnsElsewhere, Inputs{"locations": []string{location}})), "record": record})
	}
	declare("fsn1")
	s.Up()
	v := c.VisitByName("http://example.com")

	declare("nbg1")
	up := s.Up("--skip-preview=false")

	assert.Contains(t, up.Output, "resolvers may still send clients to load balancer")
	require.Len(t, c.LoadBalancers(), 1)
	s.AssertSettled()
	AssertNoneFailed(t, v)
	assert.NotContains(t, s.Destroy().Output, "resolvers")
}

func TestAPoolsOutputsWaitUntilItsNewMemberIsHealthy(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 2))
	s := c.NewStack()
	s.DeclarePool(Merged(dnsElsewhere, Inputs{"locations": []string{"fsn1"}}))
	s.Up()
	before := s.Output("ipv4s")
	c.Inject(simulator.Fault{Method: http.MethodPost, Path: "/load_balancers", After: func() { c.SetHealthOf("unhealthy", c.Workers...) }})
	s.Setenv(HealthTimeout, "1s")

	s.DeclarePool(Merged(dnsElsewhere, Inputs{"locations": []string{"nbg1"}}))
	s.AssertFailed(s.TryUp("--continue-on-error"), "keeps its old addresses until the load balancer in nbg1 is healthy")

	assert.Equal(t, before, s.Output("ipv4s"))
	assert.Len(t, c.LoadBalancers(), 2)

	s.DeclarePool(Merged(dnsElsewhere, Inputs{"locations": []string{"fsn1"}}))
	s.Up()
	assert.Equal(t, before, s.Output("ipv4s"), "after a revert")
	assert.Len(t, c.LoadBalancers(), 1)
}

func TestASickMemberThatStaysDoesNotHoldUpAMove(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1), WithProbesEvery(QuickProbes))
	c.ListenOn(80, 443)
	s := c.NewStack()
	s.DeclarePool(dnsElsewhere)
	s.Up()
	c.AwaitAnswers(c.PublicURL("prod-ingress-fsn1", 80))
	failHealthChecks(c, "prod-ingress-nbg1")

	s.DeclarePool(Merged(dnsElsewhere, Inputs{"locations": []string{"fsn1", "hel1", "nbg1"}, "standbyLocations": []string{"fsn1"}}))
	s.Up()

	assert.Contains(t, s.Output("ipv4s"), "hel1")
}

// failHealthChecks points a load balancer's probes at a dead port by hand, as if its location were down.
func failHealthChecks(c *Cluster, name string) {
	c.T.Helper()
	for _, port := range []int{80, 443} {
		_, _, err := c.Client().LoadBalancer.UpdateService(c.T.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(name).ID}, port,
			hcloud.LoadBalancerUpdateServiceOpts{HealthCheck: &hcloud.LoadBalancerUpdateServiceOptsHealthCheck{Protocol: "tcp", Port: new(81)}})
		require.NoError(c.T, err)
	}
	require.Eventually(c.T, func() bool {
		return !strings.Contains(fmt.Sprint(c.LoadBalancer(name).Targets[0].Targets[0].HealthStatus), " healthy")
	}, time.Minute, 20*time.Millisecond)
}

func TestADeadLocationOfAProtectedPoolLeavesDNSInOneRun(t *testing.T) {
	t.Parallel()
	c, zone := NewNamedCluster(t, WithNodes(0, 2))
	s, protected := c.NewStack(), Inputs{"deleteProtection": true}
	s.DeclarePool(protected)
	s.Up()
	dead, alive, certSans := c.LoadBalancer("prod-ingress-fsn1"), c.LoadBalancer("prod-ingress-nbg1"), s.Output("certSans")

	s.DeclarePool(Merged(protected, Inputs{"locations": []string{"nbg1"}}))
	s.AssertRefused("locations: no longer has fsn1", "standbyLocations")

	s.DeclarePool(Merged(protected, Inputs{"standbyLocations": []string{" FSN1"}}))
	for _, write := range c.WritesDuring(func() { s.Up() }) {
		assert.NotContains(t, write, IDText(dead.ID))
	}
	assert.Equal(t, PointingTo(PoolNames, alive), c.Records(zone))
	assert.Equal(t, certSans, s.Output("certSans"))
	s.AssertSettled()

	s.DeclarePool(protected)
	s.Up()
	assert.Equal(t, PointingTo(PoolNames, dead, alive), c.Records(zone))

	s.DeclarePool(Inputs{"standbyLocations": []string{"fsn1"}})
	s.Up()
	s.DeclarePool(Inputs{"locations": []string{"nbg1"}})
	s.Up()
	assert.Len(t, c.LoadBalancers(), 1)
}

func TestALocationThatIsNotKnownYetIsNoRemoval(t *testing.T) {
	t.Parallel()
	c, _ := NewNamedCluster(t, WithNodes(0, 0))
	s := c.NewStack()
	declare := func(version string) {
		server := c.BootingServer("worker", "worker", version)
		delete(server.Properties, "location") // Hetzner chooses, so a preview cannot know.
		s.DeclareAll(Resources{"worker": server, "web": c.Pool(Inputs{"deleteProtection": true, "locations": []string{"${worker.location}"}})})
	}
	declare("v1")
	s.Up()
	before := c.LoadBalancers()[0].ID

	declare("v2")
	preview := s.Preview()

	assert.Contains(t, WarningsOf(preview), "locations[0]: is not known yet")
	for _, step := range preview.StepsOf(LoadBalancerType) {
		assert.NotContains(t, []string{"create", "delete", "replace"}, step.Op)
	}
	s.Up()
	assert.Equal(t, before, c.LoadBalancers()[0].ID)
}

func TestAMoveNamesWhatIgnoreChangesKeptAndTheNewMemberLacks(t *testing.T) {
	t.Parallel()
	c, _ := NewNamedCluster(t, WithNodes(0, 1))
	s := c.NewStack()
	declare := func(location string) {
		s.DeclareAll(Resources{"web": Ignoring(c.Pool(Inputs{"locations": []string{location}}), "type", "labels")})
	}
	declare("fsn1")
	s.Up()
	_, _, err := c.Client().LoadBalancer.ChangeType(t.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancers()[0].ID},
		hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: "lb31"}})
	require.NoError(t, err)

	declare("nbg1")

	warnings := WarningsOf(s.Preview())
	assert.Contains(t, warnings, `type: the load balancer in fsn1 has "lb31", which ignoreChanges keeps, and the new one in nbg1 will not`)
	assert.NotContains(t, warnings, "labels:")
}

func TestOnlyThePortsThatServeHoldUpANewLocationAndTheLastThatServesStaysInDNS(t *testing.T) {
	t.Parallel()
	c, zone := NewNamedCluster(t, WithNodes(0, 1))
	s, silentPort := c.NewStack(), Inputs{"services": ListeningOn(81)}
	s.DeclarePool(Merged(silentPort, Inputs{"locations": []string{"fsn1"}}))
	s.Up()
	c.AwaitAnswers("http://example.com")
	s.DeclarePool(silentPort)
	s.Up()
	both := c.Records(zone)
	require.Len(t, both["@ A"], 2)

	failHealthChecks(c, "prod-ingress-nbg1") // The user then withdraws the wrong location.
	s.Setenv(HealthTimeout, "1s")
	s.DeclarePool(Merged(silentPort, Inputs{"standbyLocations": []string{"fsn1"}}))

	s.AssertFailed(s.TryUp(), "keeps its old addresses until", "in nbg1 is healthy")
	assert.Equal(t, both, c.Records(zone))
}

func TestALocationThatServesLeavesDNSOnlyOnceAnotherHasLastingHealth(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		c := NewCluster(t, WithNodes(0, 2), reading, WithRealPace())
		zone, s := c.AddZone("example.com"), c.NewStack()
		declare := func(standby ...string) {
			check := []Inputs{{"listenPort": 80, "healthCheck": Inputs{"interval": 3, "timeout": 1, "retries": 2}}}
			s.DeclarePool(Inputs{"serverIds": IDTexts(c.Workers[0]), "defaultServices": false, "services": check, "standbyLocations": standby})
		}
		declare()
		s.Up()
		records := c.Records(zone)

		// Only fsn1 gets a target that answers. The one in nbg1 is taken off, so that the next run adds it anew.
		api, dead, sound := c.Client().LoadBalancer, &hcloud.Server{ID: c.Workers[0]}, &hcloud.Server{ID: c.Workers[1]}
		member := func(location string) *hcloud.LoadBalancer {
			return &hcloud.LoadBalancer{ID: c.LoadBalancer("prod-ingress-" + location).ID}
		}
		_, _, err := api.AddServerTarget(t.Context(), member("fsn1"), hcloud.LoadBalancerAddServerTargetOpts{Server: sound})
		require.NoError(t, err)
		_, _, err = api.RemoveServerTarget(t.Context(), member("nbg1"), dead)
		require.NoError(t, err)
		c.SetHealthOf("unhealthy", dead.ID)
		s.Setenv(HealthTimeout, "1s")

		declare("fsn1")
		s.AssertFailed(s.TryUp(), "keeps its old addresses until", "in nbg1 is healthy")

		assert.Equal(t, records, c.Records(zone))
	})
}
