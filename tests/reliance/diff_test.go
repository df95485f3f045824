package reliance

import (
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNewInputsAreStoredWithoutAnUpdate(t *testing.T) {
	s := pin(t, reliance{
		engine: "The engine stores a resource's new inputs even when `Diff` reports no change, and a later `Delete` " +
			"gets them.",
		dependent: "The internal resources that act only when they are deleted, such as the DNS drain, get the " +
			"latest names. Every internal resource gets the latest token without showing a change.",
	})
	withToken := func(token string) program {
		return func(s *scope) { s.resource("drain", pulumi.Map{"token": pulumi.String(token)}) }
	}
	s.deploy(withToken("old"))
	require.Empty(t, s.deploy(withToken("new")).writes())

	removal := s.deploy(func(*scope) {})

	assert.Equal(t, map[string]any{"token": "new"}, removal.first("Delete drain").oldInputs)
}

func TestDiffIsCalledAlthoughTheInputsAreUnchanged(t *testing.T) {
	s := pin(t, reliance{
		engine: "The engine calls `Diff` in every update, even if the inputs are as stored, and updates the " +
			"resource if `Diff` reports a change.",
		dependent: "A lost target or private address comes back without a refresh, and the guard waits for health " +
			"after a change to another resource.",
	})
	declare := func(s *scope) { s.resource("address", value("same")) }
	s.deploy(declare)

	s.intercept = on("Diff address", errDrifted)

	assert.Equal(t, []string{"Update address"}, s.deploy(declare).writes())
}

func TestAnUpdateThatFailedHalfwayIsRepeated(t *testing.T) {
	s := pin(t, reliance{
		engine: "After an update that returned state beside its error, the next run updates the resource again, " +
			"although `Diff` reports no change. The old inputs are still those of the last update that succeeded.",
		dependent: "A failed wait for health is repeated, and a setting that the hcloud provider recorded and never " +
			"delivered is told from one that was changed by hand.",
	})
	withValue := func(v string) program { return func(s *scope) { s.resource("wait", value(v)) } }
	s.deploy(withValue("old"))
	s.intercept = on("Update wait", errHalfway)
	require.ErrorContains(t, s.up(withValue("new")).Err, errHalfway.Error())

	again := s.deploy(withValue("new"))

	require.Equal(t, []string{"Update wait"}, again.writes())
	assert.Equal(t, map[string]any{"value": "old"}, again.first("Update wait").oldInputs)
}
