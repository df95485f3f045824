package tests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These tests are about an explicit hcloud provider that takes some of its settings from the environment.

func (s *stack) declareThrough(provider sandbox.Resource, in inputs) {
	s.t.Helper()
	s.declareAll(resources{
		"hetzner": provider,
		"api":     withOptions(s.cluster.component(in), inputs{"providers": []string{"${hetzner}"}}),
	})
}

func TestAProviderThatLeavesSettingsOutGetsTheLiveChecksInAPreview(t *testing.T) {
	t.Parallel()
	for name, unset := range map[string][]string{
		"only a token":     {"endpoint"},
		"only an endpoint": {"token"},
		"nothing":          {"token", "endpoint"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			c.addStranger("squatter", "10.0.1.254")
			provider := c.explicitProvider()
			for _, setting := range unset {
				delete(provider.Properties, setting)
			}
			s := c.stack()

			s.declareThrough(provider, nil)
			assert.Contains(t, s.preview().Output, "the private address is expected to be 10.0.1.253")

			// From here on, the provider's outputs come from the state.
			s.up()
			s.declareThrough(provider, inputs{"privateIp": "10.0.1.254"})
			s.failed(s.tryPreview(), `"squatter"`)
		})
	}
}

// The engine tells no plugin of another provider's mappings, so the component has to read with its own token to find out.
func TestMappedEnvironmentVariablesThatLeadToAnotherProjectAreRefused(t *testing.T) {
	t.Parallel()
	c, other := newCluster(t, withSimulator(simulator.Options{Tokens: []string{secondToken}})), simulator.Start(simulator.Options{})
	t.Cleanup(other.Close)
	s := c.stack()
	for name, value := range map[string]string{
		"HCLOUD_TOKEN": simulator.Token, "HCLOUD_ENDPOINT": other.Endpoint(), "STAGING_TOKEN": secondToken, "STAGING_ENDPOINT": c.Endpoint(),
	} {
		s.Setenv(name, value)
	}
	mappings := inputs{"envVarMappings": inputs{"STAGING_TOKEN": "HCLOUD_TOKEN", "STAGING_ENDPOINT": "HCLOUD_ENDPOINT"}}
	s.declareThrough(sandbox.Resource{Type: "pulumi:providers:hcloud", Options: mappings}, inputs{"subnetId": nil})

	s.refused("envVarMappings", "give the provider its token")
	assert.Empty(t, other.Writes())

	other.ClearRequests()
	s.declareThrough(withOptions(c.explicitProvider(), mappings), nil)
	s.up()
	assert.Empty(t, other.Requests())
	c.assertServesAPI("10.0.1.254")
}
