package upgrade_test

import (
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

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

func TestAFailedWaitOfAnyReleaseStillKeepsTheOldTargetsAndIsReverted(t *testing.T) {
	t.Parallel()
	forEachFolder(t, failedWaitsDir+"/*", func(t *testing.T, dir string) {
		s, _ := restoreStack(t, dir, WithProbesEvery(QuickProbes))
		c := s.Cluster
		c.ListenOn(80, 6443)
		s.Setenv(HealthTimeout, "2s")

		report := c.VisitDuring(func() {
			up := s.TryUp("--continue-on-error")
			s.AssertFailed(up, "port 6443 served before this run")
			assert.Contains(t, WarningsOf(up), "no target is healthy on port 80")

			s.DeclareProgram(readJSON[sandbox.Program](t, dir, earlierProgramFile))
			s.Up()
		}, c.PublicURL(APIName, 6443))[0]

		assert.Empty(t, report.Failures)
		assert.Equal(t, []string{"private " + DefaultSelector}, c.LoadBalancer(APIName).Routes())
		c.AwaitAnswers(c.PublicURL(IngressName, 80))
		s.AssertSettled("--refresh")
	})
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
