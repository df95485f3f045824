package component

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// sourcesOf returns the resources that some inputs come from, and that are of one of the kinds.
func (c *component) sourcesOf(inputs []string, kinds ...tokens.TypeName) []pulumi.Resource {
	var urns []resource.URN
	for _, name := range inputs {
		urns = append(urns, dependenciesOf(c.request.Inputs.Get(name))...)
	}
	return slices.DeleteFunc(slices.Clone(c.upstream), func(upstream pulumi.Resource) bool {
		source := c.urnOf(upstream)
		isOfKind := source.Type().Package() == "hcloud" && slices.Contains(kinds, source.Type().Name())
		return !isOfKind || !slices.Contains(urns, source)
	})
}

// replacementProbe returns an input that is always true and depends on sources. Before the engine deletes one of those
// to replace it, it calls Diff with this input unknown. That is the only warning that a resource gets.
func (c *component) replacementProbe(sources []pulumi.Resource) pulumi.Input {
	return pulumi.OutputWithDependencies(c.ctx.Context(), pulumi.Bool(true).ToBoolOutput(), sources...)
}
