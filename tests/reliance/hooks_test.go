package reliance

import (
	"cmp"
	"context"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hook binds one hook to creations and updates, as hcloudx does, and has it return result. The probe records it as the
// method "BeforeCreate" if it was given no ID, and else as "BeforeUpdate".
func (s *scope) hook(result error) pulumi.ResourceOption {
	hook, err := s.ctx.RegisterResourceHook("before a write", func(args *pulumi.ResourceHookArgs) error {
		method := "BeforeUpdate"
		if args.ID == "" {
			method = "BeforeCreate"
		}
		return cmp.Or(s.probe.record(context.Background(), method, string(args.URN), nil, nil), result)
	}, nil)
	s.check(err)
	hooks := []*pulumi.ResourceHook{hook}
	return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: hooks, BeforeUpdate: hooks})
}

func (o outcome) hooksAndWrites() []string {
	return o.only("BeforeCreate", "BeforeUpdate", "Create", "Update", "Delete")
}

func TestTheUpdateHookGuardsAnUpdateRightAfterAnImport(t *testing.T) {
	s := pin(t, reliance{
		engine: "If an imported resource differs from its declaration, the engine updates it in the same run. The " +
			"before-update hook runs first, and its error stops that update. No hook runs for an import that matches.",
		dependent: "A change to a serving port is tried on a temporary service first, in the run that adopts the " +
			"load balancer too. A service that does not change is not tried.",
	})
	importing := func(verdict error) program {
		return func(s *scope) {
			s.component("balancer", func(c *scope) error {
				hook := c.hook(verdict)
				c.urnOf(c.resource("matching", value("live"), hook, pulumi.Import(pulumi.ID("matching"))))
				c.resource("service", value("declared"), hook, pulumi.Import(pulumi.ID("service")))
				return nil
			})
		}
	}

	refused := s.up(importing(errRefused))
	require.ErrorContains(t, refused.Err, errRefused.Error())
	assert.Equal(t, []string{"BeforeUpdate service"}, refused.hooksAndWrites())

	allowed := s.deploy(importing(nil))
	assert.Equal(t, []string{"BeforeUpdate service", "Update service"}, allowed.hooksAndWrites(), "the next run")
}

func TestTheCreateHookOfAReplacementRunsAfterTheDeletionAndGetsNoID(t *testing.T) {
	s := pin(t, reliance{
		engine: "When the engine deletes a resource to replace it, the before-create hook runs between the deletion " +
			"and the creation. It gets no ID, while a before-update hook gets one.",
		dependent: "One hook serves both cases, and tells them apart by the ID. Before it lets a new load balancer " +
			"be made, it checks that the old one is gone.",
	})
	withKey := func(k string) program {
		return func(s *scope) {
			s.component("balancer", func(c *scope) error { c.resource("part", key(k), c.hook(nil)); return nil })
		}
	}
	s.deploy(withKey("old"))

	assert.Equal(t, []string{"Delete part", "BeforeCreate part", "Create part"},
		s.deploy(withKey("new")).hooksAndWrites())
}
