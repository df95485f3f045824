package upgrade_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// A probedPort is a service of a recorded stack.
type probedPort struct {
	component, loadBalancer string
	port                    int
}

var (
	probesOfFullExample = []probedPort{{"api", APIName, 9345}, {"internal", "internal", 6443}}
	// correctedProbes are, by folder, the services whose default probe has changed since.
	correctedProbes = map[string][]probedPort{
		"v0.1.0": probesOfFullExample, "v0.1.0-attempts": probesOfFullExample, "v0.1.0-format2-full": probesOfFullExample,
		"v0.1.0-format2-pool": {{"own", "own", 6443}},
	}
)

func TestUpgradingFromAnyReleaseOnlyChangesChecksInPlace(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*", func(t *testing.T, dir string) {
		s, _ := restoreStack(t, dir, WithProbesEvery(QuickProbes))
		upUpgrading(s, correctedProbes[filepath.Base(dir)])

		s.AssertSettled()
		s.UpChangesNothing("--refresh")
	})
}

func TestProtectedNodeTargetsUpgradeAndCanLoseTheirProtection(t *testing.T) {
	t.Parallel()
	s, program := restoreStack(t, filepath.Join(releasesDir, "v0.2.0-nodes"), WithProbesEvery(QuickProbes))
	s.Cluster.ListenOn(6443)
	protect := func(on bool) {
		for name, r := range program.Resources {
			if r.Type == "hcloudx:index:NodeTarget" {
				program.Resources[name] = WithOptions(r, Merged(r.Options, Inputs{"protect": on}))
			}
		}
		s.DeclareProgram(program)
	}
	s.Succeeded(s.Run(t.Context(), "state", "protect", "--all", "--yes")) // As the option would have left the children.

	protect(true)
	AssertNothingTakenOff(t, s.Change())

	protect(false)
	AssertNothingTakenOff(t, s.Change())
	assert.NotContains(t, strings.Join(s.URNs(), " "), "NodeClaim")
}

// upUpgrading asserts that a run gives the default timing to each service that was not adopted, and tries and corrects
// some probes. Beside that it may only label records and write internal resources, and it must fail no request.
func upUpgrading(s *Stack, corrected []probedPort) {
	s.T.Helper()
	c := s.Cluster
	c.ListenOn(80, 443, 6443, 9345)
	var urls []string
	for _, lb := range c.LoadBalancers() {
		lb := LoadBalancer{LoadBalancer: lb}
		for _, port := range []int{80, 6443, 9345} {
			if lb.ServiceOn(port).DestinationPort == port && lb.PrivateIP() != "" && len(lb.Servers()) > 0 {
				urls = append(urls, fmt.Sprintf("http://%s:%d", lb.PrivateIP(), port))
			}
		}
	}
	assertSteps := func(run sandbox.Result) {
		for _, step := range run.Changes() {
			internal := strings.HasPrefix(step.Type, "hcloudx:") && (step.Op == "update" || step.Op == "create")
			oldClaim := step.Type == "hcloudx:index:NodeClaim" && step.Op == "delete" // It stood for nothing in Hetzner.
			service := step.Type == ServiceType && step.Op == "update"
			assert.True(s.T, internal || oldClaim || service || isAChangeOfProvider(step), "%s\n%s", step, run.Output)
		}
	}

	contents, before := c.Contents(), c.LoadBalancers()
	reports := c.VisitDuring(func() {
		assertSteps(s.Preview())
		effects := slices.DeleteFunc(c.EffectsOf(func() { assertSteps(s.Up()) }), isRoutineInAnUpgrade)
		assert.ElementsMatch(s.T, slices.Repeat([]string{TrialBegins, TrialEnds}, len(corrected)), effects)
	}, urls...)

	assert.ElementsMatch(s.T, contents, c.Contents())
	for i, report := range reports {
		assert.Empty(s.T, report.Failures, urls[i])
	}
	for _, service := range corrected {
		assert.Equal(s.T, ProbeOfAPI(6443), c.LoadBalancer(service.loadBalancer).ServiceOn(service.port).HealthCheck)
	}
	for i, lb := range c.LoadBalancers() {
		assert.Equal(s.T, before[i].Protection, lb.Protection, lb.Name)
		for _, service := range lb.Services {
			want := [2]int{5, 5}
			if isAnothersService(lb, service.ListenPort) {
				want = [2]int{15, 10}
			}
			assert.Equal(s.T, want, [2]int{service.HealthCheck.Interval, service.HealthCheck.Timeout}, "%s, port %d", lb.Name, service.ListenPort)
		}
	}
}

