package reliance

import (
	"cmp"
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFailedConstructStopsAllDeletionsUnderContinueOnError(t *testing.T) {
	s := pin(t, reliance{
		engine: "Under `--continue-on-error`, a component whose `Construct` fails still stops every deletion.",
		dependent: "A component that refuses its inputs, or whose part has failed, loses none of the children that " +
			"it did not get to register.",
	})
	s.deploy(func(s *scope) {
		s.resource("unrelated", nil)
		s.component("balancer", func(c *scope) error { c.resource("target", nil); return nil })
	})

	result := s.up(func(s *scope) {
		s.component("balancer", func(*scope) error { return errRefused })
	}, "--continue-on-error")

	require.ErrorContains(t, result.Err, errRefused.Error())
	assert.Empty(t, result.writes())
}

func TestOutputsOfAFailedOrSkippedStepAreUnknownUnderContinueOnError(t *testing.T) {
	s := pin(t, reliance{
		engine: "Under `--continue-on-error`, the Go SDK reports no error for a step that failed or was skipped. " +
			"It makes the ID of such a creation unknown, and any output that such an update did not return.",
		dependent: "A component notices that one of its parts has failed, and stops the run before the engine " +
			"deletes the old targets.",
	})
	s.deploy(func(s *scope) {
		s.component("balancer", func(c *scope) error {
			for _, name := range []string{"updated", "failed", "skipped"} {
				c.resource(name, value("old"))
			}
			return nil
		})
	})
	s.intercept = func(ctx context.Context, c call) error {
		return cmp.Or(on("Update failed", errHalfway)(ctx, c), on("Create refused", errRefused)(ctx, c))
	}

	known := make(chan map[string]bool, 1)
	result := s.up(func(s *scope) {
		s.component("balancer", func(c *scope) error {
			failed := c.resource("failed", value("new"))
			afterFailed := pulumi.DependsOn([]pulumi.Resource{failed})
			known <- map[string]bool{
				"successful update": c.await(c.resource("updated", value("new")).Absent).Known,
				"failed update":     c.await(failed.Absent).Known,
				"skipped update":    c.await(c.resource("skipped", value("new"), afterFailed).Absent).Known,
				"failed creation":   c.await(c.resource("refused", nil).ID()).Known,
				"skipped creation":  c.await(c.resource("unmade", nil, afterFailed).ID()).Known,
			}
			assert.NoError(t, c.err)
			return nil
		})
	}, "--continue-on-error")

	require.ErrorContains(t, result.Err, errHalfway.Error())
	assert.ElementsMatch(t, []string{"Update updated", "Update failed", "Create refused"}, result.writes())
	require.Len(t, known, 1, "the component got no answer for one of its children")
	assert.Equal(t, map[string]bool{
		"successful update": true,
		"failed update":     false, "skipped update": false, "failed creation": false, "skipped creation": false,
	}, <-known)
}
