package create_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestPrimaryIPsReachTheRegisteredLoadBalancer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	ipv4, ipv6 := c.AddPrimaryIP("ipv4", "hel1"), c.AddPrimaryIP("ipv6", "hel1")
	s := c.NewStack()

	s.Declare(Inputs{"primaryIpv4Id": IDText(ipv4), "primaryIpv6Id": IDText(ipv6)})
	known := registeredInputs(s, LoadBalancerType)
	assert.Equal(t, float64(ipv4), known["ipv4Id"])
	assert.Equal(t, float64(ipv6), known["ipv6Id"])
	assert.Equal(t, "hel1", known["location"], "the addresses outrank the servers in fsn1")

	s.DeclareAll(Resources{
		"upstream": Upstream,
		"api":      c.Component(Inputs{"primaryIpv4Id": "${upstream.id}", "primaryIpv6Id": Late(IDText(ipv6))}),
	})
	unknown := registeredInputs(s, LoadBalancerType)
	for _, name := range []string{"ipv4Id", "ipv6Id", "location"} {
		assert.Equal(t, sandbox.Unknown, unknown[name], name)
	}
}

// registeredInputs previews, and returns what the engine was given for the first resource of a type.
// It reads the engine's log of calls, since the hcloud plugin that these tests build predates
// Primary IPs on load balancers, and rejects them before there is a step to look at.
func registeredInputs(s *Stack, resourceType string) Inputs {
	s.T.Helper()
	logFile := filepath.Join(s.T.TempDir(), "calls.json")
	s.Setenv("PULUMI_DEBUG_GRPC", logFile)
	preview := s.TryPreview()
	calls, err := os.ReadFile(logFile)
	require.NoError(s.T, err)

	for line := range strings.Lines(string(calls)) {
		if !strings.Contains(line, `"/pulumirpc.ResourceMonitor/RegisterResource"`) {
			continue
		}
		var call struct {
			Request struct {
				Type   string
				Object Inputs
			}
		}
		require.NoError(s.T, json.Unmarshal([]byte(line), &call))
		if call.Request.Type == resourceType {
			return call.Request.Object
		}
	}
	require.FailNow(s.T, "no "+resourceType+" was registered", preview.Output)
	return nil
}
