package tests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
			attachments := s.preview().StepsOf(attachmentType)
			require.Len(t, attachments, 1)
			assert.Equal(t, "10.0.1.253", attachments[0].New["ip"])

			// From here on, the provider's outputs come from the state.
			s.up()
			s.declareThrough(provider, inputs{"privateIp": "10.0.1.254"})
			s.failed(s.Preview(t.Context()), `"squatter"`)
		})
	}
}

func TestMappedEnvironmentVariablesAreFollowedOrRefused(t *testing.T) {
	t.Parallel()
	for name, mapsEndpoint := range map[string]bool{"token": false, "token and endpoint": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The first token is the unmapped one. It is valid too, so that only the log can tell.
			c := newCluster(t, withSimulator(simulator.Options{Tokens: []string{simulator.Token, secondToken}}))
			other := newCluster(t)
			s := c.stack()
			s.Setenv("STAGING_TOKEN", secondToken)
			mappings := inputs{"STAGING_TOKEN": "HCLOUD_TOKEN"}
			if mapsEndpoint {
				s.Setenv("HCLOUD_ENDPOINT", other.Endpoint())
				s.Setenv("STAGING_ENDPOINT", c.Endpoint())
				mappings["STAGING_ENDPOINT"] = "HCLOUD_ENDPOINT"
			}
			s.declareThrough(sandbox.Resource{Type: "pulumi:providers:hcloud", Options: inputs{"envVarMappings": mappings}}, nil)

			if up := s.Up(t.Context(), "--skip-preview=false"); up.Err != nil {
				s.failed(up, "envVarMappings")
				assert.Empty(t, c.Writes())
				c.token = secondToken
				s.declareThrough(c.explicitProvider(), nil)
				s.up()
			}

			assert.Equal(t, map[string]bool{secondToken: true}, c.tokensSeen())
			assert.Empty(t, other.Requests())
			c.assertServesAPI("10.0.1.254")
		})
	}
}
