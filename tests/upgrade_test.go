package tests_test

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
)

// Each release leaves folders with a program, the state that it led to, and the project.
// Users have such state, so a folder is never edited. [TestRecordingARelease] adds them.
const (
	releasesDir   = "testdata/releases"
	unfinishedDir = "testdata/unfinished" // The last run of these stacks failed or was killed.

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
	probesOfFullExample = []probedPort{{"api", apiName, 9345}, {"internal", "internal", 6443}}
	// correctedProbes are, by folder, the services whose default probe has changed since.
	correctedProbes = map[string][]probedPort{
		"v0.1.0": probesOfFullExample, "v0.1.0-attempts": probesOfFullExample, "v0.1.0-format2-full": probesOfFullExample,
		"v0.1.0-format2-pool": {{"own", "own", 6443}},
	}
)

func TestUpgradingFromAnyReleaseOnlyCorrectsProbesInPlace(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*", func(t *testing.T, dir string) {
		s, _ := restoreStack(t, dir, withProbesEvery(quickProbes))
		s.upUpgrading(correctedProbes[filepath.Base(dir)])

		s.settled()
		s.upChangesNothing("--refresh")
	})
}

// upUpgrading asserts that a run updates these services, labels records and adds internal resources, does nothing else, and fails no request.
func (s *stack) upUpgrading(services []probedPort) {
	s.t.Helper()
	c := s.cluster
	c.listenOn(6443, 9345)
	var steps, urls []string
	for _, service := range services {
		steps = append(steps, fmt.Sprintf("update %s %s-service-%d", serviceType, service.component, service.port))
		urls = append(urls, fmt.Sprintf("http://%s:%d", c.loadBalancer(service.loadBalancer).privateIP(), service.port))
	}
	assertSteps := func(run sandbox.Result) {
		var taken []string
		for _, step := range run.Changes() {
			if !strings.HasPrefix(step.Type, "hcloudx:") || step.Op != "update" && step.Op != "create" {
				taken = append(taken, step.String())
			}
		}
		assert.ElementsMatch(s.t, steps, taken, run.Output)
	}

	assertSteps(s.preview())
	records := c.contents()
	reports := c.visitDuring(func() {
		effects := slices.DeleteFunc(c.effectsOf(func() { assertSteps(s.up()) }), func(effect string) bool { return effect == "PUT zones" })
		assert.ElementsMatch(s.t, slices.Repeat([]string{"update_service"}, len(services)), effects)
	}, urls...)

	assert.ElementsMatch(s.t, records, c.contents())
	for i, service := range services {
		assert.Empty(s.t, reports[i].Failures, urls[i])
		assert.Equal(s.t, probeOfAPI(6443), c.loadBalancer(service.loadBalancer).serviceOn(service.port).HealthCheck)
	}
}

func TestUpgradingChangesOnlyTheOutputsThatWereCorrected(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*", func(t *testing.T, dir string) {
		if strings.HasSuffix(dir, "-secrets") {
			return // A secret is encrypted anew in each run.
		}
		s, program := restoreStack(t, dir)
		s.program(withEarlierProbes(program))
		outputs := func() map[string]inputs {
			state, err := s.State()
			require.NoError(t, err)
			all := map[string]inputs{}
			for _, r := range state.Resources {
				if !r.Custom && r.Parent != "" {
					all[r.URN.Name()] = r.Outputs
				}
			}
			return all
		}
		want := outputs()
		for _, out := range want {
			if annotations, _ := out["serviceAnnotations"].(inputs); len(annotations) > 0 {
				annotations[annotationPrefix+"disable-private-ingress"] = "true"
			}
			if sans, ok := out["certSans"].([]any); ok {
				out["certSans"] = slices.DeleteFunc(sans, func(name any) bool { return name == "*.k0s.example.org" })
			}
		}

		assert.Subset(t, []string{"PUT zones"}, s.cluster.effectsOf(func() { s.up() }))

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
			in["services"] = []inputs{{"listenPort": 9345, "healthCheck": inputs{"port": 9345}}}
		case in["distribution"] == "kubeadm":
			in["services"] = []inputs{{"listenPort": 6443, "healthCheck": inputs{"statusCodes": []string{"200"}}}}
		case name == "own" && component.Type == sandbox.ComponentType:
			in["services"] = []inputs{{"listenPort": 6443, "healthCheck": inputs{"protocol": "tcp"}}}
		}
	}
	return program
}

