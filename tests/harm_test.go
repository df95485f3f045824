package tests_test

import (
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about what no run may delete or take apart: what is protected, retained, another
// owner's, or was never taken over.

const (
	apiComponentURN  = "urn:pulumi:" + sandbox.StackName + "::" + sandbox.ProjectName + "::" + sandbox.ComponentType + "::api"
	oneLoadBalancer  = "/load_balancers/*"
	anyNewService    = "/load_balancers/*/actions/add_service"
	adoptedElsewhere = "has been adopted by another ClusterLoadBalancer"
	forgetAdvice     = "pulumi state delete --target-dependents"
)

// waysToLeave are the runs that take the component out of its stack.
var waysToLeave = map[string]func(*stack) sandbox.Result{
	"destroy": func(s *stack) sandbox.Result { return s.tryDestroy() },
	"no longer declared": func(s *stack) sandbox.Result {
		s.declareAll(nil)
		return s.tryUp()
	},
}

// forget takes a resource and what depends on it out of the state.
func (s *stack) forget(urn string, flags ...string) {
	s.t.Helper()
	s.succeeded(s.Run(s.t.Context(), append([]string{"state", "delete", "--yes", "--target-dependents", urn}, flags...)...))
}

// leavesWithoutAWrite asserts that the component lets go of its load balancer, either at once or
// after a refusal whose advice works.
func (s *stack) leavesWithoutAWrite(leave func(*stack) sandbox.Result) {
	s.t.Helper()
	assert.Empty(s.t, s.cluster.writesDuring(func() {
		if result := leave(s); result.Err != nil {
			s.failed(result, forgetAdvice)
			s.forget(apiComponentURN)
			s.succeeded(leave(s))
		}
	}))
}

// upRefusedAt runs an `up` in which Hetzner refuses for good each request that the fault selects.
func (s *stack) upRefusedAt(fault simulator.Fault) sandbox.Result {
	s.t.Helper()
	fault.Code, fault.Times = "invalid_input", -1
	s.cluster.Inject(fault)
	up := s.tryUp()
	s.failed(up, "fault injected")
	s.cluster.ClearFaults()
	return up
}

// holdUntil returns a hook that holds a request back until the run's other steps have got far enough.
func (c *cluster) holdUntil(reached func() bool) func() {
	return func() {
		assert.Eventually(c.t, reached, time.Minute, 20*time.Millisecond, "the other steps never got that far")
	}
}

func TestALoadBalancerThatWasNeverTakenOverStays(t *testing.T) {
	t.Parallel()
	for failure, failToAdopt := range map[string]func(*stack){
		"read-only token": func(s *stack) {
			s.Setenv("HCLOUD_TOKEN", simulator.ReadOnlyToken)
			s.failed(s.tryUp(), "read-only")
			s.Setenv("HCLOUD_TOKEN", s.cluster.token)
		},
		"refused write": func(s *stack) { s.upRefusedAt(simulator.Fault{Method: http.MethodPut, Path: oneLoadBalancer}) },
	} {
		for way, leave := range waysToLeave {
			t.Run(failure+", "+way, func(t *testing.T) {
				t.Parallel()
				c := newCluster(t, withNodes(1, 2))
				c.addForeignIngress()
				before := c.snapshot()
				s := c.stack()
				s.declare(inputs{"role": "ingress", "adopt": ingressName})
				failToAdopt(s)

				s.leavesWithoutAWrite(leave)

				assert.JSONEq(t, before, c.snapshot())
			})
		}
	}
}

func TestAnUnfinishedStackLeavesWhatAnotherHasAdopted(t *testing.T) {
	t.Parallel()
	for way, leave := range waysToLeave {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			unfinished, successor := c.stack(), c.stack()
			unfinished.declare(nil)
			unfinished.upRefusedAt(simulator.Fault{Path: anyNewService})
			successor.declare(c.takingOver(apiName))
			successor.up()

			unfinished.leavesWithoutAWrite(leave)

			c.assertServesAPI("10.0.1.254")
		})
	}
}

