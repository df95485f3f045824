package reliance

import (
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/plugin"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/sig"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// builtin calls one of the engine's own functions.
func (s *scope) builtin(function, argument, value string) (answer map[string]any, err error) {
	err = s.withMonitor(func(monitor pulumirpc.ResourceMonitorClient) error {
		reply, err := monitor.Invoke(s.ctx.Context(), &pulumirpc.ResourceInvokeRequest{
			Tok: "pulumi:pulumi:" + function, Args: stringStruct(argument, value),
		})
		answer = reply.GetReturn().AsMap()
		return err
	})
	return answer, err
}

// readState tries again as hcloudx does, since a file backend cannot be read while the engine writes to it.
func (s *scope) readState() map[string]any {
	name := s.ctx.Organization() + "/" + s.ctx.Project() + "/" + s.ctx.Stack()
	for pause := 50 * time.Millisecond; ; pause *= 2 {
		answer, err := s.builtin("readStackResourceOutputs", "stackName", name)
		if err == nil || pause > 2*time.Second {
			s.check(err)
			byURN, _ := answer["outputs"].(map[string]any)
			return byURN
		}
		time.Sleep(pause)
	}
}

func (s *scope) getResource(urn string) map[string]any {
	answer, err := s.builtin("getResource", "urn", urn)
	s.check(err)
	return answer
}

// outputsOf looks a resource up through the SDK's URN option, which calls getResource.
func (s *scope) outputsOf(r pulumi.Resource) any {
	urn, found := resource.URN(s.urnOf(r)), &probeResource{}
	s.check(s.ctx.RegisterResource(urn.Type().String(), urn.Name(), nil, found, pulumi.URN_(string(urn))))
	return s.await(found.Outputs).Value
}

func TestAStackCanReadItsOwnState(t *testing.T) {
	s := pin(t, reliance{
		engine: "The built-in function `readStackResourceOutputs` maps each URN in the stack's own latest checkpoint " +
			"to its outputs, and keeps secrets marked. It works in a preview, and in a stack's first update.",
		dependent: "The components learn from it which parts the state holds, and so what to import, what to take " +
			"over, and what a failed run has left behind.",
	})
	s.deploy(func(s *scope) {
		assert.NotContains(t, s.readState(), urn("old"))
		s.resource("old", pulumi.Map{"value": pulumi.String("plain"), "token": pulumi.ToSecret("hidden")})
	})

	var seen []any
	s.deploy(func(s *scope) {
		entry, _ := s.readState()[urn("old")].(map[string]any)
		seen = append(seen, entry["outputs"])
	}, "--skip-preview=false")

	outputs := map[string]any{"value": "plain", "token": map[string]any{sig.Key: sig.Secret, "value": "hidden"}}
	assert.Equal(t, []any{outputs, outputs}, seen, "the outputs in the preview, and in the update")
}

func TestARegisteredResourceCanBeLookedUp(t *testing.T) {
	s := pin(t, reliance{
		engine: "The built-in function `getResource` gives the outputs and the provider of a resource that the run " +
			"has registered, in a preview too. For a provider, the outputs are its configuration.",
		dependent: "A component finds the token of an explicit hcloud provider, the provider of its parent, and the " +
			"type and image of a server, which show a resize.",
	})
	lookUp := func(s *scope) {
		provider := s.provider("explicit", pulumi.Map{"token": pulumi.ToSecret("hidden")})
		server := s.resource("server", value("small"), pulumi.Provider(provider))

		assert.Equal(t, s.referenceOf(provider), s.getResource(s.urnOf(server))["provider"])
		assert.Subset(t, s.outputsOf(server), map[string]any{"value": "small"})
		assert.Subset(t, s.outputsOf(provider), map[string]any{"token": "hidden"})
	}

	s.deploy(lookUp)
	require.NoError(t, s.run(lookUp, "preview").Err)
}

func TestAPreviewShowsWhetherTheStackHasAState(t *testing.T) {
	s := pin(t, reliance{
		engine: "In a preview, a provider has its real ID only if the state holds it, and `getResource` gives the " +
			"stack's outputs of the last update. A self-managed backend's organization is called `organization`.",
		dependent: "A preview reads the state of a self-managed backend only after it has seen such a sign of an " +
			"earlier update, because the engine crashes if it is asked for a state that does not exist.",
	})
	type signs struct{ providerID, stackOutputs bool }
	var seen []signs
	look := func(s *scope) {
		assert.Equal(t, "organization", s.ctx.Organization())
		server := s.resource("server", nil)
		provider, _ := s.getResource(s.urnOf(server))["provider"].(string)
		root := resource.DefaultRootStackURN(sandbox.StackName, sandbox.ProjectName)
		outputs, _ := s.getResource(string(root))["state"].(map[string]any)
		if s.ctx.DryRun() {
			reference, err := providers.ParseReference(provider)
			s.check(err)
			id := reference.ID()
			seen = append(seen, signs{id != "" && id != plugin.UnknownStringValue, len(outputs) > 0})
		}
		s.ctx.Export("address", pulumi.String("10.0.1.254"))
	}

	s.deploy(look, "--skip-preview=false")
	require.NoError(t, s.run(look, "preview").Err)

	assert.Equal(t, []signs{{false, false}, {true, true}}, seen, "before the first update, and after it")
}