// restoreFirstRelease returns the full example of the first release, with a program that changes no probe.
func restoreFirstRelease(t *testing.T) (*stack, sandbox.Program) {
	t.Helper()
	s, program := restoreStack(t, filepath.Join(releasesDir, "v0.1.0"))
	s.program(withEarlierProbes(program))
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
			s.program(withEarlierProbes(program))
			s.up()
		}

		s.destroy()

		assert.Empty(t, s.cluster.contents())
	})
}

func TestAnUnfinishedRunOfAnyReleaseIsFinishedOrReverted(t *testing.T) {
	t.Parallel()
	earlier := []string{
		"prod-control-plane at 10.0.1.254",
		"prod-control-plane: tcp 6443",
		"prod-control-plane: target private " + defaultSelector,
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
		"added: target private " + defaultSelector,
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
				c := s.cluster
				s.program(readJSON[sandbox.Program](t, dir, tc.program))
				api, ingress := c.loadBalancer(apiName), c.loadBalancer(ingressName)

				up := s.up(tc.flags...)

				// What has no label and is no longer declared may stay, if a warning names it.
				got := slices.DeleteFunc(c.contents(), func(line string) bool {
					part, mayStay := unlabelled[line]
					return mayStay && !slices.Contains(tc.want, line) && strings.Contains(warningsOf(up), part+" is no longer declared, and is still there")
				})
				assert.ElementsMatch(t, tc.want, got)
				c.assertNeverInterrupted(api, "6443", defaultSelector)
				c.assertNeverInterrupted(ingress, "80", "role=worker")
				s.settled("--refresh")
			})
		})
	}
}

func TestSecretsOfAnyReleaseStaySecretInAnUpdate(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*-secrets", func(t *testing.T, dir string) {
		s, program := restoreStack(t, dir)
		program.Resources["api"].Properties["labelSelectors"] = []string{defaultSelector}
		s.program(program)

		up := s.up("--diff")

		assert.Equal(t, []string{"private " + defaultSelector}, s.cluster.loadBalancer("bilby").routes())
		secrets := []string{"bilby", "10.0.1.200", "dingo", "quokka", "wombat.example", "30443"}
		assertNoneShown(t, "the output of up", up.Output, secrets)
		assertNoneShown(t, "the state", s.rawState(), secrets)
	})
}

func TestAPortThatAnyReleaseRemovedStaysWhenItIsAddedByHand(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*-replaced-service", func(t *testing.T, dir string) {
		s, program := restoreStack(t, dir)
		c := s.cluster
		_, _, err := c.Client().LoadBalancer.AddService(t.Context(), &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID}, forwarding(9090, 9090))
		require.NoError(t, err)
		program.Resources["api"].Properties["algorithm"] = "least_connections"
		s.program(program)

		assert.Equal(t, []string{"change_algorithm"}, c.effectsOf(func() { s.up() }))
		assert.Equal(t, []int{80, 6443, 8080, 9090}, c.loadBalancer(apiName).ports())
	})
}

func TestAComponentOfTheFirstReleaseCanBeRemovedWithNoRunBetween(t *testing.T) {
	t.Parallel()
	s, program := restoreFirstRelease(t)
	for _, unprotected := range []string{"ingress", "internal", "public", "adopted"} {
		delete(program.Resources, unprotected)
	}
	s.program(program)

	s.up()

	assert.Len(t, s.cluster.LoadBalancers(), 2)
	s.settled()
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
			program.Resources["kube"] = withOptions(program.Resources["api"], inputs{"aliases": []inputs{{"name": "api"}}})
			delete(program.Resources, "api")
		}, false, "api"},
	} {
		for _, release := range []string{"v0.1.0", "v0.1.0-format2-full"} {
			t.Run(name+"/"+release, func(t *testing.T) {
				t.Parallel()
				s, program := restoreStack(t, filepath.Join(releasesDir, release))
				c := s.cluster
				want := c.contents()
				s.program(withEarlierProbes(program))
				if tc.killed {
					s.upKilledAfter(simulator.Fault{Method: http.MethodPut, Path: anyRecord + "/api/*"})
				}

				tc.change(program)
				s.program(program)
				s.up("--refresh")

				for i, line := range want {
					want[i] = strings.NewReplacer("record api ", "record "+tc.record+" ", " api.example", " "+tc.record+".example").Replace(line)
				}
				assert.ElementsMatch(t, want, c.contents())
				if tc.record == "api" {
					c.assertNoRecordDeleted()
				}
				s.settled()
			})
		}
	}
}

