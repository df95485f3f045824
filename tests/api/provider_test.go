package api_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about an explicit hcloud provider that takes some of its settings from the environment.

func TestAProviderThatLeavesSettingsOutGetsTheLiveChecksInAPreview(t *testing.T) {
	t.Parallel()
	for name, unset := range map[string][]string{
		"only a token":     {"endpoint"},
		"only an endpoint": {"token"},
		"nothing":          {"token", "endpoint"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			c.AddStranger("squatter", "10.0.1.254")
			provider := c.ExplicitProvider()
			for _, setting := range unset {
				delete(provider.Properties, setting)
			}
			s := c.NewStack()

			s.DeclareThrough(provider, nil)
			assert.Contains(t, s.Preview().Output, "the private address is expected to be 10.0.1.253")

			// From here on, the provider's outputs come from the state.
			s.Up()
			s.DeclareThrough(provider, Inputs{"privateIp": "10.0.1.254"})
			s.AssertFailed(s.TryPreview(), `"squatter"`)
		})
	}
}

// The engine tells no plugin of another provider's mappings, so the component has to read with its own token to find out.
func TestMappedEnvironmentVariablesThatLeadToAnotherProjectAreRefused(t *testing.T) {
	t.Parallel()
	c, other := NewCluster(t, WithSimulator(simulator.Options{Tokens: []string{SecondToken}})), simulator.Start(simulator.Options{})
	t.Cleanup(other.Close)
	s := c.NewStack()
	for name, value := range map[string]string{
		"HCLOUD_TOKEN": simulator.Token, "HCLOUD_ENDPOINT": other.Endpoint(), "STAGING_TOKEN": SecondToken, "STAGING_ENDPOINT": c.Endpoint(),
	} {
		s.Setenv(name, value)
	}
	mappings := Inputs{"envVarMappings": Inputs{"STAGING_TOKEN": "HCLOUD_TOKEN", "STAGING_ENDPOINT": "HCLOUD_ENDPOINT"}}
	s.DeclareThrough(sandbox.Resource{Type: "pulumi:providers:hcloud", Options: mappings}, Inputs{"subnetId": nil})

	s.AssertRefused("envVarMappings", "give the provider its token")
	assert.Empty(t, other.Writes())

	other.ClearRequests()
	s.DeclareThrough(WithOptions(c.ExplicitProvider(), mappings), nil)
	s.Up()
	assert.Empty(t, other.Requests())
	c.AssertServesAPI("10.0.1.254")
}
