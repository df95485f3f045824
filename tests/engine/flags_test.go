package engine_test

import (
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about the CLI's flags that change what a run does.

func TestAFailureUnderContinueOnErrorKeepsTheOldTargets(t *testing.T) {
	t.Parallel()
	const addService = "/load_balancers/*/actions/add_service"
	for name, tc := range map[string]struct {
		next  Inputs
		fault simulator.Fault
	}{
		"refused service":      {Inputs{"services": ListeningOn(8080)}, simulator.Fault{Path: addService, Code: "invalid_input"}},
		"service update":       {ForwardedElsewhere, simulator.Fault{Path: AnyServiceUpdate, Code: "invalid_input"}},
		"load balancer update": {Inputs{"type": "lb21"}, simulator.Fault{Path: "/load_balancers/*/actions/change_type", Code: "invalid_input"}},
		"certificate":          {Secured, simulator.Fault{Method: http.MethodPost, Path: "/certificates", FailAction: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			c.AddZone("example.com")
			s := c.NewStack()
			s.Declare(nil)
			s.Up()
			next := maps.Clone(tc.next)
			next["labelSelectors"] = []string{"cluster=prod"}
			s.Declare(next)
			c.Inject(tc.fault)

			s.AssertFailed(s.TryUp("--continue-on-error"), "stops before it deletes anything old")
			assert.Contains(t, c.LoadBalancer(APIName).Routes(), "private "+DefaultSelector)

			s.Up()
			assert.Equal(t, []string{"private cluster=prod"}, c.LoadBalancer(APIName).Routes())
			s.AssertSettled()
		})
	}
}

func TestRefreshAndDestroyRunAProgramThatDeclaresMoreThanExists(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	s.Declare(Inputs{"services": ListeningOn(8080)})

	s.Refresh("--run-program")
	s.Destroy("--run-program")

	assert.Empty(t, c.LoadBalancers())
}

func TestARunAimedAtAnotherResourceDoesNotResize(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"type": "lb21"})
	s.Up()
	c.Resize("lb11")

	s.DeclareAll(Resources{
		"api":   c.Component(Inputs{"type": "lb21", "services": ListeningOn(1, 2, 3, 4, 5)}),
		"spare": SpareNetwork,
	})

	assert.Len(t, c.WritesDuring(func() { s.Up("--target", "**::spare") }), 1)
	assert.Equal(t, "lb11", c.LoadBalancer(APIName).LoadBalancerType.Name)
}
