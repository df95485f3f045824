package tests_test

import (
	"context"
	"maps"
	"net/http"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about runs that could hang, or fail with no way forward.

// upWithoutHanging runs an `up` that must not wait for a subnet to empty, which the hcloud provider
// would do for 45 minutes.
func (s *stack) upWithoutHanging() {
	s.t.Helper()
	ctx, giveUp := context.WithTimeout(s.t.Context(), 5*time.Minute)
	defer giveUp()
	s.cluster.Inject(simulator.Fault{Path: "/networks/*/actions/delete_subnet", Skip: 3, Before: giveUp})
	up := s.Stack.Up(ctx)
	require.NoError(s.t, ctx.Err(), "the run hangs:\n%s", up.Output)
	s.succeeded(up)
}

func ownSubnet(networkID any, cidr string) sandbox.Resource {
	return sandbox.Resource{
		Type:       "hcloud:index/networkSubnet:NetworkSubnet",
		Properties: inputs{"networkId": networkID, "type": "cloud", "networkZone": "eu-central", "ipRange": cidr},
	}
}

func TestTheSubnetCanBeDeletedBeforeItIsReplaced(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct{ cidr, address string }{
		"the address still fits":     {"10.0.2.0/23", "10.0.2.254"},
		"the address no longer fits": {"10.0.2.0/25", "10.0.2.126"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			declare := func(cidr string) {
				s.declareAll(resources{
					"subnet": withOptions(ownSubnet(c.network, cidr), inputs{"deleteBeforeReplace": true}),
					"api":    c.component(inputs{"subnetId": "${subnet.id}"}),
				})
			}
			declare("10.0.2.0/24")
			s.up()
			original := c.loadBalancer(apiName)

			declare(tc.cidr)
			assert.Empty(t, c.writesDuring(func() { s.preview() }))
			s.upWithoutHanging()

			c.assertServesAPI(tc.address)
			assert.Equal(t, original.ID, c.loadBalancer(apiName).ID)
			s.settled()
		})
	}
}

// A network with a name of its own is always deleted before it is replaced, and its subnets with it.
func TestANamedNetworkCanChangeItsRange(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	s := c.stack()
	declare := func(ipRange string) {
		s.program(sandbox.Program{
			Variables: inputs{"networkId": lookedUpID("hcloud:getNetwork", "network")},
			Resources: resources{
				"network": {Type: "hcloud:index/network:Network", Properties: inputs{"name": "own", "ipRange": ipRange}},
				"subnet":  ownSubnet("${networkId}", "172.16.1.0/24"),
				"api":     c.component(inputs{"subnetId": "${subnet.id}"}),
			},
		})
	}
	declare("172.16.0.0/16")
	s.up()
	original := c.loadBalancer(apiName)

	declare("172.16.0.0/12")
	s.upWithoutHanging()

	c.assertServesAPI("172.16.1.254")
	lb := c.loadBalancer(apiName)
	assert.Equal(t, original.ID, lb.ID)
	require.Len(t, lb.PrivateNet, 1)
	assert.NotEqual(t, original.PrivateNet[0].Network, lb.PrivateNet[0].Network)
	s.settled()
}

// The hcloud provider does not wait for a deletion's action, so it takes a failed one for a success.
func TestADeletionThatFailsIsReportedAndARetryFinishesIt(t *testing.T) {
	t.Parallel()
	failingDeletion := simulator.Fault{Method: http.MethodDelete, Path: oneLoadBalancer, FailAction: true, Times: -1}

	t.Run("destroy", func(t *testing.T) {
		t.Parallel()
		c := newCluster(t)
		s := c.stack()
		s.declare(nil)
		s.up()
		old := c.loadBalancer(apiName)

		c.Inject(failingDeletion)
		assert.Contains(t, complaintsOf(s.tryDestroy()), idText(old.ID))
		c.ClearFaults()

		s.destroy()
		assert.Empty(t, c.LoadBalancers())
	})

	t.Run("new location", func(t *testing.T) {
		t.Parallel()
		c := newCluster(t)
		s := c.stack()
		s.declare(nil)
		s.up()
		old := c.loadBalancer(apiName)
		s.declare(inputs{"location": "nbg1"})

		c.Inject(failingDeletion)
		assert.Contains(t, complaintsOf(s.tryUp()), idText(old.ID))
		c.ClearFaults()

		s.up()
		assert.Equal(t, "nbg1", c.loadBalancer(apiName).Location.Name)
		c.assertServesAPI("10.0.1.254")
		s.settled()
	})
}

