package reliance

import (
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

func TestAComponentThatRegistersNothingIsGivenItsParentsProviders(t *testing.T) {
	s := pin(t, reliance{
		engine: "A remote component may register nothing, not even itself. It is given the providers that its " +
			"parent passes down, its outputs reach the caller, and the state keeps no trace of it.",
		dependent: "In YAML and other languages that leave inheritance to the engine, a component finds its " +
			"parent's hcloud provider this way. Its own requests then go to the same project as its children's.",
	})

	s.deploy(func(s *scope) {
		provider, parent := s.provider("explicit", nil), &pulumi.ResourceState{}
		s.check(s.ctx.RegisterComponentResource("test:index:Parent", "parent", parent, pulumi.Providers(provider)))
		// The Go SDK would pass the provider down by itself.
		s.check(s.withMonitor(func(monitor pulumirpc.ResourceMonitorClient) error {
			echo, err := monitor.RegisterResource(s.ctx.Context(), &pulumirpc.RegisterResourceRequest{
				Type: componentType, Name: "echo", Parent: s.urnOf(parent), Remote: true,
			})
			assert.Equal(t, s.referenceOf(provider), echo.GetObject().AsMap()["provider"])
			return err
		}))
	}, "--skip-preview=false")

	assert.NotContains(t, s.stored(), "echo")
}

func TestDeletionsComeAfterEveryConstruct(t *testing.T) {
	s := pin(t, reliance{
		engine: "The engine deletes what has left the program only after every component has been constructed, " +
			"even if the deleted resource was the child of a component that finished earlier.",
		dependent: "A deletion can tell whether its load balancer or its node is still in the program, and whether " +
			"another component has taken over its target or its DNS name.",
	})
	s.deploy(func(s *scope) {
		s.component("early", func(c *scope) error { c.resource("old", nil); return nil })
	})

	result := s.deploy(func(s *scope) {
		s.urnOf(s.component("early", func(*scope) error { return nil }))
		s.component("late", func(*scope) error { time.Sleep(headStart); return nil })
	})

	assert.Equal(t, []string{"Construct early", "Construct late", "Delete old"}, result.only("Construct", "Delete"))
}

func TestDestroyWithTheProgramConstructsFirstAndOnlyDeletes(t *testing.T) {
	s := pin(t, reliance{
		engine: "`pulumi destroy --run-program` constructs the components before it deletes anything, and calls " +
			"no `Create` or `Update`, even for a child that is new or has changed.",
		dependent: "A destroy can use a newer token than the stored one, and neither changes a load balancer nor " +
			"waits for health on its way.",
	})
	s.deploy(func(s *scope) {
		s.component("balancer", func(c *scope) error { c.resource("changed", value("old")); return nil })
	})

	result := s.run(func(s *scope) {
		s.component("balancer", func(c *scope) error {
			c.urnOf(c.resource("changed", value("new")))
			c.urnOf(c.resource("added", nil))
			return nil
		})
	}, sandbox.Unattended("destroy", "--run-program")...)

	require.NoError(t, result.Err)
	assert.Equal(t, []string{"Construct balancer", "Delete changed"},
		result.only("Construct", "Create", "Update", "Delete"))
}
