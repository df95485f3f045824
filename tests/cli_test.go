package tests_test

import (
	"flag"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var chosenCLI = flag.String("cli", "", "run the Pulumi CLI at this `path`, which must be absolute")

func TestTheChosenCLIWritesTheState(t *testing.T) {
	t.Parallel()
	if *chosenCLI == "" {
		t.Skip("needs -cli")
	}
	s := newCluster(t).stack()
	command := exec.CommandContext(t.Context(), *chosenCLI, "version")
	command.Env = s.Environ()
	version, err := command.Output()
	require.NoError(t, err)
	s.declare(nil)

	up := s.up()

	state, err := s.State()
	require.NoError(t, err)
	assert.Equal(t, strings.TrimSpace(string(version)), state.Manifest.Version)
	assert.Empty(t, up.Messages("warning"))
}
