package spec_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestAttemptsKeepTheLastRunOfEachName(t *testing.T) {
	a, b := spec.Name{Kind: spec.ARecord, Key: "api", Zone: "example.com"}, spec.Name{Kind: spec.Certificate, Key: "api"}
	first := spec.Attempts(nil).Then([]spec.Name{a, b, b})
	second := first.Then([]spec.Name{a})

	assert.Equal(t, spec.Attempts{{Name: a, Run: 1}, {Name: b, Run: 1}}, first)
	assert.Equal(t, spec.Attempts{{Name: b, Run: 1}, {Name: a, Run: 2}}, second)
	assert.Equal(t, second, second.Then(nil), "a run with nothing to make is not counted")
	assert.Equal(t, []spec.Name{a}, second.After(1))
	assert.Empty(t, second.After(second.Last()))
	assert.Zero(t, second.Without([]spec.Name{a}).RunOf(a))
}

func TestAdditionsTellWhatWasAddedSinceARun(t *testing.T) {
	both, https := spec.Inventory{Ports: []int{80, 443}}, spec.Inventory{Ports: []int{443}}
	additions := spec.Additions{}.Then(both, both).Then(https, both)

	assert.Equal(t, both, additions.After(0, both))
	assert.Equal(t, https, additions.After(1, both))
	assert.True(t, additions.After(2, both).Empty())
	assert.Equal(t, additions, additions.Then(spec.Inventory{}, both), "a run with nothing to add is not counted")
	assert.Equal(t, https, additions.Then(https, https).After(0, both), "what is not declared is forgotten")
}
