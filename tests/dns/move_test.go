package dns_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestIngressMovesToAnotherLocationInOneRunWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	c, zone := NewNamedCluster(t, WithNodes(0, 2))
	s := c.NewStack()
	s.DeclarePool(Inputs{"locations": []string{"fsn1"}})
	s.Up()
	v := c.VisitByName("http://shop.apps.example.com")
	s.DeclarePool(Inputs{"locations": []string{"nbg1"}})

	assert.Empty(t, c.WritesDuring(func() { s.Preview() }))
	up := s.Up()

	assert.Contains(t, strings.Join(up.Messages("info"), "\n"), "resolvers may still send clients to load balancer")
	require.Len(t, c.LoadBalancers(), 1)
	assert.Equal(t, PointingTo(PoolNames, c.LoadBalancer("prod-ingress-nbg1")), c.Records(zone))
	s.AssertSettled()
	AssertNoneFailed(t, v)
}

func TestAMoveThatIsStoppedLeavesTheOldLocationServing(t *testing.T) {
	t.Parallel()
	c, zone := NewNamedCluster(t, WithNodes(0, 2))
	s := c.NewStack()
	s.DeclarePool(Inputs{"locations": []string{"fsn1"}})
	s.Up()
	old := c.LoadBalancer("prod-ingress-fsn1")
	v := c.VisitByName("http://example.com")

	// Only the new load balancer is sick: Hetzner accepts its targets, and something takes them off again.
	c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/zones/*/rrsets", Times: -1, Before: func() {
		if all := c.LoadBalancers(); len(all) == 2 && len(all[1].Targets) > 0 {
			_, _, err := c.Client().LoadBalancer.RemoveLabelSelectorTarget(t.Context(), &hcloud.LoadBalancer{ID: all[1].ID}, "cluster=prod,role=worker")
			assert.True(t, err == nil || hcloud.IsError(err, hcloud.ErrorCodeNotFound), err)
		}
	}})
	s.DeclarePool(Inputs{"locations": []string{"nbg1"}, "waitForHealthy": Inputs{"timeout": "2s"}})
	s.AssertFailed(s.TryUp(), "0 of the 1 targets")
	s.AssertFailed(s.TryUp("--continue-on-error"))
	assert.Equal(t, PointingTo(PoolNames, old), c.Records(zone))
	c.ClearFaults()

	s.DeclarePool(Inputs{"locations": []string{"nbg1"}})
	s.UpKilledAfter(simulator.Fault{Path: "/zones/*/rrsets/*/*/actions/set_records"})
	// The old member is read when its wait begins.
	waitBegins := simulator.Fault{Method: http.MethodGet, Path: fmt.Sprint("/load_balancers/", old.ID)}
	s.RunStoppedAfter("up", waitBegins, (*sandbox.Command).Interrupt)
	assert.Equal(t, PointingTo(PoolNames, c.LoadBalancer("prod-ingress-nbg1")), c.Records(zone))
	assert.Equal(t, []int{80, 443}, c.LoadBalancer(old.Name).Ports())

	s.Up()
	assert.Len(t, c.LoadBalancers(), 1)
	s.AssertSettled()
	AssertNoneFailed(t, v)
}

func TestALocationWhoseServersAreSickJustNowIsStillDeletedOneTTLLater(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	c.AddZone("example.com")
	s := c.NewStack()
	s.DeclarePool(nil)
	s.Up()
	c.SetHealthOf("unhealthy", c.Workers...)
	s.DeclarePool(Inputs{"locations": []string{"fsn1"}})

	assert.Contains(t, s.Up().Output, "resolvers may still send clients to load balancer")
	assert.Len(t, c.LoadBalancers(), 1)
}

func TestADeadPortKeepsALocationThatIsToLeaveInDNS(t *testing.T) {
	t.Parallel()
	for name, zone := range map[string]any{"at Hetzner": "example.com", "elsewhere": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(0, 1), WithProbesEvery(QuickProbes))
			c.ListenOn(80)
			zoneID, s := c.AddZone("example.com"), c.NewStack()
			declare := func(port int, locations ...string) {
				service := Inputs{"listenPort": 80, "destinationPort": port, "healthCheck": Inputs{"interval": 3, "retries": 2, "timeout": 3}}
				s.DeclarePool(Inputs{"dnsZone": zone, "locations": locations, "defaultServices": false, "services": []Inputs{service}})
			}
			declare(80, "fsn1", "nbg1")
			s.Up()
			c.AwaitAnswers(c.PublicURL("prod-ingress-nbg1", 80))
			records, addresses := c.Records(zoneID), s.Output("ipv4s")
			s.Setenv(HealthTimeout, "1s")

			declare(8080, "nbg1")
			for range 2 {
				s.AssertFailed(s.TryUp(), "port 8080 is unhealthy")
			}

			if zone != nil {
				assert.Equal(t, records, c.Records(zoneID))
			} else {
				assert.Equal(t, addresses, s.Output("ipv4s"))
			}
			c.AwaitAnswers(c.PublicURL("prod-ingress-fsn1", 80))
		})
	}
}

func TestALocationComesBackBesideItsRetainedLoadBalancer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	s := c.NewStack()
	declare := func(locations ...string) {
		s.DeclareAll(Resources{"web": WithOptions(c.Pool(Merged(dnsElsewhere, Inputs{"locations": locations})), Inputs{"retainOnDelete": true})})
	}
	declare("fsn1", "nbg1")
	s.Up()
	declare("fsn1")
	s.Up()

	declare("fsn1", "nbg1")
	s.AssertFailed(s.TryPreview(), "which is not this pool's", "rename that load balancer in Hetzner")

	retained := &hcloud.LoadBalancer{ID: c.LoadBalancer("prod-ingress-nbg1").ID}
	_, _, err := c.Client().LoadBalancer.Update(t.Context(), retained, hcloud.LoadBalancerUpdateOpts{Name: "old"})
	require.NoError(t, err)
	s.Up()
	assert.Len(t, c.LoadBalancers(), 3)
}
