package tests_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

func TestPrimaryIPsReachTheRegisteredLoadBalancer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	ipv4, ipv6 := c.AddPrimaryIP("ipv4", "hel1"), c.AddPrimaryIP("ipv6", "hel1")
	s := c.stack()

	s.declare(inputs{"primaryIpv4Id": idText(ipv4), "primaryIpv6Id": idText(ipv6)})
	known := s.registeredInputs(loadBalancerType)
	assert.Equal(t, float64(ipv4), known["ipv4Id"])
	assert.Equal(t, float64(ipv6), known["ipv6Id"])
	assert.Equal(t, "hel1", known["location"], "the addresses outrank the servers in fsn1")

	s.declareAll(resources{
		"upstream": upstream,
		"api":      c.component(inputs{"primaryIpv4Id": "${upstream.id}", "primaryIpv6Id": late(idText(ipv6))}),
	})
	unknown := s.registeredInputs(loadBalancerType)
	for _, name := range []string{"ipv4Id", "ipv6Id", "location"} {
		assert.Equal(t, sandbox.Unknown, unknown[name], name)
	}
}

// registeredInputs previews, and returns what the engine was given for the first resource of a type.
// It reads the engine's log of calls, since the hcloud plugin that these tests build predates
// Primary IPs on load balancers, and rejects them before there is a step to look at.
func (s *stack) registeredInputs(resourceType string) inputs {
	s.t.Helper()
	logFile := filepath.Join(s.t.TempDir(), "calls.json")
	s.Setenv("PULUMI_DEBUG_GRPC", logFile)
	preview := s.tryPreview()
	calls, err := os.ReadFile(logFile)
	require.NoError(s.t, err)

	for line := range strings.Lines(string(calls)) {
		if !strings.Contains(line, `"/pulumirpc.ResourceMonitor/RegisterResource"`) {
			continue
		}
		var call struct {
			Request struct {
				Type   string
				Object inputs
			}
		}
		require.NoError(s.t, json.Unmarshal([]byte(line), &call))
		if call.Request.Type == resourceType {
			return call.Request.Object
		}
	}
	require.FailNow(s.t, "no "+resourceType+" was registered", preview.Output)
	return nil
}
