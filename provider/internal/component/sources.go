package component

import (
	"cmp"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// sourcesOf returns the resources that some inputs come from, and that are of one of the kinds.
func (f *frame) sourcesOf(inputs []string, kinds ...tokens.TypeName) []pulumi.Resource {
	var urns []resource.URN
	for _, name := range inputs {
		urns = append(urns, dependenciesOf(f.request.Inputs.Get(name))...)
	}
	return slices.DeleteFunc(slices.Clone(f.upstream), func(upstream pulumi.Resource) bool {
		source := f.urnOf(upstream)
		return !slices.Contains(urns, source) || source.Type().Package() != "hcloud" || !slices.Contains(kinds, source.Type().Name())
	})
}

// staysWith returns an input that is always true. The engine makes it unknown to ask what must go before one of sources can be deleted.
func (f *frame) staysWith(sources []pulumi.Resource) pulumi.Input {
	return pulumi.OutputWithDependencies(f.ctx.Context(), pulumi.Bool(true).ToBoolOutput(), sources...)
}

// machines asks the engine for the servers that an input comes from. It knows them in a preview too, which costs no request.
func (f *frame) machines(from string) (spec.Machines, error) {
	var machines spec.Machines
	for _, urn := range slices.Sorted(slices.Values(slice.Map(f.sourcesOf([]string{from}, "Server"), f.urnOf))) {
		server := &hcloud.Server{}
		if err := f.ctx.RegisterResource(urn.Type().String(), urn.Name(), nil, server, pulumi.URN_(string(urn))); err != nil {
			return nil, err
		}
		id, idErr := await[string](f.ctx, server.ID().ToStringOutput())
		machine, err := await[string](f.ctx, pulumi.Sprintf("%s %s", server.ServerType, server.Image))
		if err := cmp.Or(idErr, err); err != nil {
			return nil, err
		}
		machines = append(machines, spec.Machine{ID: id, TypeAndImage: machine})
	}
	return machines, nil
}
