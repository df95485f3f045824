package recovery_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about runs that go wrong half-way, and must not cost traffic or send it elsewhere.

func TestAServiceThatARefreshFailedToReadIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	for name, changed := range map[string]Inputs{
		"after a new location": {"location": "nbg1", "services": ListeningOn(8080)},
		"after a new protocol": {"services": []Inputs{{"listenPort": 8080, "protocol": "http"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(Inputs{"services": ListeningOn(8080)})
			s.Up()
			s.Declare(changed)
			s.Up()

			// All children read the same path, so only a refresh of the services alone can aim at theirs.
			c.Inject(simulator.Fault{Method: http.MethodGet, Path: OneLoadBalancer, Code: "unavailable", Times: 2})
			s.Refresh("--target", "**api-service-*")
			require.Equal(t, 2, c.FaultsStruck())

			assert.Empty(t, c.WritesDuring(func() { s.Up() }))
			s.AssertSettled()
		})
	}
}

func TestCtrlCDuringAMoveLeavesTheLoadBalancerAttachedWithEveryTarget(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"detach_from_network", "attach_to_network", "add_target"} {
		t.Run("after "+action, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...)})
			s.Up()
			s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...), "privateIp": "10.0.1.100"})

			s.RunStoppedAfter("up", simulator.Fault{Path: "/load_balancers/*/actions/" + action}, func(up *sandbox.Command) error {
				// The reply waits, so that the engine hears of Ctrl-C first.
				defer c.HoldUntil(func() bool { return strings.Contains(up.Output(), "^C received") })()
				return up.Interrupt()
			})

			lb := c.LoadBalancer(APIName)
			assert.Contains(t, []string{"10.0.1.254", "10.0.1.100"}, lb.PrivateIP())
			assert.Equal(t, c.ControlPlanes, lb.Servers())

			s.Up()
			assert.Equal(t, "10.0.1.100", c.LoadBalancer(APIName).PrivateIP())
			assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
		})
	}
}

func TestASelectorThatAFailedMoveDroppedDoesNotReturnOnTheNextLoadBalancer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddPool("old", 1)
	s := c.NewStack()
	s.Declare(Inputs{"labelSelectors": []string{"pool=old"}})
	s.Up()
	s.Declare(Inputs{"privateIp": "10.0.1.100"})
	s.UpRefusedAt(simulator.Fault{Path: AnyAttach})

	s.Declare(Inputs{"privateIp": "10.0.1.100", "location": "nbg1"})
	s.Up()

	c.AssertServesAPI("10.0.1.100")
	s.AssertSettled()
}

func TestNoRecordPointsAtAnAddressThatAKilledDestroyReleased(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Named)
	s.Up()
	released := c.LoadBalancer(APIName).PublicNet
	s.AssertFailed(s.RunStoppedAfter("destroy", simulator.Fault{Method: http.MethodDelete, Path: OneLoadBalancer}, (*sandbox.Command).Kill))
	s.Succeeded(s.Run(t.Context(), "cancel", "--yes"))
	c.ClearRequests()

	if up := s.TryUp(); up.Err != nil {
		s.AssertFailed(up, "--refresh")
		assert.Empty(t, c.AddressRecords(zone))
		s.Up("--refresh")
	}

	for _, address := range []string{released.IPv4.IP, released.IPv6.IP} {
		publishes := func(r simulator.Request) bool {
			return strings.HasPrefix(r.Path, "/zones/") && strings.Contains(r.Body, strconv.Quote(address))
		}
		assert.False(t, slices.ContainsFunc(c.Writes(), publishes), "a record pointed at %s", address)
	}
	public := c.LoadBalancer(APIName).PublicNet
	assert.Equal(t, map[string]string{"api A": public.IPv4.IP, "api AAAA": public.IPv6.IP}, c.AddressRecords(zone))
	c.AssertServesAPI("10.0.1.254")
}
