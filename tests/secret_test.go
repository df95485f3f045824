package tests_test

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestSecretInputsStaySecretInStateOutputsAndMessages(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"whole inputs", "single values"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newFurnishedCluster(t)
			s := c.stack()
			s.declare(marked(c.everything(1), depths[name], sandbox.Secret))
			// Listen ports, server IDs and a record's relative name are absent: resource IDs, which cannot be secret, hold them.
			secrets := []string{
				"numbat", "talos", "bilby1", "10.1.1.0/24", "10.1.1.101", "10.1.1.77", "hel1", "lb21", "least_connections", "dingo",
				"quokka", "10.1.9.55", "wombat.example", "KOALA", "platypus", "echidna", "wallaby", "30443", "10254", idText(c.certificate),
			}

			up := s.up("--skip-preview=false", "--diff")
			assertNoneShown(t, "the output of up", up.Output, secrets)
			assertNoneShown(t, "the state", s.rawState(), secrets)
			for _, output := range []string{"name", "location", "privateIp", "endpoint", "privateEndpoint", "certSans"} {
				assert.Contains(t, s.output(output), "ciphertext", output)
			}
			lb := c.loadBalancer("bilby1")
			assert.Equal(t, "10.1.1.101", lb.privateIP())
			assert.Equal(t, "wallaby", lb.serviceOn(443).HealthCheck.HTTP.Response)

			refreshed := s.up("--refresh", "--diff")
			assert.Empty(t, refreshed.Changes(), refreshed.Output)
			assertNoneShown(t, "the output of a refresh", refreshed.Output, secrets)
			assertNoneShown(t, "the refreshed state", s.rawState(), secrets)
		})
	}
}

func TestASecretSpreadsOnlyToWhatIsMadeFromIt(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declareAll(resources{
		"api":   c.component(handedOver(inputs{"clusterName": sandbox.Secret("numbat")})),
		"other": c.component(inputs{"clusterName": sandbox.Secret("numbat")}),
	})

	up := s.up("--skip-preview=false", "--diff")

	assert.Equal(t, []string{"private cluster=numbat,role=control-plane"}, c.loadBalancer("numbat-control-plane").routes())
	assert.Contains(t, up.Output, "matches no server")
	s.assertHidden("numbat", up)
	assert.Contains(t, s.output("name"), "ciphertext")
	assert.Contains(t, s.output("serviceAnnotations"), "ciphertext")
	assert.Equal(t, "10.0.1.253", s.output("privateIp"))
}

func TestASecretDoesNotMakeEveryRunWaitForHealth(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"privateIp": sandbox.Secret("10.0.1.200"), "waitForHealthy": inputs{}})
	s.up()

	s.settled()
}

func TestARefusedDestroyDoesNotShowASecretName(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"name": sandbox.Secret("numbat")})
	s.up()
	c.protect("numbat")

	destroy := s.tryDestroy()

	s.failed(destroy, "is protected against deletion")
	assertNoneShown(t, "destroy", destroy.Output, []string{"numbat"})
}

func TestRefusalsGiveThePathOfASecretButNotItsValue(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		in      inputs
		secrets []string
	}{
		"malformed": {
			inputs{
				"clusterName": "numbat!", "excludeIps": []any{"10.0.1.77/28"}, "labels": inputs{"team": "dingo!"},
				"labelSelectors": []any{"quokka or koala"}, "hostname": "wombat example", "services": []any{inputs{"listenPort": 70123}},
			},
			[]string{"numbat", "10.0.1.77", "10.0.1.64", "dingo", "quokka", "wombat", "70123"},
		},
		"against the cloud": {
			inputs{
				"name": "bilby", "privateIp": "10.0.1.66", "location": "Atlantis", "type": "LB99", "serverIds": []any{"424242"},
				"dnsZone": "Wombat.Example.",
			},
			[]string{"bilby", "10.0.1.66", "atlantis", "lb99", "424242", "wombat"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			c.AddLoadBalancer(simulator.LoadBalancer{Name: "bilby", Network: c.network, IP: "10.0.1.66"})
			s := c.stack()
			s.declare(marked(tc.in, depths["whole inputs"], sandbox.Secret))

			for _, result := range []sandbox.Result{s.tryPreview(), s.tryUp()} {
				s.failed(result, "[secret]")
				for input := range tc.in {
					assert.Contains(t, result.Output, "- "+input)
				}
				assertNoneShown(t, "the refusal", result.Output, tc.secrets)
			}
			assert.Empty(t, c.Writes())
		})
	}
}

// assertNoneShown looks for whole words in any case: a short secret would turn up inside ciphertext by chance.
func assertNoneShown(t *testing.T, where, text string, secrets []string) {
	t.Helper()
	for _, secret := range secrets {
		word := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(secret) + `\b`)
		if at := word.FindStringIndex(text); at != nil {
			assert.Fail(t, where+" shows "+secret, text[max(0, at[0]-200):at[1]])
		}
	}
}

func (s *stack) rawState() string {
	s.t.Helper()
	state, err := os.ReadFile(s.StateFile())
	require.NoError(s.t, err)
	return string(state)
}
