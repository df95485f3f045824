package upgrade_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/apitype"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// Each release leaves folders with a program, the state that it led to, and the project.
// Users have such state, so a folder is never edited. [TestRecordingARelease] adds them.
const (
	releasesDir        = "testdata/releases"
	unfinishedDir      = "testdata/unfinished"   // The last run of these stacks failed or was killed.
	failedWaitsDir     = "testdata/failed-waits" // The last run of these stacks failed its wait for health.
	programFile        = "program.json"
	earlierProgramFile = "earlier-program.json" // Of the last run that finished, in an unfinished stack.
	stateFile          = "state.json"
	cloudFile          = "cloud.json"
)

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
