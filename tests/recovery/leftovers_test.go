package recovery_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These tests are about what a run made in the cloud and never recorded, when no later run wants it.

func TestACertificateThatAFailedRunMadeGoesWhenItIsNoLongerDeclared(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddZone("example.com")
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	before := c.Dump()

	s.Declare(Secured)
	s.UpLosingReplies("/certificates")
	require.NotEqual(t, before, c.Dump())
	s.Declare(nil)

	assert.Contains(t, WarningsOf(s.Up()), "was made by a run that did not finish")
	assert.JSONEq(t, before, c.Dump())
	s.AssertSettled("--refresh")
}

func TestAPartWithNoLabelThatAKilledRunMadeIsNamedUntilItIsDeclaredAndRemoved(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared   Inputs
		last, part string
	}{
		"reverse DNS": {Inputs{"hostname": "api.example.com"}, AnyPointer, "the reverse DNS name api.example.com"},
		"service":     {Inputs{"services": ListeningOn(8080)}, AnyNewService, "the service on port 8080"},
		"target":      {Inputs{"labelSelectors": []string{DefaultSelector, "pool=a"}}, "/load_balancers/*/actions/add_target", `selector "pool=a"`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := c.NewStack()
			s.Declare(nil)
			s.Up()
			before := c.Dump()
			s.Declare(tc.declared)
			s.UpKilledAfter(simulator.Fault{Path: tc.last})

			s.Declare(nil)
			for range 2 {
				assert.Contains(t, WarningsOf(s.Up()), tc.part+" is no longer declared, and is still there")
			}

			s.Declare(tc.declared)
			s.Up()
			s.Declare(nil)
			s.Up()
			assert.JSONEq(t, before, c.Dump())
			assert.NotContains(t, WarningsOf(s.Preview()), "still there")
		})
	}
}

func TestADestroyRemovesWhatAFailedRunMade(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		declared Inputs
		lost     string
	}{
		"load balancer": {nil, "/load_balancers"},
		"certificate":   {Secured, "/certificates"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithSimulator(simulator.Options{ActionTime: 400 * time.Millisecond}))
			c.AddZone("example.com")
			before := c.Dump()
			s := c.NewStack()
			s.Declare(tc.declared)
			s.UpLosingReplies(tc.lost)
			require.NotEqual(t, before, c.Dump())

			s.Destroy()

			assert.JSONEq(t, before, c.Dump())
		})
	}
}
