package recovery_test

import (
	"maps"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about runs that could hang, or fail with no way forward.

// The hcloud provider does not wait for a deletion's action, so it takes a failed one for a success.
func TestADeletionThatFailsIsReportedAndARetryFinishesIt(t *testing.T) {
	t.Parallel()
	failingDeletion := simulator.Fault{Method: http.MethodDelete, Path: OneLoadBalancer, FailAction: true, Times: -1}

	t.Run("destroy", func(t *testing.T) {
		t.Parallel()
		c := NewCluster(t)
		s := c.NewStack()
		s.Declare(nil)
		s.Up()
		old := c.LoadBalancer(APIName)

		c.Inject(failingDeletion)
		assert.Contains(t, ComplaintsOf(s.TryDestroy()), IDText(old.ID))
		c.ClearFaults()

		s.Destroy()
		assert.Empty(t, c.LoadBalancers())
	})

	t.Run("new location", func(t *testing.T) {
		t.Parallel()
		c := NewCluster(t)
		s := c.NewStack()
		s.Declare(nil)
		s.Up()
		old := c.LoadBalancer(APIName)
		s.Declare(Inputs{"location": "nbg1"})

		c.Inject(failingDeletion)
		assert.Contains(t, ComplaintsOf(s.TryUp()), IDText(old.ID))
		c.ClearFaults()

		s.Up()
		assert.Equal(t, "nbg1", c.LoadBalancer(APIName).Location.Name)
		c.AssertServesAPI("10.0.1.254")
		s.AssertSettled()
	})
}

func TestTheLoadBalancerOutlivesAReplacementOfTheRecord(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	zone := c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Named)
	s.Up()
	original, records := c.LoadBalancer(APIName), c.AddressRecords(zone)

	effects := c.EffectsOf(func() {
		if up := s.TryUp("--replace", "**::api-record"); up.Err != nil {
			if strings.Contains(ComplaintsOf(up), "Set adopt") {
				adopting := maps.Clone(Named)
				adopting["adopt"] = IDText(original.ID)
				s.Declare(adopting)
			}
			s.Up()
		}
	})

	AssertNothingTakenOff(t, effects)
	c.AssertServesAPI("10.0.1.254")
	assert.NotContains(t, effects, "DELETE zones")
	assert.Equal(t, records, c.AddressRecords(zone))
	s.AssertSettled()
	s.Destroy()
	assert.Empty(t, c.LoadBalancers(), "the component still owns it")
}

func TestAFailedNeighbourDoesNotCutAChangeOfProtocolInTwo(t *testing.T) {
	t.Parallel()
	for name, neighbour := range map[string]int{"on a lower port": 7070, "on a higher port": 9090} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			with := func(protocol string, destination int) Inputs {
				return Inputs{"services": []Inputs{
					{"listenPort": 8080, "protocol": protocol}, {"listenPort": neighbour, "destinationPort": destination},
				}}
			}
			s.Declare(with("tcp", 30080))
			s.Up()

			c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/update_service", Code: "forbidden"})
			s.Declare(with("http", 30081))
			s.AssertFailed(s.TryUp(), "forbidden")

			assert.Contains(t, c.LoadBalancer(APIName).Ports(), 8080)
			actions := slice.Map(slices.DeleteFunc(c.Writes(), IsForATrial), func(r simulator.Request) string { return path.Base(r.Path) })
			assert.NotContains(t, strings.Join(actions, " "), "delete_service update_service", "the neighbour ran between the two steps")
			s.Up()
			s.AssertSettled()
		})
	}
}

// After 3.259, the engine marks the children that go with the load balancer before anything can refuse.
func TestTheRunAfterAStoppedReplacementIsClean(t *testing.T) {
	t.Parallel()
	for name, declared := range map[string]Inputs{"protected as declared": {"deleteProtection": true}, "protected by hand": nil} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(declared)
			s.Up()
			c.Protect(APIName)
			before := c.LoadBalancer(APIName)

			effects := c.EffectsOf(func() {
				s.AssertFailed(s.TryUp("--replace", APIURN), "set deleteProtection to false")
				s.Up()
			})

			AssertNothingTakenOff(t, effects)
			assert.Equal(t, before, c.LoadBalancer(APIName))
			s.AssertSettled()
		})
	}
}