func TestAnAliasMendsARenameThatWasRefused(t *testing.T) {
	t.Parallel()
	for name, renameInState := range map[string]bool{"in the program": false, "in the state too": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(nil)
			s.up()
			if renameInState {
				s.succeeded(s.Run(t.Context(), "state", "rename", "--yes", apiComponentURN, "kube"))
			}

			assert.Empty(t, c.writesDuring(func() {
				s.declareAll(resources{"kube": c.component(nil)})
				if up := s.tryUp(); up.Err != nil {
					s.failed(up, "alias")
					s.declareAll(resources{"kube": withOptions(c.component(nil), inputs{"aliases": []inputs{{"name": "api"}}})})
					s.up()
				}
			}))

			s.settled()
			s.destroy()
			assert.Empty(t, c.LoadBalancers(), "the renamed component owns it")
		})
	}
}

func TestTheLoadBalancerOutlivesAReplacementOfTheRecord(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	zone := c.AddZone("example.com")
	s := c.stack()
	s.declare(named)
	s.up()
	original, records := c.loadBalancer(apiName), c.addressRecords(zone)

	effects := c.effectsOf(func() {
		if up := s.tryUp("--replace", "**::api-record"); up.Err != nil {
			if strings.Contains(complaintsOf(up), "Set adopt") {
				adopting := maps.Clone(named)
				adopting["adopt"] = idText(original.ID)
				s.declare(adopting)
			}
			s.up()
		}
	})

	assertNothingTakenOff(t, effects)
	c.assertServesAPI("10.0.1.254")
	assert.NotContains(t, effects, "DELETE zones")
	assert.Equal(t, records, c.addressRecords(zone))
	s.settled()
	s.destroy()
	assert.Empty(t, c.LoadBalancers(), "the component still owns it")
}

func TestAFailedNeighbourDoesNotCutAChangeOfProtocolInTwo(t *testing.T) {
	t.Parallel()
	for name, neighbour := range map[string]int{"on a lower port": 7070, "on a higher port": 9090} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			with := func(protocol string, destination int) inputs {
				return inputs{"services": []inputs{
					{"listenPort": 8080, "protocol": protocol}, {"listenPort": neighbour, "destinationPort": destination},
				}}
			}
			s.declare(with("tcp", 30080))
			s.up()

			c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/update_service", Code: "forbidden"})
			s.declare(with("http", 30081))
			s.failed(s.tryUp(), "forbidden")

			assert.Contains(t, c.loadBalancer(apiName).ports(), 8080)
			actions := slice.Map(c.Writes(), func(r simulator.Request) string { return path.Base(r.Path) })
			assert.NotContains(t, strings.Join(actions, " "), "delete_service update_service", "the neighbour ran between the two steps")
			s.up()
			s.settled()
		})
	}
}

// After 3.259, the engine marks the children that go with the load balancer before anything can refuse.
func TestTheRunAfterAStoppedReplacementIsClean(t *testing.T) {
	t.Parallel()
	for name, declared := range map[string]inputs{"protected as declared": {"deleteProtection": true}, "protected by hand": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(declared)
			s.up()
			c.protect(apiName)
			before := c.loadBalancer(apiName)

			effects := c.effectsOf(func() {
				s.failed(s.tryUp("--replace", apiURN), "set deleteProtection to false")
				s.up()
			})

			assertNothingTakenOff(t, effects)
			assert.Equal(t, before, c.loadBalancer(apiName))
			s.settled()
		})
	}
}