func TestTheTargetsOfAnyReleaseReturnOnAReplacedLoadBalancer(t *testing.T) {
	t.Parallel()
	forEachFolder(t, releasesDir+"/*-replaced-service", func(t *testing.T, dir string) {
		s, program := restoreStack(t, dir)
		program.Resources["api"].Properties["location"] = "hel1"
		s.program(program)

		s.up()

		assert.Equal(t, s.cluster.controlPlanes, s.cluster.loadBalancer(apiName).servers())
		s.upChangesNothing("--refresh")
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

func restoreStack(t *testing.T, dir string, options ...sceneOption) (*stack, sandbox.Program) {
	t.Helper()
	c := newCluster(t, options...)
	require.NoError(t, c.Restore(readJSON[json.RawMessage](t, dir, cloudFile)))
	s := c.fixtureStack()
	program := readJSON[sandbox.Program](t, dir, programFile)
	s.program(program)

	// `pulumi stack import` would drop the pending operations.
	export := readJSON[apitype.UntypedDeployment](t, dir, stateFile)
	checkpoint := map[string]any{
		"version":    export.Version,
		"checkpoint": map[string]any{"stack": "organization/" + sandbox.ProjectName + "/" + sandbox.StackName, "latest": export.Deployment},
	}
	require.NoError(t, os.WriteFile(s.StateFile(), indentedJSON(t, checkpoint), 0o600))
	return s, program
}

func readJSON[T any](t *testing.T, dir, name string) (value T) {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(content, &value))
	return value
}

// contents lists what components can make in the project. It has no IDs or public addresses,
// since a leftover may be taken over or made again.
func (c *cluster) contents() (lines []string) {
	c.t.Helper()
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	holders := map[string]string{}
	for _, live := range c.LoadBalancers() {
		lb := loadBalancer{live}
		add("%s at %s", lb.Name, lb.privateIP())
		for _, service := range lb.Services {
			add("%s: %s %d", lb.Name, service.Protocol, service.ListenPort)
		}
		for _, route := range lb.routes() {
			add("%s: target %s", lb.Name, route)
		}
		for address, name := range map[string]string{lb.PublicNet.IPv4.IP: lb.PublicNet.IPv4.DNSPtr, lb.PublicNet.IPv6.IP: lb.PublicNet.IPv6.DNSPtr} {
			holders[address] = lb.Name
			if strings.HasSuffix(name, ".example.com") {
				add("%s: reverse DNS %s", lb.Name, name)
			}
		}
	}

	zones, err := c.Client().Zone.All(c.t.Context())
	require.NoError(c.t, err)
	for _, zone := range zones {
		for record, address := range c.addressRecords(zone.ID) {
			add("record %s: %s", record, holders[address])
		}
	}
	certificates, err := c.Client().Certificate.All(c.t.Context())
	require.NoError(c.t, err)
	for _, certificate := range certificates {
		add("certificate %v", certificate.DomainNames)
	}
	return lines
}

// assertNeverInterrupted asserts that no request has tried to delete or detach lb, or to take a port or selector off it.
func (c *cluster) assertNeverInterrupted(lb loadBalancer, port, selector string) {
	c.t.Helper()
	for _, write := range c.Writes() {
		switch strings.TrimPrefix(write.Path, "/load_balancers/"+idText(lb.ID)) {
		case "":
			assert.NotEqual(c.t, http.MethodDelete, write.Method, lb.Name)
		case "/actions/detach_from_network":
			assert.Fail(c.t, lb.Name+" was detached")
		case "/actions/delete_service":
			assert.NotRegexp(c.t, `\b`+port+`\b`, write.Body, lb.Name)
		case "/actions/remove_target":
			assert.NotContains(c.t, write.Body, selector, lb.Name)
		}
	}
}