// isRoutineInAnUpgrade is true of the writes that give a record today's label, and a service today's timing.
func isRoutineInAnUpgrade(effect string) bool {
	return effect == "PUT zones" || effect == "update_service"
}

// isAnothersService is true of the recorded services that were adopted, or that the cloud controller made.
func isAnothersService(lb schema.LoadBalancer, port int) bool {
	return lb.Labels[ServiceUIDLabel] != "" || lb.Name == "legacy" && slices.Contains([]int{22, 80, 6443}, port)
}

func TestUpgradingChangesOnlyTheOutputsThatWereCorrected(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*", func(t *testing.T, dir string) {
		if strings.HasSuffix(dir, "-secrets") {
			return // A secret is encrypted anew in each run.
		}
		s, program := restoreStack(t, dir)
		if strings.Contains(dir, "v0.1.0") {
			s.DeclareProgram(withEarlierProbes(program))
		}
		outputs := func() map[string]Inputs {
			state, err := s.State()
			require.NoError(t, err)
			all := map[string]Inputs{}
			for _, r := range state.Resources {
				if !r.Custom && r.Parent != "" {
					all[r.URN.Name()] = r.Outputs
				}
			}
			return all
		}
		want := outputs()
		for _, out := range want {
			if annotations, _ := out["serviceAnnotations"].(Inputs); len(annotations) > 0 {
				annotations[AnnotationPrefix+"disable-private-ingress"] = "true"
			}
			if sans, ok := out["certSans"].([]any); ok {
				out["certSans"] = slices.DeleteFunc(sans, func(name any) bool { return name == "*.k0s.example.org" })
			}
		}

		assert.Empty(t, slices.DeleteFunc(s.Cluster.EffectsOf(func() { s.Up() }), isRoutineInAnUpgrade))

		got := outputs()
		for name, out := range want {
			assert.Subset(t, got[name], out, name)
		}
	})
}

func TestAStackOfAnyReleaseCanBeDestroyed(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*", func(t *testing.T, dir string) {
		s, program := restoreStack(t, dir)
		state, err := s.State()
		require.NoError(t, err)
		if slices.ContainsFunc(state.Resources, func(r apitype.ResourceV3) bool { return r.Protect }) {
			for _, component := range program.Resources {
				component.Properties["deleteProtection"] = false
			}
			s.DeclareProgram(withEarlierProbes(program))
			s.Up()
		}

		s.Destroy()

		assert.Empty(t, s.Cluster.Contents())
	})
}

func TestSecretsOfAnyReleaseStaySecretInAnUpdate(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*-secrets", func(t *testing.T, dir string) {
		s, program := restoreStack(t, dir)
		program.Resources["api"].Properties["labelSelectors"] = []string{DefaultSelector}
		s.DeclareProgram(program)

		up := s.Up("--diff")

		assert.Equal(t, []string{"private " + DefaultSelector}, s.Cluster.LoadBalancer("bilby").Routes())
		secrets := []string{"bilby", "10.0.1.200", "dingo", "quokka", "wombat.example", "30443"}
		AssertNoneShown(t, "the output of up", up.Output, secrets)
		AssertNoneShown(t, "the state", s.RawState(), secrets)
	})
}

func TestAPortThatAnyReleaseRemovedStaysWhenItIsAddedByHand(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*-replaced-service", func(t *testing.T, dir string) {
		s, program := restoreStack(t, dir)
		c := s.Cluster
		_, _, err := c.Client().LoadBalancer.AddService(t.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID}, Forwarding(9090, 9090))
		require.NoError(t, err)
		program.Resources["api"].Properties["algorithm"] = "least_connections"
		s.DeclareProgram(program)

		assert.Equal(t, []string{"change_algorithm"}, slices.DeleteFunc(c.EffectsOf(func() { s.Up() }), isRoutineInAnUpgrade))
		assert.Equal(t, []int{80, 6443, 8080, 9090}, c.LoadBalancer(APIName).Ports())
	})
}

