package engine_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestTheChosenCLIWritesTheState(t *testing.T) {
	t.Parallel()
	if *ChosenCLI == "" {
		t.Skip("needs -cli")
	}
	s := NewCluster(t).NewStack()
	command := exec.CommandContext(t.Context(), *ChosenCLI, "version")
	command.Env = s.Environ()
	version, err := command.Output()
	require.NoError(t, err)
	s.Declare(nil)

	up := s.Up()

	state, err := s.State()
	require.NoError(t, err)
	assert.Equal(t, strings.TrimSpace(string(version)), state.Manifest.Version)
	AssertWarnings(t, up)
}
