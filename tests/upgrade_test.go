package tests_test

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// Each release leaves a folder with a program, the state that it led to, and the project.
// Users have such state, so a folder is never edited. Add one with:
//
//	go test ./tests -run TestUpgrading -record-release v1.2.3
const (
	releasesDir = "testdata/releases"
	programFile = "program.json"
	stateFile   = "state.json"
	cloudFile   = "cloud.json"
)

var newRelease = flag.String("record-release", "", "record today's build under this `version` in "+releasesDir)

func TestUpgradingFromAnyReleaseChangesNothing(t *testing.T) {
	t.Parallel()
	if *newRelease != "" {
		recordRelease(t, filepath.Join(releasesDir, *newRelease))
	}
	releases, err := os.ReadDir(releasesDir)
	require.NoError(t, err)
	require.NotEmpty(t, releases)

	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) {
			t.Parallel()
			s, _ := restoreRelease(t, filepath.Join(releasesDir, release.Name()))

			s.settled()
			s.settled("--refresh")
			s.upChangesNothing()
			s.settled()
		})
	}
}

func TestAStackOfTheFirstReleaseLosesNoNameToAFailedRun(t *testing.T) {
	t.Parallel()
	s, program := restoreRelease(t, filepath.Join(releasesDir, "v0.1.0"))
	before := s.cluster.snapshot()
	public := program.Resources["public"].Properties

	public["hostname"], public["dnsZone"] = "public.example.com", "example.com"
	s.program(program)
	s.upLosingReplies(anyRecord)
	require.NotEqual(t, before, s.cluster.snapshot())
	delete(public, "hostname")
	delete(public, "dnsZone")
	s.program(program)
	s.up()

	assert.JSONEq(t, before, s.cluster.snapshot())
	s.settled()
}

func TestAStackOfTheFirstReleaseGetsBackARecordThatAKilledRunDeleted(t *testing.T) {
	t.Parallel()
	s, program := restoreRelease(t, filepath.Join(releasesDir, "v0.1.0"))
	zone, _, err := s.cluster.Client().Zone.GetByName(t.Context(), "example.com")
	require.NoError(t, err)
	before := s.cluster.addressRecords(zone.ID)
	internal := program.Resources["internal"].Properties

	delete(internal, "dnsZone")
	s.program(program)
	s.upKilledAfter(simulator.Fault{Method: http.MethodDelete, Path: anyRecord + "/*/*"})
	internal["dnsZone"] = "example.com"
	s.program(program)
	s.up()

	assert.Equal(t, before, s.cluster.addressRecords(zone.ID))
	s.settled()
}

func TestAComponentOfTheFirstReleaseCanBeRemovedWithNoRunBetween(t *testing.T) {
	t.Parallel()
	s, program := restoreRelease(t, filepath.Join(releasesDir, "v0.1.0"))
	for _, unprotected := range []string{"ingress", "internal", "public", "adopted"} {
		delete(program.Resources, unprotected)
	}
	s.program(program)

	s.up()

	assert.Len(t, s.cluster.LoadBalancers(), 2)
	s.settled()
}

func restoreRelease(t *testing.T, dir string) (*stack, sandbox.Program) {
	t.Helper()
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(dir, name))
		require.NoError(t, err)
		return content
	}
	c := newCluster(t)
	require.NoError(t, c.Restore(read(cloudFile)))

	s := c.stack()
	var program sandbox.Program
	require.NoError(t, json.Unmarshal(read(programFile), &program))
	s.program(program)
	state, err := filepath.Abs(filepath.Join(dir, stateFile))
	require.NoError(t, err)
	s.succeeded(s.Run(t.Context(), "stack", "import", "--file", state))
	return s, program
}

func recordRelease(t *testing.T, dir string) {
	t.Helper()
	require.NoDirExists(t, dir, "a recorded release is never overwritten")
	c := newCluster(t, withNodes(3, 2))
	s := c.stack()
	program := c.fullExample()
	s.program(program)
	s.up()

	cloud, err := c.Snapshot()
	require.NoError(t, err)
	files := map[string][]byte{programFile: indentedJSON(t, program), stateFile: s.portableState(), cloudFile: cloud}
	require.NoError(t, os.MkdirAll(dir, 0o755))
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o644))
	}
}

// fullExample has every kind of child, and leaves to their defaults the inputs that it can.
func (c *cluster) fullExample() sandbox.Program {
	c.AddZone("example.com")
	c.AddDedicatedServer("203.0.113.7")
	c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.network, Labels: map[string]string{"team": "web"}},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(80, 30080), forwarding(22, 2222)},
		selectors:    []string{"role=worker,cluster=prod"},
		servers:      c.controlPlanes[:1],
	})
	return sandbox.Program{Resources: resources{
		"api": c.component(inputs{
			"distribution": "rke2", "hostname": "api.example.com", "dnsZone": "example.com",
			"deleteProtection": true, "waitForHealthy": inputs{"minTargets": 3},
		}),
		"ingress": c.component(inputs{
			"role": "ingress", "includeControlPlanes": true,
			"serverIds": idTexts(c.workers...), "targetIps": []string{"203.0.113.7"},
			"services": []inputs{
				{"listenPort": 80, "protocol": "http"},
				{"listenPort": 443, "protocol": "https", "managedCertificateDomains": []string{"example.com", "www.example.com"}},
			},
		}),
		"internal": c.component(inputs{
			"name": "internal", "distribution": "kubeadm", "privateIp": "10.0.1.200", "publicInterface": false,
			"hostname": "internal.example.com", "dnsZone": "example.com",
		}),
		"public":  c.component(inputs{"name": "public", "distribution": "k0s", "subnetId": nil}),
		"shared":  c.component(inputs{"name": "shared", "role": "ingress", "cloudControllerManaged": true}),
		"adopted": c.component(inputs{"adopt": "legacy", "role": "ingress", "subnetId": nil}),
	}}
}

// portableState is the stack's export without what ties it to this machine.
func (s *stack) portableState() []byte {
	s.t.Helper()
	state, err := s.State()
	require.NoError(s.t, err)
	state.Manifest.Plugins = nil
	for i := range state.Resources {
		state.Resources[i].SourcePosition, state.Resources[i].StackTrace = "", nil
	}
	export := indentedJSON(s.t, apitype.UntypedDeployment{Version: apitype.DeploymentSchemaVersionCurrent, Deployment: indentedJSON(s.t, state)})

	root, err := filepath.Abs(checkout)
	require.NoError(s.t, err)
	for _, local := range []string{root, filepath.Dir(s.Dir()), "127.0.0.1"} {
		require.NotContains(s.t, string(export), local)
	}
	return export
}

func indentedJSON(t *testing.T, value any) []byte {
	t.Helper()
	content, err := json.MarshalIndent(value, "", "  ")
	require.NoError(t, err)
	return append(content, '\n')
}
