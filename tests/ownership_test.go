package tests_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// ownerOf returns what adoptFrom must be to take a load balancer from its component.
func (c *cluster) ownerOf(name string) string { return c.loadBalancer(name).Labels["hcloudx/owner"] }

// takingOver adopts a load balancer from the component that has it.
func (c *cluster) takingOver(name string, more ...inputs) inputs {
	return merged(inputs{"adopt": name, "adoptFrom": c.ownerOf(name)}, merged(more...))
}

func (s *stack) urns() (urns []string) {
	s.t.Helper()
	state, err := s.State()
	require.NoError(s.t, err)
	for _, r := range state.Resources {
		urns = append(urns, string(r.URN))
	}
	return urns
}

func TestACopyOfAProgramCannotTakeItsLoadBalancer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.addServing("old", nil, defaultSelector, forwarding(6443, 6443))
	production, staging, third := c.stack(), c.stack(), c.stack()
	production.declare(inputs{"adopt": "old", "deleteProtection": true})
	production.up()
	owner := c.ownerOf("old")

	staging.declare(inputs{"adopt": "old", "deleteProtection": false})
	staging.refused("belongs to another ClusterLoadBalancer, whose stack would lose it", `set adoptFrom to "`+owner+`"`)
	assert.Empty(t, c.writesDuring(func() { staging.destroy() }))
	production.upChangesNothing()

	consenting := inputs{"adopt": "old", "adoptFrom": " " + strings.ToUpper(owner)}
	staging.declare(consenting)
	assert.Equal(t, []string{"PUT load_balancers"}, c.effectsOf(func() { staging.up() }))
	staging.upChangesNothing()

	third.declare(consenting)
	third.refused("adoptFrom: ", "is not who holds it now", `set adoptFrom to "`+c.ownerOf("old")+`"`)
	staging.declare(inputs{"adopt": "old"})
	staging.upChangesNothing()
}

func TestTheStacksOwnLoadBalancerIsAdoptedOnlyWithConsent(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withProbesEvery(100*time.Millisecond))
	c.listenOn(6443)
	s := c.stack()
	handWritten := func(options inputs) sandbox.Program {
		return sandbox.Program{
			Variables: inputs{"id": lookedUpID("hcloud:getLoadBalancer", "mine")},
			Outputs:   inputs{"address": "${mine.ipv4}"},
			Resources: resources{
				"mine":   {Type: loadBalancerType, Options: options, Properties: inputs{"loadBalancerType": "lb11", "location": "fsn1"}},
				"port":   {Type: serviceType, Options: options, Properties: inputs{"loadBalancerId": "${mine.id}", "protocol": "tcp", "listenPort": 6443, "destinationPort": 6443}},
				"target": {Type: targetType, Options: options, Properties: inputs{"loadBalancerId": "${id}", "type": "label_selector", "labelSelector": defaultSelector}},
			},
		}
	}
	s.program(handWritten(nil))
	s.up()
	name := c.LoadBalancers()[0].Name

	report := c.visitDuring(func() {
		s.declare(inputs{"adopt": name, "subnetId": nil})
		s.refused(`is held by resources of this stack`, `hcloud.LoadBalancer "mine", hcloud.LoadBalancerService "port", hcloud.LoadBalancerTarget "target"`,
			"retainOnDelete", `set adoptFrom to "mine"`)

		s.program(handWritten(inputs{"retainOnDelete": true}))
		s.up()
		s.declare(inputs{"adopt": name, "adoptFrom": "mine", "subnetId": nil})
		assert.Contains(t, warningsOf(s.preview()), "[retain]")
		s.up()
	}, "https://"+c.LoadBalancers()[0].PublicNet.IPv4.IP+":6443")[0]

	assert.Empty(t, report.Failures)
	assert.NotEmpty(t, c.ownerOf(name))
	s.upChangesNothing()
}

func TestADestroyWithAStaleTokenRemovesNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	zone := c.AddZone("example.com")
	s, heir := c.stack(), c.stack()
	s.declareAll(resources{"api": c.component(nil), "web": c.pool(nil)})
	s.up()
	heir.declare(inputs{"adopt": apiName, "adoptFrom": c.ownerOf(apiName)})
	heir.up()
	before := s.urns()

	s.Setenv("HCLOUD_TOKEN", strings.Repeat("x", 64))
	for _, flags := range [][]string{nil, {"--continue-on-error"}} {
		s.failed(s.tryDestroy(flags...), "rejects the token")
		assert.ElementsMatch(t, before, s.urns())
	}

	s.Setenv("HCLOUD_TOKEN", c.token)
	s.failed(s.tryDestroy(), "has been adopted by another ClusterLoadBalancer")
	s.forget("urn:pulumi:dev::sandbox::" + sandbox.ComponentType + "::api")
	s.destroy()
	c.assertServesAPI("10.0.1.254")
	assert.Empty(t, c.records(zone))
}

func TestAStackWhoseStoredTokenIsRevokedHasAWayOut(t *testing.T) {
	t.Parallel()
	for name, wayOut := range map[string]func(*stack){
		"destroy with the program": func(s *stack) { s.destroy("--run-program") },
		"up before the removal": func(s *stack) {
			s.up()
			s.declareAll(resources{"hetzner": s.cluster.explicitProvider()})
			s.up()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withSimulator(simulator.Options{Tokens: []string{simulator.Token, secondToken}}))
			s := c.stack()
			connections["providers"](c, s)
			s.up()
			c.RevokeToken(c.token)
			c.token = secondToken
			s.declareAll(resources{"hetzner": c.explicitProvider()})

			assert.Empty(t, c.writesDuring(func() {
				s.failed(s.tryDestroy(), "rejects the token", "pulumi destroy --run-program")
				s.failed(s.tryUp(), "A deletion uses the token of the last `pulumi up`")
			}))

			connections["providers"](c, s)
			wayOut(s)
			assert.Empty(t, c.LoadBalancers())
		})
	}
}

func TestUpRefusesWhatAPreviewCannotSeeInTheState(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declareAll(resources{"mine": {Type: loadBalancerType, Properties: inputs{"name": "mine", "loadBalancerType": "lb11", "location": "fsn1"}}})
	s.up()
	// With no stack output and no provider in common, nothing tells a preview that the stack has a state.
	s.declare(inputs{"adopt": "mine"})

	assert.Empty(t, c.writesDuring(func() { s.failed(s.tryUp("--skip-preview=false"), `set adoptFrom to "mine"`) }))
}
