package model_test

import (
	"slices"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource/urn"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const componentURN = "urn:pulumi:" + sandbox.StackName + "::" + sandbox.ProjectName + "::" + sandbox.ComponentType + "::api"

// drawUp picks the flags of an `up`.
func (w *world) drawUp() command {
	c := up
	tempted := w.refreshOwed != "" && w.byHand == nil || len(w.declared.ignored) > 0
	if w.chance(6) || tempted && w.chance(2) {
		c = c.with("--refresh")
	}
	children := w.children()
	if w.settled == nil || len(children) == 0 {
		return c
	}
	switch child := pick(w, children...); w.random.IntN(16) {
	case 0:
		return c.with("--target", child).with(onlyIf(w.chance(2), []string{"--target-dependents"})...)
	case 1:
		return c.with("--exclude", child).with(onlyIf(w.chance(3), []string{"--exclude-dependents"})...)
	case 2:
		// What is retained would be in the way of its own replacement.
		if !isRecord(child) && !w.mayRetain(&w.declared) {
			return c.with("--replace", child)
		}
	}
	return c
}

// children returns the URNs that `pulumi stack --show-urns` would list under the component.
func (w *world) children() (urns []string) {
	state, err := w.stack.State()
	require.NoError(w.t, err)
	for _, resource := range state.Resources {
		if resource.Parent == componentURN {
			urns = append(urns, string(resource.URN))
		}
	}
	slices.Sort(urns)
	return urns
}

// isRecord recognises the child that holds the component's identity. Without it the component is another one.
func isRecord(child string) bool { return urn.URN(child).Name() == "api-record" }

// noteReplacement returns all that the user has asked to replace. The engine carries on with an unfinished one in later runs.
func (w *world) noteReplacement(c command) []harm.Part {
	if i := slices.Index(c, "--replace"); i >= 0 {
		w.replaced = append(w.replaced, partOf(c[i+1]))
	}
	return w.replaced
}

// partOf returns what a child stands for in the cloud, going by its name.
func partOf(child string) harm.Part {
	kind, key, _ := strings.Cut(strings.TrimPrefix(urn.URN(child).Name(), "api-"), "-")
	return map[string]harm.Part{
		"api":      loadBalancerPart,
		"address":  attachmentPart,
		"network":  attachmentPart,
		"service":  harm.Service.Of(key),
		"server":   harm.Target.Of(key),
		"selector": {Kind: harm.Target}, // The name has only a digest.
		"ip":       harm.Target.Of(dedicatedServer),
		"dns":      onlyIf(key != "", harm.Part{Kind: harm.Record}), // Without a key it is the publisher, which deletes nothing.
		"name":     {Kind: harm.Record},
	}[kind]
}

func (w *world) deleteChildFromState() {
	w.tally.add("command: state delete")
	w.cli("state", "delete", "--yes", "--force", "--target-dependents", pick(w, slices.DeleteFunc(w.children(), isRecord)...))
	w.oweRefresh(stateEdit)
}
