package reliance

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// serverWithDependents declares a server that a new generation replaces. The probe answers "replace" for the member
// when its key is unknown, and "no change" for the guard.
func serverWithDependents(generation string) program {
	return func(s *scope) {
		server := s.resource("server", key(generation))
		// As in hcloudx, the value is a constant, and only its dependency leads to the server.
		constant := pulumi.OutputWithDependencies(s.ctx.Context(), pulumi.String("constant").ToStringOutput(), server)
		s.resource("member", pulumi.Map{"key": constant, "note": pulumi.String(generation)})
		s.resource("guard", pulumi.Map{"serverId": server.ID()})
		s.resource("bystander", nil, pulumi.DependsOn([]pulumi.Resource{server}))
	}
}

func TestDependentsAreAskedBeforeAResourceIsDeletedForReplacement(t *testing.T) {
	s := pin(t, reliance{
		engine: "Before it deletes a resource to replace it, the engine calls `Diff` on each resource with an input " +
			"that depends on it. That input is unknown, and the others are as stored. A dependent that answers " +
			"\"replace\" is deleted first, and the other dependents stay.",
		dependent: "A `NodeTarget` drains its server before the server is replaced, and a load balancer leaves its " +
			"subnet before the subnet is replaced. The other targets stay in place.",
	})
	s.deploy(serverWithDependents("first"))

	replacement := s.deploy(serverWithDependents("second"))

	assert.Equal(t, map[string]any{"key": plugin.UnknownStringValue, "note": "first"},
		replacement.first("Diff member").inputs)
	assert.Equal(t, []string{"Delete member", "Delete server", "Create server", "Create member"}, replacement.writes())
}

func TestAnErrorFromADependentsDiffStopsAReplacement(t *testing.T) {
	s := pin(t, reliance{
		engine: "If a dependent's `Diff` fails when the engine asks it before a replacement, the run stops before " +
			"anything is deleted, even under `--continue-on-error`.",
		dependent: "The guard refuses to replace a protected load balancer, and a `NodeTarget` refuses to give up " +
			"its server while too few others are healthy.",
	})
	s.deploy(serverWithDependents("first"))

	for _, flag := range []string{"--continue-on-error=false", "--continue-on-error"} {
		s.intercept = on("Diff guard", errRefused)
		refused := s.up(serverWithDependents("second"), flag)

		require.ErrorContains(t, refused.Err, errRefused.Error(), flag)
		assert.Empty(t, refused.writes(), flag)
	}
}

func TestReplaceOnInitErrorReplacesAHalfMadeResource(t *testing.T) {
	s := pin(t, reliance{
		engine: "The option `replaceOnChanges: [\"#initerror\"]` replaces a resource whose creation failed halfway, " +
			"and leaves any other alone.",
		dependent: "A load balancer or other part that Hetzner accepted and then failed to make is made again by " +
			"the next run.",
	})
	declare := func(s *scope) {
		options := pulumi.Composite(pulumi.ReplaceOnChanges([]string{"#initerror"}), pulumi.DeleteBeforeReplace(true))
		whole := s.resource("whole", nil, options)
		s.resource("half", nil, options, pulumi.DependsOn([]pulumi.Resource{whole}))
	}
	s.intercept = on("Create half", errHalfway)
	require.ErrorContains(t, s.up(declare).Err, errHalfway.Error())

	assert.Equal(t, []string{"Delete half", "Create half"}, s.deploy(declare).writes())
}
