package harness

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

func WarningsOf(result sandbox.Result) string { return strings.Join(result.Messages("warning"), "\n") }

// TimesSaid counts a fragment in a command's diagnostics. Its output also has them in the progress lines.
func TimesSaid(result sandbox.Result, severity, fragment string) int {
	return strings.Count(strings.Join(result.Messages(severity), "\n"), fragment)
}

// AssertHidden asserts that neither a command's output nor the stack's state shows a secret.
func (s *Stack) AssertHidden(secret string, result sandbox.Result) {
	s.T.Helper()
	state, err := os.ReadFile(s.StateFile())
	require.NoError(s.T, err)
	assert.NotContains(s.T, string(state), secret)
	assert.NotContains(s.T, result.Output, secret)
}

// ComplaintsOf returns a run's errors and warnings, without the steps that it lists.
func ComplaintsOf(result sandbox.Result) string {
	return strings.Join(slices.Concat(result.Messages("error"), result.Messages("warning")), "\n")
}

const PublicAPINote = "Hetzner's firewalls do not cover load balancers"

// AssertWarnings asserts that a command gave one warning for each fragment, and no other.
func AssertWarnings(t *testing.T, result sandbox.Result, fragments ...string) {
	t.Helper()
	warnings := result.Messages("warning")
	assert.Len(t, warnings, len(fragments))
	for _, fragment := range fragments {
		found := slices.ContainsFunc(warnings, func(warning string) bool { return strings.Contains(warning, fragment) })
		assert.True(t, found, "no warning says %q:\n%s", fragment, result.Output)
	}
}

// AssertNoneShown looks for whole words in any case: a short secret would turn up inside ciphertext by chance.
func AssertNoneShown(t *testing.T, where, text string, secrets []string) {
	t.Helper()
	for _, secret := range secrets {
		word := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(secret) + `\b`)
		if at := word.FindStringIndex(text); at != nil {
			assert.Fail(t, where+" shows "+secret, text[max(0, at[0]-200):at[1]])
		}
	}
}

func (s *Stack) RawState() string {
	s.T.Helper()
	state, err := os.ReadFile(s.StateFile())
	require.NoError(s.T, err)
	return string(state)
}
