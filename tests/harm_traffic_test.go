package tests_test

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
)

// These tests are about runs that go wrong half-way, and must not cost traffic or send it elsewhere.

func TestAServiceThatARefreshFailedToReadIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	for name, changed := range map[string]inputs{
		"after a new location": {"location": "nbg1", "services": listeningOn(8080)},
		"after a new protocol": {"services": []inputs{{"listenPort": 8080, "protocol": "http"}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(inputs{"services": listeningOn(8080)})
			s.up()
			s.declare(changed)
			s.up()

			// All children read the same path, so only a refresh of the services alone can aim at theirs.
			c.Inject(simulator.Fault{Method: http.MethodGet, Path: oneLoadBalancer, Code: "unavailable", Times: 2})
			s.refresh("--target", "**api-service-*")
			require.Equal(t, 2, c.FaultsStruck())

			assert.Empty(t, c.writesDuring(func() { s.up() }))
			s.settled()
		})
	}
}

// runStoppedAfter runs a command, and calls stop once a request has taken effect, before the reply.
func (s *stack) runStoppedAfter(command string, request simulator.Fault, stop func(*sandbox.Command) error) sandbox.Result {
	s.t.Helper()
	started := make(chan *sandbox.Command, 1)
	request.After = func() { assert.NoError(s.t, stop(<-started)) }
	struck := s.cluster.FaultsStruck()
	s.cluster.Inject(request)
	running, err := s.Start(s.t.Context(), sandbox.Unattended(command)...)
	require.NoError(s.t, err)
	started <- running
	result := running.Wait()
	require.Greater(s.t, s.cluster.FaultsStruck(), struck, result.Output)
	return result
}

func TestCtrlCDuringAMoveLeavesTheLoadBalancerAttachedWithEveryTarget(t *testing.T) {
	t.Parallel()
	for _, action := range []string{"detach_from_network", "attach_to_network", "add_target"} {
		t.Run("after "+action, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(inputs{"serverIds": idTexts(c.controlPlanes...)})
			s.up()
			s.declare(inputs{"serverIds": idTexts(c.controlPlanes...), "privateIp": "10.0.1.100"})

			s.runStoppedAfter("up", simulator.Fault{Path: "/load_balancers/*/actions/" + action}, func(up *sandbox.Command) error {
				// The reply waits, so that the engine hears of Ctrl-C first.
				defer c.holdUntil(func() bool { return strings.Contains(up.Output(), "^C received") })()
				return up.Interrupt()
			})

			lb := c.loadBalancer(apiName)
			assert.Contains(t, []string{"10.0.1.254", "10.0.1.100"}, lb.privateIP())
			assert.Equal(t, c.controlPlanes, lb.servers())

			s.up()
			assert.Equal(t, "10.0.1.100", c.loadBalancer(apiName).privateIP())
			assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
		})
	}
}

func TestASelectorThatAFailedMoveDroppedDoesNotReturnOnTheNextLoadBalancer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.addPool("old", 1)
	s := c.stack()
	s.declare(inputs{"labelSelectors": []string{"pool=old"}})
	s.up()
	s.declare(inputs{"privateIp": "10.0.1.100"})
	s.upRefusedAt(simulator.Fault{Path: anyAttach})

	s.declare(inputs{"privateIp": "10.0.1.100", "location": "nbg1"})
	s.up()

	c.assertServesAPI("10.0.1.100")
	s.settled()
}

func TestNoRecordPointsAtAnAddressThatAKilledDestroyReleased(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(named)
	s.up()
	released := c.loadBalancer(apiName).PublicNet
	s.failed(s.runStoppedAfter("destroy", simulator.Fault{Method: http.MethodDelete, Path: oneLoadBalancer}, (*sandbox.Command).Kill))
	s.succeeded(s.Run(t.Context(), "cancel", "--yes"))
	c.ClearRequests()

	if up := s.tryUp(); up.Err != nil {
		s.failed(up, "--refresh")
		assert.Empty(t, c.addressRecords(zone))
		s.up("--refresh")
	}

	for _, address := range []string{released.IPv4.IP, released.IPv6.IP} {
		publishes := func(r simulator.Request) bool {
			return strings.HasPrefix(r.Path, "/zones/") && strings.Contains(r.Body, strconv.Quote(address))
		}
		assert.False(t, slices.ContainsFunc(c.Writes(), publishes), "a record pointed at %s", address)
	}
	public := c.loadBalancer(apiName).PublicNet
	assert.Equal(t, map[string]string{"api A": public.IPv4.IP, "api AAAA": public.IPv6.IP}, c.addressRecords(zone))
	c.assertServesAPI("10.0.1.254")
}

// complaintsOf returns a run's errors and warnings, without the steps that it lists.
func complaintsOf(result sandbox.Result) string {
	return strings.Join(slices.Concat(result.Messages("error"), result.Messages("warning")), "\n")
}
