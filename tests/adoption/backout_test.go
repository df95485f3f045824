package adoption_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAnAdoptionThatIsTakenOutOfTheProgramAgainLeavesTheLoadBalancerWhole(t *testing.T) {
	t.Parallel()
	const backOut = "pulumi state delete"
	relabelling := simulator.Fault{Method: http.MethodPut, Path: OneLoadBalancer, Skip: 1}
	newPort := simulator.Fault{Path: AnyNewService}
	failWait := func(in Inputs) func(*Stack, Inputs) {
		return func(s *Stack, adopting Inputs) {
			s.Declare(Merged(adopting, in, Inputs{"waitForHealthy": Inputs{"timeout": "1s"}}))
			s.AssertFailed(s.TryUp(), "waitForHealthy: ")
		}
	}
	for name, tc := range map[string]struct {
		adopt func(s *Stack, in Inputs)
		// refusal is empty where the stack lets go of the load balancer by itself.
		refusal string
	}{
		"it failed as it was imported": {func(s *Stack, _ Inputs) { s.UpRefusedAt(relabelling) }, ""},
		"it was killed then":           {func(s *Stack, _ Inputs) { s.UpKilledAfter(relabelling) }, ""},
		"it failed at a service":       {func(s *Stack, _ Inputs) { s.UpRefusedAt(newPort) }, "To keep it and back out of an adoption"},
		"it was killed at a service":   {func(s *Stack, _ Inputs) { s.UpKilledAfter(newPort) }, "To keep it and back out of an adoption"},
		"it failed its wait":           {failWait(nil), "to back out of adopting"},
		"it did so with no protection": {failWait(Inputs{"deleteProtection": false}), "since the run that adopted it failed"},
		"it succeeded":                 {func(s *Stack, _ Inputs) { s.Up() }, "to back out of adopting"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(0, 1), WithProbesEvery(QuickProbes))
			c.ListenOn(30080)
			lb, s := c.AddForeignIngress(), c.NewStack()
			adopting := Inputs{"role": "ingress", "adopt": lb.Name, "services": ListeningOn(9000)}
			s.Declare(adopting)

			report := c.VisitDuring(func() {
				AssertNothingTakenOff(t, c.EffectsOf(func() {
					tc.adopt(s, adopting)
					s.DeclareAll(nil)
					if tc.refusal != "" {
						s.AssertFailed(s.TryUp(), tc.refusal, backOut)
						s.Forget(APIComponentURN)
					}
					s.Up()
				}))
			}, "http://10.0.1.200")[0]

			assert.Empty(t, report.Failures)
			assert.Subset(t, c.LoadBalancer(lb.Name).Services, lb.Services)
			assert.NotContains(t, s.URNs(), APIURN)
		})
	}
}

func TestAnAdoptionWithNoProtectionThatFailedItsWaitCanBeFinishedAndDestroyed(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1))
	lb, s := c.AddForeignIngress(), c.NewStack()
	c.SetHealthOf("unhealthy", c.Workers...)
	adopting := Inputs{"role": "ingress", "adopt": lb.Name, "deleteProtection": false}
	s.Declare(Merged(adopting, Inputs{"waitForHealthy": Inputs{"timeout": "1s"}}))
	s.AssertFailed(s.TryUp(), "waitForHealthy: ")

	s.Declare(adopting)
	s.Up("--refresh")
	s.Destroy()

	assert.Empty(t, c.LoadBalancers())
}
