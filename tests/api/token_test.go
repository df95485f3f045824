package api_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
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
			c := NewCluster(t)
			s := c.NewStack()
			s.Setenv(tc.variable, tc.value)
			s.Declare(nil)

			for _, result := range []sandbox.Result{s.TryPreview(), s.TryUp()} {
				s.AssertFailed(result, tc.cause, tc.remedy)
				assert.Equal(t, 1, TimesSaid(result, "error", tc.cause), result.Output)
			}
			assert.Empty(t, c.Writes())
		})
	}
}

func TestAReadOnlyTokenCanPreviewAndIsRefusedByUp(t *testing.T) {
	t.Parallel()
	const cause = "the token is read-only (forbidden). If the token is for reading only, put one with Read & Write permission"
	for name, in := range map[string]Inputs{
		"load balancer first": nil,
		"certificate first":   {"services": []Inputs{{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com"}}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			c.AddZone("example.com")
			s := c.NewStack()
			s.Setenv("HCLOUD_TOKEN", simulator.ReadOnlyToken)
			s.Declare(in)

			assert.Empty(t, c.WritesDuring(func() {
				s.Preview()
				up := s.TryUp()
				s.AssertFailed(up)
				assert.Equal(t, 1, TimesSaid(up, "error", cause), up.Output)
			}))
		})
	}
}

func TestLiveChecksWaitForATokenThatIsUnknown(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	declare := func(in Inputs) {
		s.DeclareAll(Resources{
			"upstream": Upstream,
			"hetzner":  {Type: "pulumi:providers:hcloud", Properties: Inputs{"token": Late(c.Token), "endpoint": c.Endpoint()}},
			"api":      WithOptions(c.Component(in), Inputs{"providers": []string{"${hetzner}"}}),
		})
	}

	declare(Inputs{"type": "lb12"})
	preview := s.Preview()
	assert.Contains(t, preview.Output, "the live checks wait for `pulumi up`")
	for _, child := range []string{LoadBalancerType, AttachmentType, ServiceType, TargetType} {
		assert.Len(t, preview.StepsOf(child), 1, child)
	}

	s.AssertFailed(s.TryUp(), `type: "lb12" is not a load balancer type`)
	assert.Empty(t, c.LoadBalancers())
}
