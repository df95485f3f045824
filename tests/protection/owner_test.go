package protection_test

import (
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about what no run may delete or take apart: what is protected, retained, another
// owner's, or was never taken over.

const (
	adoptedElsewhere = "has been adopted by another ClusterLoadBalancer"
	forgetAdvice     = "pulumi state delete --force --target-dependents"
)

// waysToLeave are the runs that take the component out of its stack.
var waysToLeave = map[string]func(*Stack) sandbox.Result{
	"destroy": func(s *Stack) sandbox.Result { return s.TryDestroy() },
	"no longer declared": func(s *Stack) sandbox.Result {
		s.DeclareAll(nil)
		return s.TryUp()
	},
}

// leavesWithoutAWrite asserts that the component lets go of its load balancer, either at once or
// after a refusal whose advice works.
func leavesWithoutAWrite(s *Stack, leave func(*Stack) sandbox.Result) {
	s.T.Helper()
	assert.Empty(s.T, s.Cluster.WritesDuring(func() {
		if result := leave(s); result.Err != nil {
			s.AssertFailed(result, forgetAdvice)
			s.Forget(APIComponentURN)
			s.Succeeded(leave(s))
		}
	}))
}

func TestALoadBalancerThatWasNeverTakenOverStays(t *testing.T) {
	t.Parallel()
	for failure, failToAdopt := range map[string]func(*Stack){
		"read-only token": func(s *Stack) {
			s.Setenv("HCLOUD_TOKEN", simulator.ReadOnlyToken)
			s.AssertFailed(s.TryUp(), "read-only")
			s.Setenv("HCLOUD_TOKEN", s.Cluster.Token)
		},
		"refused write": func(s *Stack) { s.UpRefusedAt(simulator.Fault{Method: http.MethodPut, Path: OneLoadBalancer}) },
	} {
		for way, leave := range waysToLeave {
			t.Run(failure+", "+way, func(t *testing.T) {
				t.Parallel()
				c := NewCluster(t, WithNodes(1, 2))
				c.AddForeignIngress()
				before := c.Dump()
				s := c.NewStack()
				s.Declare(Inputs{"role": "ingress", "adopt": IngressName})
				failToAdopt(s)

				leavesWithoutAWrite(s, leave)

				assert.JSONEq(t, before, c.Dump())
			})
		}
	}
}

func TestAnUnfinishedStackLeavesWhatAnotherHasAdopted(t *testing.T) {
	t.Parallel()
	for way, leave := range waysToLeave {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			unfinished, successor := c.NewStack(), c.NewStack()
			unfinished.Declare(nil)
			unfinished.UpRefusedAt(simulator.Fault{Path: AnyNewService})
			successor.Declare(c.TakingOver(APIName))
			successor.Up()

			leavesWithoutAWrite(unfinished, leave)

			c.AssertServesAPI("10.0.1.254")
		})
	}
}

func TestAProtectedLoadBalancerThatIsUnfinishedLosesNothingInADestroy(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		fault          simulator.Fault
		ports, records int
	}{
		"at reverse DNS":    {simulator.Fault{Path: AnyPointer}, 2, 0},
		"at the last write": {simulator.Fault{Method: http.MethodPost, Path: AnyRecord, Skip: 1}, 2, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			zone := c.AddZone("example.com")
			empty := c.Dump()
			s := c.NewStack()
			declared := Inputs{"deleteProtection": true, "services": Secured["services"]}
			maps.Copy(declared, Named)
			s.Declare(declared)
			restIsMade := func() bool {
				return len(c.AddressRecords(zone)) == tc.records && len(c.LoadBalancer(APIName).Ports()) == tc.ports
			}
			tc.fault.Before = c.HoldUntil(restIsMade)
			s.UpRefusedAt(tc.fault)
			require.True(t, restIsMade(), "the destroy must have something to remove")

			assert.Empty(t, c.WritesDuring(func() { s.AssertFailed(s.TryDestroy(), "set deleteProtection to false") }))

			declared["deleteProtection"] = false
			s.Declare(declared)
			s.Up()
			s.Destroy()
			assert.JSONEq(t, empty, c.Dump())
		})
	}
}

func TestAProtectedLoadBalancerThatWasNeverRecordedKeepsItsCertificate(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(Merged(Secured, Inputs{"deleteProtection": true}))
	s.UpKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/change_protection"})

	assert.Empty(t, c.WritesDuring(func() { assert.Contains(t, s.Destroy().Output, "stays with its certificates") }))
}

