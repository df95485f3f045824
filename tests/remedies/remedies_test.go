package remedies_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// A remedyCase provokes messages of docs/errors.md, does what the page advises, and checks the outcome.
type remedyCase struct {
	name   string
	quotes []string // As the page has them. Each must be in a result that the case passes to hears.
	scene  []SceneOption
	follow func(*remedyRun)
}

type remedyRun struct {
	*Stack
	*testing.T
	c     *Cluster
	heard strings.Builder
}

var remedyCases = [][]remedyCase{
	remediesForAccess, remediesForNetworks, remediesForTargets, remediesForAdoption, remediesForNames, remediesForState, remediesForWarnings,
}

func TestFollowingARemedySucceeds(t *testing.T) {
	t.Parallel()
	for _, topic := range remedyCases {
		for _, tc := range topic {
			t.Run(tc.name, func(t *testing.T) {
				t.Parallel()
				c := NewCluster(t, tc.scene...)
				r := &remedyRun{Stack: c.NewStack(), T: t, c: c}

				tc.follow(r)

				for _, quote := range tc.quotes {
					assert.True(t, remedyPattern(quote).MatchString(r.heard.String()), "no message says %q:\n%s", quote, &r.heard)
				}
			})
		}
	}
}

// remedyPattern matches what the page quotes, in which "…" stands for anything.
func remedyPattern(quote string) *regexp.Regexp {
	return regexp.MustCompile(strings.ReplaceAll(regexp.QuoteMeta(quote), "…", ".+"))
}

// hears keeps the messages of a command that comes before the remedy.
func (r *remedyRun) hears(result sandbox.Result) {
	r.heard.WriteString(ComplaintsOf(result) + "\n" + strings.Join(result.Messages("info"), "\n") + "\n")
}

func (r *remedyRun) failsWith(result sandbox.Result) {
	r.Helper()
	require.Error(r, result.Err, result.Output)
	r.hears(result)
}

// mistake declares inputs that the preview must refuse.
func (r *remedyRun) mistake(in Inputs) {
	r.Helper()
	r.Declare(in)
	r.failsWith(r.TryPreview())
}

func (r *remedyRun) deploy(in Inputs) sandbox.Result {
	r.Helper()
	r.Declare(in)
	return r.Up()
}

func (r *remedyRun) api() LoadBalancer {
	r.Helper()
	return r.c.LoadBalancer(APIName)
}

// accepted asserts that a change made as in Hetzner's console went through.
func (r *remedyRun) accepted(_, _ any, err error) {
	r.Helper()
	require.NoError(r, err)
}
