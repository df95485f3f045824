package upgrade_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// Each release leaves folders with a program, the state that it led to, and the project.
// Users have such state, so a folder is never edited. [TestRecordingARelease] adds them.
const (
	releasesDir        = "testdata/releases"
	unfinishedDir      = "testdata/unfinished" // The last run of these stacks failed or was killed.
	programFile        = "program.json"
	earlierProgramFile = "earlier-program.json" // Of the last run that finished, in an unfinished stack.
	stateFile          = "state.json"
	cloudFile          = "cloud.json"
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

func TestUpgradingFromAnyReleaseOnlyCorrectsProbesInPlace(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*", func(t *testing.T, dir string) {
		s, _ := restoreStack(t, dir, WithProbesEvery(QuickProbes))
		upUpgrading(s, correctedProbes[filepath.Base(dir)])

		s.AssertSettled()
		s.UpChangesNothing("--refresh")
	})
}

// upUpgrading asserts that a run updates these services, labels records and adds internal resources, does nothing else, and fails no request.
func upUpgrading(s *Stack, services []probedPort) {
	s.T.Helper()
	c := s.Cluster
	c.ListenOn(6443, 9345)
	var steps, urls []string
	for _, service := range services {
		steps = append(steps, fmt.Sprintf("update %s %s-service-%d", ServiceType, service.component, service.port))
		urls = append(urls, fmt.Sprintf("http://%s:%d", c.LoadBalancer(service.loadBalancer).PrivateIP(), service.port))
	}
	assertSteps := func(run sandbox.Result) {
		var taken []string
		for _, step := range run.Changes() {
			if !strings.HasPrefix(step.Type, "hcloudx:") || step.Op != "update" && step.Op != "create" {
				taken = append(taken, step.String())
			}
		}
		assert.ElementsMatch(s.T, steps, taken, run.Output)
	}

	assertSteps(s.Preview())
	records := c.Contents()
	reports := c.VisitDuring(func() {
		effects := slices.DeleteFunc(c.EffectsOf(func() { assertSteps(s.Up()) }), func(effect string) bool { return effect == "PUT zones" })
		assert.ElementsMatch(s.T, slices.Repeat([]string{"update_service"}, len(services)), effects)
	}, urls...)

	assert.ElementsMatch(s.T, records, c.Contents())
	for i, service := range services {
		assert.Empty(s.T, reports[i].Failures, urls[i])
		assert.Equal(s.T, ProbeOfAPI(6443), c.LoadBalancer(service.loadBalancer).ServiceOn(service.port).HealthCheck)
	}
}

func TestUpgradingChangesOnlyTheOutputsThatWereCorrected(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*", func(t *testing.T, dir string) {
		if strings.HasSuffix(dir, "-secrets") {
			return // A secret is encrypted anew in each run.
		}
		s, program := restoreStack(t, dir)
		s.DeclareProgram(withEarlierProbes(program))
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

		assert.Subset(t, []string{"PUT zones"}, s.Cluster.EffectsOf(func() { s.Up() }))

		got := outputs()
		for name, out := range want {
			assert.Subset(t, got[name], out, name)
		}
	})
}

// withEarlierProbes declares the probes that the recorded programs had by default, as a user does who wants to keep them.
func withEarlierProbes(program sandbox.Program) sandbox.Program {
	for name, component := range program.Resources {
		switch in := component.Properties; {
		case in["distribution"] == "rke2":
			in["services"] = []Inputs{{"listenPort": 9345, "healthCheck": Inputs{"port": 9345}}}
		case in["distribution"] == "kubeadm":
			in["services"] = []Inputs{{"listenPort": 6443, "healthCheck": Inputs{"statusCodes": []string{"200"}}}}
		case name == "own" && component.Type == sandbox.ComponentType:
			in["services"] = []Inputs{{"listenPort": 6443, "healthCheck": Inputs{"protocol": "tcp"}}}
		}
	}
	return program
}

// restoreFirstRelease returns the full example of the first release, with a program that changes no probe.
func restoreFirstRelease(t *testing.T) (*Stack, sandbox.Program) {
	t.Helper()
	s, program := restoreStack(t, filepath.Join(releasesDir, "v0.1.0"))
	s.DeclareProgram(withEarlierProbes(program))
	return s, program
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

func TestAnUnfinishedRunOfAnyReleaseIsFinishedOrReverted(t *testing.T) {
	t.Parallel()
	earlier := []string{
		"prod-control-plane at 10.0.1.254",
		"prod-control-plane: tcp 6443",
		"prod-control-plane: target private " + DefaultSelector,
		"prod-ingress at 10.0.1.253",
		"prod-ingress: tcp 80",
		"prod-ingress: target private cluster=prod,role=worker",
	}
	later := slices.Concat(earlier, []string{
		"prod-control-plane: tcp 8080",
		"prod-control-plane: target private pool=a",
		"prod-control-plane: reverse DNS api.example.com",
		"prod-control-plane: reverse DNS api.example.com",
		"record api A: prod-control-plane",
		"record api AAAA: prod-control-plane",
		"certificate [example.com]",
		"prod-ingress: https 443",
		"added at 10.0.1.200",
		"added: tcp 6443",
		"added: target private " + DefaultSelector,
	})

	unlabelled := map[string]string{
		"prod-control-plane: tcp 8080":                    "the service on port 8080",
		"prod-control-plane: target private pool=a":       `selector "pool=a"`,
		"prod-control-plane: reverse DNS api.example.com": "the reverse DNS name api.example.com",
	}

	for name, tc := range map[string]struct {
		folders, program string
		flags, want      []string
	}{
		"same program after a failure": {"*-failed", programFile, nil, later},
		"same program after a kill":    {"*-killed", programFile, []string{"--refresh"}, later},
		"reverted program":             {"*", earlierProgramFile, []string{"--refresh"}, earlier},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			forEachFolder(t, filepath.Join(unfinishedDir, tc.folders), func(t *testing.T, dir string) {
				s, _ := restoreStack(t, dir)
				c := s.Cluster
				s.DeclareProgram(readJSON[sandbox.Program](t, dir, tc.program))
				api, ingress := c.LoadBalancer(APIName), c.LoadBalancer(IngressName)

				up := s.Up(tc.flags...)

				// What has no label and is no longer declared may stay, if a warning names it.
				got := slices.DeleteFunc(c.Contents(), func(line string) bool {
					part, mayStay := unlabelled[line]
					return mayStay && !slices.Contains(tc.want, line) && strings.Contains(WarningsOf(up), part+" is no longer declared, and is still there")
				})
				assert.ElementsMatch(t, tc.want, got)
				assertNeverInterrupted(c, api, "6443", DefaultSelector)
				assertNeverInterrupted(c, ingress, "80", "role=worker")
				s.AssertSettled("--refresh")
			})
		})
	}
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

		assert.Equal(t, []string{"change_algorithm"}, c.EffectsOf(func() { s.Up() }))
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