func TestAComponentOfTheFirstReleaseCanBeRemovedWithNoRunBetween(t *testing.T) {
	t.Parallel()
	s, program := restoreFirstRelease(t)
	for _, unprotected := range []string{"ingress", "internal", "public", "adopted"} {
		delete(program.Resources, unprotected)
	}
	s.DeclareProgram(program)

	s.Up()

	assert.Len(t, s.Cluster.LoadBalancers(), 2)
	s.AssertSettled()
}

func TestTheTargetsOfAnyReleaseReturnOnAReplacedLoadBalancer(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*-replaced-service", func(t *testing.T, dir string) {
		s, program := restoreStack(t, dir)
		program.Resources["api"].Properties["location"] = "hel1"
		s.DeclareProgram(program)

		s.Up()

		assert.Equal(t, s.Cluster.ControlPlanes, s.Cluster.LoadBalancer(APIName).Servers())
		s.UpChangesNothing("--refresh")
	})
}

func TestAStackOfTheFirstReleasePassesANameOnInItsFirstRun(t *testing.T) {
	t.Parallel()
	next := Inputs{"clusterName": ClusterName, "name": "next", "hostname": "internal.example.com", "dnsZone": "example.com", "overwriteDns": true}
	for name, take := range map[string]func(*Stack, sandbox.Program){
		"to a component of its own": func(_ *Stack, program sandbox.Program) {
			program.Resources["next"] = DependingOn(sandbox.Resource{Type: sandbox.ComponentType, Properties: next}, "internal")
		},
		"to a component that takes its place": func(_ *Stack, program sandbox.Program) {
			program.Resources["next"] = sandbox.Resource{Type: sandbox.ComponentType, Properties: next}
			delete(program.Resources, "internal")
		},
		"to another stack": func(s *Stack, _ sandbox.Program) {
			taker := s.Cluster.NewStack()
			consent := Inputs{"adoptFrom": s.Cluster.OwnerOf("internal")}
			taker.DeclareAll(Resources{"next": {Type: sandbox.ComponentType, Properties: Merged(next, consent)}})
			taker.Up()
		},
		"to the user's own record": func(s *Stack, program sandbox.Program) {
			program.Resources["own"] = OwnRecord("internal", "A", "10.0.1.200", Inputs{"import": "example.com/internal/A"})
			s.DeclareProgram(program)
			s.Up()
			program.Resources["own"] = WithOptions(program.Resources["own"], nil)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, program := restoreFirstRelease(t)
			take(s, program)
			delete(program.Resources["internal"].Properties, "dnsZone") // It may be gone already.
			s.DeclareProgram(program)

			s.Up("--skip-preview=false")

			s.AssertSettled()
			delete(program.Resources, "internal")
			if _, declared := program.Resources["next"]; declared {
				program.Resources["next"] = WithOptions(program.Resources["next"], nil)
			}
			s.DeclareProgram(program)
			s.Up()
			s.Cluster.AssertNoRecordDeleted()
		})
	}
}

func TestAChainOfAnyReleaseTakesBackItsRestingNodeAndRolls(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*-nodes", func(t *testing.T, dir string) {
		s, program := restoreStack(t, dir, WithProbesEvery(QuickProbes))
		c := s.Cluster
		c.ListenOn(6443)

		report := c.VisitDuring(func() {
			program.Resources["node-2-target"].Properties["inService"] = true
			s.DeclareProgram(program)
			s.Up("--skip-preview=false")
			for _, name := range []string{"node-1", "node-2", "node-3"} {
				program.Resources[name].Properties["userData"] = "v2"
			}
			s.DeclareProgram(program)
			s.Up("--skip-preview=false")
		}, "https://10.0.1.254:6443")[0]

		assert.Empty(t, report.Failures)
		targets := c.LoadBalancer(APIName).Servers()
		require.Len(t, targets, 3)
		for _, server := range targets {
			assert.Equal(t, "v2", c.UserData(server))
		}
	})
}
