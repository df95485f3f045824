package tests_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

func TestEveryRunKeepsToItsSavedPlan(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(3, 1))
	c.AddZone("example.com")
	s := c.stack()
	secret := merged(hasWWW, inputs{"name": sandbox.Secret("numbat")})
	for _, in := range []inputs{
		{"labels": inputs{"network": "${spare.id}"}},
		{"algorithm": "least_connections"},
		{"services": listeningOn(8080), "serverIds": idTexts(c.controlPlanes...), "hostname": "api.example.com"},
		{"location": "nbg1"},
	} {
		s.declareAll(resources{"api": c.component(merged(secret, in)), "web": c.pool(inputs{"locations": []string{"fsn1"}}), "spare": spareNetwork})
		plan := filepath.Join(t.TempDir(), "plan.json")
		s.preview("--save-plan", plan)
		assertNoneShown(t, "up", s.up("--plan", plan).Output, []string{"numbat"})
	}
	s.settled()
}

func TestANewStackCreatesWhatItsPlanSays(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	plan := filepath.Join(t.TempDir(), "plan.json")

	preview, up := s.preview("--save-plan", plan), s.up("--plan", plan)

	assert.ElementsMatch(t, describe(preview.Changes()), describe(up.Changes()))
	assert.NotContains(t, up.Output, "import")
	c.assertServesAPI("10.0.1.254")
}