func TestALoadBalancerThatTheStateHasLostIsTakenBack(t *testing.T) {
	t.Parallel()
	for name, declared := range map[string]Inputs{
		// With no network, service or target, this one looks like a creation that never finished.
		"waiting for a controller": HandedOver(Inputs{"name": "kept", "subnetId": nil}),
		"in use":                   {"name": "kept", "deleteProtection": true, "hostname": "api.example.com", "dnsZone": "example.com"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			c.AddZone("example.com")
			s := c.NewStack()
			s.Declare(declared)
			s.Up()
			before := c.LoadBalancer("kept")
			s.Forget(APIURN)

			effects := c.EffectsOf(func() { s.Up("--skip-preview=false") })

			AssertNothingTakenOff(t, effects)
			assert.Equal(t, before, c.LoadBalancer("kept"))
			assert.Equal(t, IDText(before.ID), s.Output("loadBalancerId"))
			s.AssertSettled()
		})
	}
}

func TestAFormerOwnerWritesNothingAndSaysWhy(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		formerAdopted bool
		newName       string
	}{
		"under the same name":           {newName: APIName},
		"under a new name":              {newName: "successor"},
		"one that had adopted it first": {formerAdopted: true, newName: APIName},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			former, successor := c.NewStack(), c.NewStack()
			former.Declare(nil)
			if tc.formerAdopted {
				c.AddLoadBalancer(simulator.LoadBalancer{Name: APIName, Network: c.Network})
				former.Declare(Inputs{"adopt": APIName})
			}
			former.Up()
			successor.Declare(c.TakingOver(APIName))
			successor.Up()
			successor.Declare(Inputs{"name": tc.newName, "privateIp": "10.0.1.100"})
			successor.Up()

			assert.Empty(t, c.WritesDuring(func() {
				former.AssertFailed(former.TryUp(), adoptedElsewhere, forgetAdvice)
				former.AssertFailed(former.TryUp("--refresh"), adoptedElsewhere, forgetAdvice)

				former.Forget(APIComponentURN)
				former.DeclareAll(nil)
				former.Up()
			}))

			assert.Equal(t, "10.0.1.100", c.LoadBalancer(tc.newName).PrivateIP())
		})
	}
}

// The declarations before and after a port and a selector are dropped.
var (
	withExtras    = Inputs{"services": ListeningOn(8080), "labelSelectors": []string{DefaultSelector, "pool=a"}}
	withoutExtras = Inputs{"labelSelectors": []string{DefaultSelector}}
)

func TestARetainedComponentKeepsThePortAndTargetThatItDrops(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.DeclareAll(Resources{"api": WithOptions(c.Component(withExtras), Inputs{"retainOnDelete": true})})
	s.Up()

	s.DeclareAll(Resources{"api": WithOptions(c.Component(withoutExtras), Inputs{"retainOnDelete": true})})

	assert.Empty(t, c.WritesDuring(func() { s.Up() }))
	s.UpChangesNothing()
}

func TestAnUnfinishedStackHasNothingThatItsDestroyTakesFromAnAdopter(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	first, second := c.NewStack(), c.NewStack()
	declared := maps.Clone(Named)
	maps.Copy(declared, Secured)
	first.Declare(declared)
	first.UpRefusedAt(simulator.Fault{Path: AnyPointer, Before: c.HoldUntil(func() bool { return len(c.LoadBalancer(APIName).Ports()) > 0 })})
	second.Declare(c.TakingOver(APIName))
	second.Up()

	leavesWithoutAWrite(first, func(s *Stack) sandbox.Result { return s.TryDestroy() })
}

func TestWhatAnotherStackHasOnlyBegunIsNotAdopted(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	first, second := c.NewStack(), c.NewStack()
	first.Declare(nil)
	first.UpLosingReplies("/load_balancers")
	second.Declare(Inputs{"adopt": APIName})

	second.AssertRefused("was begun by another ClusterLoadBalancer", "take the hcloudx/owner label off")

	c.Relabel(APIName, func(labels map[string]string) { delete(labels, "hcloudx/owner") })
	second.Up()
	first.Destroy()
	c.AssertServesAPI("10.0.1.254")
}