func TestTheUpgradesRunMayBeKilledOrRenameThings(t *testing.T) {
	t.Parallel()
	renamed := func(program sandbox.Program) { program.Resources["api"].Properties["hostname"] = "kube.example.com" }
	for name, tc := range map[string]struct {
		change func(sandbox.Program)
		killed bool
		record string
	}{
		"killed":                      {func(sandbox.Program) {}, true, "api"},
		"a new hostname":              {renamed, false, "kube"},
		"killed, then a new hostname": {renamed, true, "kube"},
		"a new name with an alias": {func(program sandbox.Program) {
			program.Resources["kube"] = WithOptions(program.Resources["api"], Inputs{"aliases": []Inputs{{"name": "api"}}})
			delete(program.Resources, "api")
		}, false, "api"},
	} {
		for _, release := range []string{"v0.1.0", "v0.1.0-format2-full"} {
			t.Run(name+"/"+release, func(t *testing.T) {
				t.Parallel()
				s, program := restoreStack(t, filepath.Join(releasesDir, release))
				c := s.Cluster
				want := c.Contents()
				s.DeclareProgram(withEarlierProbes(program))
				if tc.killed {
					s.UpKilledAfter(simulator.Fault{Method: http.MethodPut, Path: AnyRecord + "/api/*"})
				}

				tc.change(program)
				s.DeclareProgram(program)
				s.Up("--refresh")

				for i, line := range want {
					want[i] = strings.NewReplacer("record api ", "record "+tc.record+" ", " api.example", " "+tc.record+".example").Replace(line)
				}
				assert.ElementsMatch(t, want, c.Contents())
				if tc.record == "api" {
					c.AssertNoRecordDeleted()
				}
				s.AssertSettled()
			})
		}
	}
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

// forEachFolder runs a parallel subtest for each match of a pattern, which must have one.
func forEachFolder(t *testing.T, pattern string, test func(t *testing.T, dir string)) {
	t.Helper()
	dirs, err := filepath.Glob(pattern)
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			t.Parallel()
			test(t, dir)
		})
	}
}

func restoreStack(t *testing.T, dir string, options ...SceneOption) (*Stack, sandbox.Program) {
	t.Helper()
	c := NewCluster(t, options...)
	require.NoError(t, c.Restore(readJSON[json.RawMessage](t, dir, cloudFile)))
	s := c.FixtureStack()
	program := readJSON[sandbox.Program](t, dir, programFile)
	s.DeclareProgram(program)

	// `pulumi stack import` would drop the pending operations.
	export := readJSON[apitype.UntypedDeployment](t, dir, stateFile)
	checkpoint := map[string]any{
		"version":    export.Version,
		"checkpoint": map[string]any{"stack": "organization/" + sandbox.ProjectName + "/" + sandbox.StackName, "latest": export.Deployment},
	}
	require.NoError(t, os.WriteFile(s.StateFile(), IndentedJSON(t, checkpoint), 0o600))
	return s, program
}

func readJSON[T any](t *testing.T, dir, name string) (value T) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &value))
	return value
}

// assertNeverInterrupted asserts that no request has tried to delete or detach lb, or to take a port or selector off it.
func assertNeverInterrupted(c *Cluster, lb LoadBalancer, port, selector string) {
	c.T.Helper()
	for _, write := range c.Writes() {
		switch strings.TrimPrefix(write.Path, "/load_balancers/"+IDText(lb.ID)) {
		case "":
			assert.NotEqual(c.T, http.MethodDelete, write.Method, lb.Name)
		case "/actions/detach_from_network":
			assert.Fail(c.T, lb.Name+" was detached")
		case "/actions/delete_service":
			assert.NotRegexp(c.T, `\b`+port+`\b`, write.Body, lb.Name)
		case "/actions/remove_target":
			assert.NotContains(c.T, write.Body, selector, lb.Name)
		}
	}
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
			taker.DeclareAll(Resources{"next": {Type: sandbox.ComponentType, Properties: next}})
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
