package tests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// These tests are about a load balancer that is declared as lb11, and was resized to lb31 in an emergency.

var relabelled = inputs{"labels": inputs{"team": "web"}}

func (c *cluster) liveType() string { return c.loadBalancer(apiName).LoadBalancerType.Name }

func assertWarnsOfResize(t *testing.T, result sandbox.Result, more ...string) {
	t.Helper()
	for _, fragment := range append(more, "lb31", "lb11") {
		assert.Contains(t, warningsOf(result), fragment)
	}
}

func TestAResizeByHandOutlastsALabelEditAndCanBeDeclared(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	c.resize("lb31")

	s.declare(relabelled)
	assertWarnsOfResize(t, s.up(), "--refresh")
	assert.Equal(t, "lb31", c.liveType())
	assert.Equal(t, "web", c.loadBalancer(apiName).Labels["team"])

	// That update has read lb31 into the state, so the engine now plans to put lb11 back.
	preview := s.preview()
	assert.Contains(t, describe(preview.Changes()), "update "+loadBalancerType+" api")
	assertWarnsOfResize(t, preview)

	s.declare(inputs{"labels": relabelled["labels"], "type": "lb31"})
	assert.Empty(t, warningsOf(s.up()))
	assert.Equal(t, "lb31", c.liveType())
}

func TestAResizeByHandOutlastsAMistypedTypeUntilARefresh(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"type": "lb11"})
	s.up()
	c.resize("lb31")
	s.declare(inputs{"type": "lb111"})
	s.failed(s.tryUp(), "lb111")

	s.declare(inputs{"type": "lb11"})
	assert.Empty(t, c.writesDuring(func() { assertWarnsOfResize(t, s.up(), "--refresh") }))

	s.up("--refresh")
	assert.Equal(t, "lb11", c.liveType())
}

func TestAnOldServiceGoesFirstOnlyIfTheRunUndoesAResize(t *testing.T) {
	t.Parallel()
	serving := func(last int) inputs {
		return inputs{"services": []inputs{{"listenPort": 81}, {"listenPort": 82}, {"listenPort": 83}, {"listenPort": last}}}
	}
	for flag, want := range map[string][]string{
		"--refresh=false": {"add_service", "delete_service"},
		"--refresh":       {"delete_service", "change_type", "add_service"},
	} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stack()
			s.declare(serving(84))
			s.up()
			c.resize("lb31")

			s.declare(serving(85))

			assert.Equal(t, want, c.effectsOf(func() { s.up(flag) }))
			assert.Equal(t, []int{81, 82, 83, 85, 6443}, c.loadBalancer(apiName).ports())
		})
	}
}
