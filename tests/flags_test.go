package tests_test

import (
	"maps"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about the CLI's flags that change what a run does.

var spareNetwork = sandbox.Resource{Type: "hcloud:index/network:Network", Properties: inputs{"name": "spare", "ipRange": "192.168.0.0/16"}}

func TestAFailureUnderContinueOnErrorKeepsTheOldTargets(t *testing.T) {
	t.Parallel()
	const addService = "/load_balancers/*/actions/add_service"
	for name, tc := range map[string]struct {
		next  inputs
		fault simulator.Fault
	}{
		"refused service":      {inputs{"services": listeningOn(8080)}, simulator.Fault{Path: addService, Code: "invalid_input"}},
		"failed service":       {inputs{"services": listeningOn(8080)}, simulator.Fault{Path: addService, FailAction: true}},
		"service update":       {forwardedElsewhere, simulator.Fault{Path: anyServiceUpdate, Code: "invalid_input"}},
		"load balancer update": {inputs{"type": "lb21"}, simulator.Fault{Path: "/load_balancers/*/actions/change_type", Code: "invalid_input"}},
		"certificate":          {secured, simulator.Fault{Method: http.MethodPost, Path: "/certificates", FailAction: true}},
		"reverse DNS":          {named, simulator.Fault{Path: anyPointer, Code: "invalid_input"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			c.AddZone("example.com")
			s := c.stack()
			s.declare(nil)
			s.up()
			next := maps.Clone(tc.next)
			next["labelSelectors"] = []string{"cluster=prod"}
			s.declare(next)
			c.Inject(tc.fault)

			s.failed(s.tryUp("--continue-on-error"), "stops before it deletes anything old")
			assert.Contains(t, c.loadBalancer(apiName).routes(), "private "+defaultSelector)

			s.up()
			assert.Equal(t, []string{"private cluster=prod"}, c.loadBalancer(apiName).routes())
			s.settled()
		})
	}
}

func TestRefreshAndDestroyRunAProgramThatDeclaresMoreThanExists(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	s.declare(inputs{"services": listeningOn(8080)})

	s.refresh("--run-program")
	s.destroy("--run-program")

	assert.Empty(t, c.LoadBalancers())
}

func TestARunAimedAtAnotherResourceDoesNotResize(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"type": "lb21"})
	s.up()
	c.resize("lb11")

	s.declareAll(resources{
		"api":   c.component(inputs{"type": "lb21", "services": listeningOn(1, 2, 3, 4, 5)}),
		"spare": spareNetwork,
	})

	assert.Len(t, c.writesDuring(func() { s.up("--target", "**::spare") }), 1)
	assert.Equal(t, "lb11", c.loadBalancer(apiName).LoadBalancerType.Name)
}