func TestAProtectedLoadBalancerThatIsUnfinishedLosesNothingInADestroy(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fault          simulator.Fault
		ports, records int
	}{
		"at reverse DNS":    {simulator.Fault{Path: anyPointer}, 2, 0},
		"at the last write": {simulator.Fault{Method: http.MethodPost, Path: anyRecord, Skip: 1}, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			zone := c.AddZone("example.com")
			empty := c.snapshot()
			s := c.stack()
			declared := inputs{"deleteProtection": true, "services": secured["services"]}
			maps.Copy(declared, named)
			s.declare(declared)
			restIsMade := func() bool {
				return len(c.addressRecords(zone)) == tc.records && len(c.loadBalancer(apiName).ports()) == tc.ports
			}
			tc.fault.Before = c.holdUntil(restIsMade)
			s.upRefusedAt(tc.fault)
			require.True(t, restIsMade(), "the destroy must have something to remove")

			assert.Empty(t, c.writesDuring(func() { s.failed(s.tryDestroy(), "set deleteProtection to false") }))

			declared["deleteProtection"] = false
			s.declare(declared)
			s.up()
			s.destroy()
			assert.JSONEq(t, empty, c.snapshot())
		})
	}
}

func TestAProtectedLoadBalancerThatWasNeverRecordedKeepsItsCertificate(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddZone("example.com")
	s := c.stack()
	s.declare(merged(secured, inputs{"deleteProtection": true}))
	s.upKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/change_protection"})

	assert.Empty(t, c.writesDuring(func() { assert.Contains(t, s.destroy().Output, "stays with its certificates") }))
}

func TestALoadBalancerThatTheStateHasLostIsTakenBack(t *testing.T) {
	t.Parallel()
	for name, declared := range map[string]inputs{
		// With no network, service or target, this one looks like a creation that never finished.
		"waiting for a controller": handedOver(inputs{"name": "kept", "subnetId": nil}),
		"in use":                   {"name": "kept", "deleteProtection": true, "hostname": "api.example.com", "dnsZone": "example.com"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			c.AddZone("example.com")
			s := c.stack()
			s.declare(declared)
			s.up()
			before := c.loadBalancer("kept")
			s.forget(apiURN, "--force")

			effects := c.effectsOf(func() { s.up("--skip-preview=false") })

			assertNothingTakenOff(t, effects)
			assert.Equal(t, before, c.loadBalancer("kept"))
			assert.Equal(t, idText(before.ID), s.output("loadBalancerId"))
			s.settled()
		})
	}
}

// assertNothingTakenOff asserts that none of a run's effects interrupts traffic.
func assertNothingTakenOff(t *testing.T, effects []string) {
	t.Helper()
	for _, removal := range []string{"DELETE load_balancers", "DELETE zones", "delete_service", "remove_target", "detach_from_network"} {
		assert.NotContains(t, effects, removal)
	}
}

func TestAFormerOwnerWritesNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		formerAdopted bool
		newName       string
	}{
		"under the same name":           {newName: apiName},
		"under a new name":              {newName: "successor"},
		"one that had adopted it first": {formerAdopted: true, newName: apiName},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			former, successor := c.stack(), c.stack()
			former.declare(nil)
			if tc.formerAdopted {
				c.AddLoadBalancer(simulator.LoadBalancer{Name: apiName, Network: c.network})
				former.declare(inputs{"adopt": apiName})
			}
			former.up()
			successor.declare(c.takingOver(apiName))
			successor.up()
			successor.declare(inputs{"name": tc.newName, "privateIp": "10.0.1.100"})
			successor.up()

			assert.Empty(t, c.writesDuring(func() {
				former.failed(former.tryUp(), adoptedElsewhere, forgetAdvice)
				former.failed(former.tryUp("--refresh"), adoptedElsewhere, forgetAdvice)

				former.forget(apiComponentURN)
				former.declareAll(nil)
				former.up()
			}))

			assert.Equal(t, "10.0.1.100", c.loadBalancer(tc.newName).privateIP())
		})
	}
}

// The declarations before and after a port and a selector are dropped.
var (
	withExtras    = inputs{"services": listeningOn(8080), "labelSelectors": []string{defaultSelector, "pool=a"}}
	withoutExtras = inputs{"labelSelectors": []string{defaultSelector}}
)

func TestARetainedComponentKeepsThePortAndTargetThatItDrops(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declareAll(resources{"api": withOptions(c.component(withExtras), inputs{"retainOnDelete": true})})
	s.up()

	s.declareAll(resources{"api": withOptions(c.component(withoutExtras), inputs{"retainOnDelete": true})})

	assert.Empty(t, c.writesDuring(func() { s.up() }))
	s.upChangesNothing()
}
