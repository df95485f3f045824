package reliance

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func aliasOf(name string) pulumi.ResourceOption {
	return pulumi.Aliases([]pulumi.Alias{{URN: pulumi.URN(urn(name))}})
}

func TestImportDoesNothingForAResourceThatTheStateHolds(t *testing.T) {
	s := pin(t, reliance{
		engine: "The `import` option does nothing for a resource that the state holds with that ID, even if it was " +
			"created and not imported, and even if it is found through an alias.",
		dependent: "Every live service is declared with `import` in every run. An adoption takes over the user's " +
			"own service resources without replacing them.",
	})
	s.deploy(func(s *scope) {
		s.resource("kept", value("same"))
		s.resource("users", value("same"))
	})

	result := s.deploy(func(s *scope) {
		s.resource("kept", value("same"), pulumi.Import(pulumi.ID("kept")))
		s.component("balancer", func(c *scope) error {
			c.resource("child", value("same"), pulumi.Import(pulumi.ID("users")), aliasOf("users"))
			return nil
		})
	})

	assert.Empty(t, result.only("Read", "Create", "Update", "Delete"))
	assert.NotContains(t, s.stored(), "users")
}

// The engine notices the conflict only at the second of the two registrations. If the alias comes first in an update
// without a preview, its step has been carried out by then: the resource is renamed in the state, and may be replaced.
// The next run then finds the new URN in the state, ignores the alias, and creates the original anew with no error.
func TestAnAliasToAResourceThatIsStillDeclaredIsAnError(t *testing.T) {
	t.Parallel()
	original := func(s *scope) { s.urnOf(s.resource("users", nil)) }
	aliased := func(s *scope) { s.urnOf(s.resource("child", nil, aliasOf("users"))) }
	for order, both := range map[string]program{
		"the original first": func(s *scope) { original(s); aliased(s) },
		"the alias first":    func(s *scope) { aliased(s); original(s) },
	} {
		t.Run(order, func(t *testing.T) {
			s := pin(t, reliance{
				engine: "A new resource with an alias to one that is still in the program fails the preview and the " +
					"update, whichever is registered first, and nothing that has left the program is deleted.",
				dependent: "An adoption or a `NodeTarget` cannot take over a resource that the user still declares, " +
					"which would give one thing in Hetzner two owners.",
			})
			s.deploy(func(s *scope) { original(s); s.resource("dropped", nil) })

			for _, result := range []outcome{s.run(both, "preview"), s.up(both)} {
				require.ErrorContains(t, result.Err, urn("users"))
				assert.Regexp(t, "(?i)duplicate resource", result.Output)
				assert.Empty(t, result.writes())
			}
		})
	}
}
