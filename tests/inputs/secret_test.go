package inputs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestSecretInputsStaySecretInStateOutputsAndMessages(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"whole inputs", "single values"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewFurnishedCluster(t)
			s := c.NewStack()
			s.Declare(marked(c.Everything(1), depths[name], sandbox.Secret))
			// Listen ports, server IDs and a record's relative name are absent: resource IDs, which cannot be secret, hold them.
			secrets := []string{
				"numbat", "talos", "bilby1", "10.1.1.0/24", "10.1.1.101", "10.1.1.77", "hel1", "lb21", "least_connections", "dingo",
				"quokka", "10.1.9.55", "wombat.example", "KOALA", "platypus", "echidna", "wallaby", "30443", "10254", IDText(c.Certificate),
			}

			up := s.Up("--skip-preview=false", "--diff")
			AssertNoneShown(t, "the output of up", up.Output, secrets)
			AssertNoneShown(t, "the state", s.RawState(), secrets)
			for _, output := range []string{"name", "location", "privateIp", "endpoint", "privateEndpoint", "certSans"} {
				assert.Contains(t, s.Output(output), "ciphertext", output)
			}
			lb := c.LoadBalancer("bilby1")
			assert.Equal(t, "10.1.1.101", lb.PrivateIP())
			assert.Equal(t, "wallaby", lb.ServiceOn(443).HealthCheck.HTTP.Response)

			refreshed := s.Up("--refresh", "--diff")
			assert.Empty(t, refreshed.Changes(), refreshed.Output)
			AssertNoneShown(t, "the output of a refresh", refreshed.Output, secrets)
			AssertNoneShown(t, "the refreshed state", s.RawState(), secrets)
		})
	}
}

func TestASecretSpreadsOnlyToWhatIsMadeFromIt(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.DeclareAll(Resources{
		"api":   c.Component(HandedOver(Inputs{"clusterName": sandbox.Secret("numbat")})),
		"other": c.Component(Inputs{"clusterName": sandbox.Secret("numbat")}),
	})

	up := s.Up("--skip-preview=false", "--diff")

	assert.Equal(t, []string{"private cluster=numbat,role=control-plane"}, c.LoadBalancer("numbat-control-plane").Routes())
	assert.Contains(t, up.Output, "matches no server")
	s.AssertHidden("numbat", up)
	assert.Contains(t, s.Output("name"), "ciphertext")
	assert.Contains(t, s.Output("serviceAnnotations"), "ciphertext")
	assert.Equal(t, "10.0.1.253", s.Output("privateIp"))
}

func TestASecretDoesNotMakeEveryRunWaitForHealth(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"privateIp": sandbox.Secret("10.0.1.200"), "waitForHealthy": Inputs{}})
	s.Up()

	s.AssertSettled()
}

func TestARefusedDestroyDoesNotShowASecretName(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"name": sandbox.Secret("numbat")})
	s.Up()
	c.Protect("numbat")

	destroy := s.TryDestroy()

	s.AssertFailed(destroy, "is protected against deletion")
	AssertNoneShown(t, "destroy", destroy.Output, []string{"numbat"})
}

func TestRefusalsGiveThePathOfASecretButNotItsValue(t *testing.T) {
	t.Parallel()
	in := Inputs{
		"name": "bilby", "privateIp": "10.0.1.66", "location": "Atlantis", "type": "LB99", "serverIds": []any{"424242"},
		"dnsZone": "Wombat.Example.",
	}
	secrets := []string{"bilby", "10.0.1.66", "atlantis", "lb99", "424242", "wombat"}
	c := NewCluster(t)
	c.AddLoadBalancer(simulator.LoadBalancer{Name: "bilby", Network: c.Network, IP: "10.0.1.66"})
	s := c.NewStack()
	s.Declare(marked(in, depths["whole inputs"], sandbox.Secret))

	for _, result := range []sandbox.Result{s.TryPreview(), s.TryUp()} {
		s.AssertFailed(result, "[secret]")
		for input := range in {
			assert.Contains(t, result.Output, "- "+input)
		}
		AssertNoneShown(t, "the refusal", result.Output, secrets)
	}
	assert.Empty(t, c.Writes())
}

func TestWarningsAfterAFailedRunShowNoEarlierSecret(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	declare := func(name, host string, ports ...int) {
		s.Declare(Inputs{
			"name": sandbox.Secret(name), "hostname": sandbox.Secret(host + ".example.com"), "dnsZone": "example.com", "services": ListeningOn(ports...),
		})
	}
	declare("bilby", "wombat")
	s.Up()
	declare("dingo", "numbat", 8080)
	s.UpKilledAfter(simulator.Fault{Path: AnyPointer})

	declare("quokka", "wombat")

	warnings := WarningsOf(s.Preview())
	assert.Contains(t, warnings, "[secret]")
	AssertNoneShown(t, "the warnings", warnings, []string{"bilby", "dingo", "quokka", "wombat", "numbat"})
}

func TestASecretStaysHiddenWhenItIsRemovedOrNamesWhatIsAdopted(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddForeign(Foreign{LoadBalancer: simulator.LoadBalancer{Name: "wombat", Network: c.Network}})
	s := c.NewStack()
	s.Declare(Inputs{"adopt": sandbox.Secret("wombat"), "labelSelectors": []any{sandbox.Secret("pool=quokka")}})
	s.Up()
	s.Declare(Inputs{"adopt": sandbox.Secret("wombat")})
	shown := s.Up("--diff").Output + s.RawState()
	assert.NotContains(t, shown, "quokka")
	assert.NotContains(t, shown, "wombat")
}

func TestASecretSelectorStaysHiddenWhenItsRemovalFails(t *testing.T) {
	t.Parallel()
	// An lb11 takes 25 targets, so two groups of 13 do not fit side by side.
	for name, servers := range map[string]int{"removed last": 1, "removed first to make room": 13} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(servers, 0))
			c.AddPool("quokka", servers)
			s := c.NewStack()
			s.Declare(Inputs{"labelSelectors": []any{sandbox.Secret("pool=quokka")}})
			s.Up()
			s.Declare(StoppingTraffic)

			up := s.UpRefusedAt(simulator.Fault{Path: "/load_balancers/*/actions/remove_target"})

			AssertNoneShown(t, "up", up.Output, []string{"quokka"})
			AssertNoneShown(t, "the state", s.RawState(), []string{"quokka"})
			s.Up()
			c.AssertServesAPI("10.0.1.254")
		})
	}
}
