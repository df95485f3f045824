package changes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about a load balancer that is declared as lb11, and was resized to lb31 in an emergency.

func liveType(c *Cluster) string { return c.LoadBalancer(APIName).LoadBalancerType.Name }

func assertWarnsOfResize(t *testing.T, result sandbox.Result, more ...string) {
	t.Helper()
	for _, fragment := range append(more, "lb31", "lb11") {
		assert.Contains(t, WarningsOf(result), fragment)
	}
}

func TestAResizeByHandOutlastsALabelEditAndCanBeDeclared(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	c.Resize("lb31")

	s.Declare(Relabelled)
	assertWarnsOfResize(t, s.Up(), "--refresh")
	assert.Equal(t, "lb31", liveType(c))
	assert.Equal(t, "web", c.LoadBalancer(APIName).Labels["team"])

	// That update has read lb31 into the state, so the engine now plans to put lb11 back.
	preview := s.Preview()
	assert.Contains(t, Describe(preview.Changes()), "update "+LoadBalancerType+" api")
	assertWarnsOfResize(t, preview)

	s.Declare(Inputs{"labels": Relabelled["labels"], "type": "lb31"})
	assert.Empty(t, WarningsOf(s.Up()))
	assert.Equal(t, "lb31", liveType(c))
}

func TestAResizeByHandOutlastsAMistypedTypeUntilARefresh(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"type": "lb11"})
	s.Up()
	c.Resize("lb31")
	s.Declare(Inputs{"type": "lb111"})
	s.AssertFailed(s.TryUp(), "lb111")

	s.Declare(Inputs{"type": "lb11"})
	assert.Empty(t, c.WritesDuring(func() { assertWarnsOfResize(t, s.Up(), "--refresh") }))

	s.Up("--refresh")
	assert.Equal(t, "lb11", liveType(c))
}
