package recovery_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about runs that do only a part of their work, and about the runs after them.

func TestAReplacementWhoseDeletionFailsCanBeCalledOff(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]simulator.Fault{"refused": {Code: "locked"}, "failed action": {FailAction: true}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(nil)
			s.Up()
			original := c.LoadBalancer(APIName)
			fault.Method, fault.Path, fault.Times = http.MethodDelete, OneLoadBalancer, -1
			c.Inject(fault)
			s.AssertFailed(s.TryUp("--replace", APIURN))
			c.ClearFaults()

			if fault.FailAction {
				s.AssertFailed(s.TryUp(), "Pulumi takes it for deleted", "state delete")
				s.Forget(APIURN)
			}
			AssertNothingTakenOff(t, c.EffectsOf(func() { s.Up() }))

			assert.Equal(t, original.ID, c.LoadBalancer(APIName).ID)
			c.AssertServesAPI("10.0.1.254")
			s.AssertSettled()
		})
	}
}

func TestAServiceThatHetznerAcceptsAndFailsToMakeIsMadeByTheNextRun(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"defaultServices": false, "services": []Inputs{{
		"listenPort": 443, "protocol": "https", "certificateIds": IDTexts(c.AddCertificate("site")),
		"http": Inputs{"stickySessions": true}, "healthCheck": Inputs{"path": "/up"},
	}}})
	c.Inject(simulator.Fault{Path: AnyNewService, FailAction: true})
	s.AssertFailed(s.TryUp())

	s.Up()

	service := c.LoadBalancer(APIName).ServiceOn(443)
	assert.True(t, service.HTTP.StickySessions)
	assert.Equal(t, "/up", service.HealthCheck.HTTP.Path)
	s.AssertSettled("--refresh")
}
