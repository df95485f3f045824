package tests_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var secondToken = strings.Repeat("second00", 8)

// connections are the ways to send a component to c's project, whatever the environment says.
var connections = map[string]func(c *cluster, s *stack){
	"provider": func(c *cluster, s *stack) {
		s.declareAll(resources{
			"hetzner": c.explicitProvider(),
			"api":     withOptions(c.component(nil), inputs{"provider": "${hetzner}"}),
		})
	},
	"providers": func(c *cluster, s *stack) {
		s.declareAll(resources{
			"hetzner": c.explicitProvider(),
			"api":     withOptions(c.component(nil), inputs{"providers": []string{"${hetzner}"}}),
		})
	},
	"a parent's providers": func(c *cluster, s *stack) {
		s.declareAll(resources{
			"hetzner": c.explicitProvider(),
			"parent":  withOptions(c.component(inputs{"name": "parent", "subnetId": nil}), inputs{"providers": []string{"${hetzner}"}}),
			"api":     withOptions(c.component(nil), inputs{"parent": "${parent}"}),
		})
	},
	"a parent's provider": func(c *cluster, s *stack) {
		parent := sandbox.Resource{Type: "hcloud:PlacementGroup", Properties: inputs{"type": "spread"}}
		s.declareAll(resources{
			"hetzner": c.explicitProvider(),
			"parent":  withOptions(parent, inputs{"provider": "${hetzner}"}),
			"api":     withOptions(c.component(nil), inputs{"parent": "${parent}"}),
		})
	},
	"stack configuration": func(c *cluster, s *stack) {
		s.config("hcloud:token", c.token, "--secret")
		s.config("hcloud:endpoint", c.Endpoint())
		s.declare(nil)
	},
}

func (c *cluster) explicitProvider() sandbox.Resource {
	return sandbox.Resource{
		Type:       "pulumi:providers:hcloud",
		Properties: inputs{"token": sandbox.Secret(c.token), "endpoint": c.Endpoint()},
	}
}

func withOptions(r sandbox.Resource, options inputs) sandbox.Resource {
	r.Options = options
	return r
}

func TestNoRequestReachesTheEnvironmentsProject(t *testing.T) {
	t.Parallel()
	for name, connect := range connections {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			other := newCluster(t)
			ours := newCluster(t, withSimulator(simulator.Options{Tokens: []string{secondToken}}))
			s := other.stack()
			connect(ours, s)

			up := s.up("--skip-preview=false", "--diff")
			assert.Equal(t, "10.0.1.254", ours.loadBalancer(apiName).privateIP())
			s.assertHidden(ours.token, up)
			s.destroy("--refresh")

			assert.Empty(t, ours.LoadBalancers())
			assert.Empty(t, other.Requests())
			assert.Equal(t, map[string]bool{ours.token: true}, ours.tokensSeen())
		})
	}
}

func TestAnExplicitProviderOutranksStackConfiguration(t *testing.T) {
	t.Parallel()
	other := newCluster(t)
	ours := newCluster(t, withSimulator(simulator.Options{Tokens: []string{secondToken}}))
	s := other.stack()
	connections["stack configuration"](other, s)
	connections["providers"](ours, s)

	s.up()

	assert.Equal(t, "10.0.1.254", ours.loadBalancer(apiName).privateIP())
	assert.Empty(t, other.Requests())
}

func TestTheEnvironmentsTokenIsNeverInTheClear(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)

	up := s.up("--skip-preview=false", "--diff", "--debug")

	s.assertHidden(c.token, up)
}

func TestANewTokenLeavesTheLoadBalancerAlone(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(*cluster, *stack){
		"environment": func(c *cluster, s *stack) {
			s.Setenv("HCLOUD_TOKEN", c.token)
			s.declare(nil)
		},
		"providers":           connections["providers"],
		"stack configuration": connections["stack configuration"],
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withSimulator(simulator.Options{Tokens: []string{simulator.Token, secondToken}}))
			top := c.addStranger("stranger", "10.0.1.254")
			s := c.stack()
			connect(c, s)
			s.up()
			c.RemoveServer(top) // A fresh choice would now differ.

			c.token = secondToken
			connect(c, s)

			assert.Empty(t, c.writesDuring(func() { s.up() }))
			assert.Equal(t, "10.0.1.253", s.output("privateIp"))
			c.ClearRequests()
			s.destroy("--refresh")
			assert.Equal(t, map[string]bool{secondToken: true}, c.tokensSeen(), "the old token may have been revoked")
		})
	}
}

func TestADestroyWithANewTokenStillStopsAtAnotherOwner(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSimulator(simulator.Options{Tokens: []string{simulator.Token, secondToken}}))
	s := c.stack()
	connections["providers"](c, s)
	s.up()
	c.RevokeToken(c.token)
	c.token = secondToken
	connections["providers"](c, s)
	successor := c.stack()
	successor.declare(c.takingOver(apiName, inputs{"name": "successor"}))
	successor.up()

	assert.Empty(t, c.writesDuring(func() {
		s.failed(s.tryDestroy("--run-program"), "has been adopted by another ClusterLoadBalancer")
	}))
}

// assertHidden asserts that neither a command's output nor the stack's state shows a secret.
func (s *stack) assertHidden(secret string, result sandbox.Result) {
	s.t.Helper()
	state, err := os.ReadFile(s.StateFile())
	require.NoError(s.t, err)
	assert.NotContains(s.t, string(state), secret)
	assert.NotContains(s.t, result.Output, secret)
}

func (c *cluster) tokensSeen() map[string]bool {
	seen := map[string]bool{}
	for _, r := range c.Requests() {
		seen[r.Token] = true
	}
	return seen
}
