package tests_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAnUnusableConnectionIsExplainedInOneSentence(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		variable, value string
		cause, remedy   string
	}{
		"no token":    {"HCLOUD_TOKEN", "", "no Hetzner Cloud API token is configured", "HCLOUD_TOKEN"},
		"short token": {"HCLOUD_TOKEN", "cut-off", "token is not 64 characters long", "copy all of it"},
		"wrong token": {"HCLOUD_TOKEN", strings.Repeat("x", 64), "rejects the token", "put a valid one"},
		// Nothing can listen on port 0.
		"unreachable": {"HCLOUD_ENDPOINT", "http://127.0.0.1:0/v1", "cannot reach the Hetzner Cloud API at http://127.0.0.1:0/v1", "check the network"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.Setenv(tc.variable, tc.value)
			s.declare(nil)

			for _, result := range []sandbox.Result{s.tryPreview(), s.tryUp()} {
				s.failed(result, tc.cause, tc.remedy)
				assert.Equal(t, 1, timesSaid(result, "error", tc.cause), result.Output)
			}
			assert.Empty(t, c.Writes())
		})
	}
}

func TestAReadOnlyTokenCanPreviewAndIsRefusedByUp(t *testing.T) {
	t.Parallel()
	const cause = "the token is read-only (forbidden). If the token is for reading only, put one with Read & Write permission"
	for name, in := range map[string]inputs{
		"load balancer first": nil,
		"certificate first":   {"services": []inputs{{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			c.AddZone("example.com")
			s := c.stack()
			s.Setenv("HCLOUD_TOKEN", simulator.ReadOnlyToken)
			s.declare(in)

			assert.Empty(t, c.writesDuring(func() {
				s.preview()
				up := s.tryUp()
				s.failed(up)
				assert.Equal(t, 1, timesSaid(up, "error", cause), up.Output)
			}))
		})
	}
}

func TestLiveChecksWaitForATokenThatIsUnknown(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	declare := func(in inputs) {
		s.declareAll(resources{
			"upstream": upstream,
			"hetzner":  {Type: "pulumi:providers:hcloud", Properties: inputs{"token": late(c.token), "endpoint": c.Endpoint()}},
			"api":      withOptions(c.component(in), inputs{"providers": []string{"${hetzner}"}}),
		})
	}

	declare(inputs{"type": "lb12"})
	preview := s.preview()
	assert.Contains(t, preview.Output, "the live checks wait for `pulumi up`")
	for _, child := range []string{loadBalancerType, attachmentType, serviceType, targetType} {
		assert.Len(t, preview.StepsOf(child), 1, child)
	}

	s.failed(s.tryUp(), `type: "lb12" is not a load balancer type`)
	assert.Empty(t, c.LoadBalancers())
}

// timesSaid counts a fragment in a command's diagnostics. Its output also has them in the progress lines.
func timesSaid(result sandbox.Result, severity, fragment string) int {
	return strings.Count(strings.Join(result.Messages(severity), "\n"), fragment)
}
