package engine_test

import (
	"bytes"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestTheStateIsAskedForAgainIfItCannotBeRead(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	// A file backend empties this file for a moment whenever it writes a checkpoint. A preview writes none, so the moment is ours to pick.
	attributes := s.StateFile() + ".attrs"
	whole, err := os.ReadFile(attributes)
	require.NoError(t, err)
	emptyFor := func(d time.Duration) {
		c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/load_balancers", After: func() {
			assert.NoError(t, os.Truncate(attributes, 0))
			restore := time.AfterFunc(d, func() { _ = os.WriteFile(attributes, whole, 0o600) })
			t.Cleanup(func() { restore.Stop() })
		}})
	}

	emptyFor(500 * time.Millisecond)
	s.AssertSettled()

	emptyFor(time.Hour)
	s.AssertFailed(s.TryPreview(), "asking Pulumi what the stack's state holds", "EOF", "Check that the backend can be read")
}

// It is not parallel, since a process that another test starts meanwhile would keep the edited program busy.
func TestAnEngineThatWillNotDoIsRefusedBeforeAnyWrite(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("other systems refuse to run a program that has been edited")
	}
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	cli := s.CLI()
	version := bytes.TrimPrefix(bytes.TrimSpace([]byte(s.Run(t.Context(), "version").Output)), []byte("v"))
	original, err := os.ReadFile(cli)
	require.NoError(t, err)

	// Compiling another engine would take minutes, so this one is edited to report an old version, or to lack a function.
	for refusal, edit := range map[string][2]string{
		"hcloudx needs Pulumi 3.277.0 or later":                 {string(version), "3.246.0"},
		"lacks the function readStackResourceOutputs, by which": {":readStackResourceOutputs", ":noSuchFunctionAnyLonger_"},
	} {
		edited := filepath.Join(t.TempDir(), "pulumi")
		require.NoError(t, os.WriteFile(edited, bytes.ReplaceAll(original, []byte(edit[0]), []byte(edit[1])), 0o700))
		up := exec.CommandContext(t.Context(), edited, "up", "--yes", "--skip-preview", "--non-interactive")
		up.Dir, up.Env = s.Dir(), s.Environ()

		output, err := up.CombinedOutput()

		require.Error(t, err)
		assert.Contains(t, string(output), refusal)
		assert.Empty(t, c.Writes())
	}
}
