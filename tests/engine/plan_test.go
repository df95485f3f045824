package engine_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestEveryRunKeepsToItsSavedPlan(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(3, 1))
	c.AddZone("example.com")
	s := c.NewStack()
	secret := Merged(HasWWW, Inputs{"name": sandbox.Secret("numbat")})
	for _, in := range []Inputs{
		{"labels": Inputs{"network": "${spare.id}"}},
		{"algorithm": "least_connections"},
		{"services": ListeningOn(8080), "serverIds": IDTexts(c.ControlPlanes...), "hostname": "api.example.com"},
		{"location": "nbg1"},
	} {
		s.DeclareAll(Resources{"api": c.Component(Merged(secret, in)), "web": c.Pool(Inputs{"locations": []string{"fsn1"}}), "spare": SpareNetwork})
		plan := filepath.Join(t.TempDir(), "plan.json")
		s.Preview("--save-plan", plan)
		AssertNoneShown(t, "up", s.Up("--plan", plan).Output, []string{"numbat"})
	}
	s.AssertSettled()
}

func TestANewStackCreatesWhatItsPlanSays(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	plan := filepath.Join(t.TempDir(), "plan.json")

	preview, up := s.Preview("--save-plan", plan), s.Up("--plan", plan)

	assert.ElementsMatch(t, Describe(preview.Changes()), Describe(up.Changes()))
	assert.NotContains(t, up.Output, "import")
	c.AssertServesAPI("10.0.1.254")
}
