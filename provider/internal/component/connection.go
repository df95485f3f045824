package component

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// connect opens the project that the children go to, and makes sure that it answers.
func (f *frame) connect() (err error) {
	if f.connection, err = f.childrensConnection(); err != nil || f.connection.Unknown() {
		return err
	}
	f.connection.Token.Secret, f.connection.Endpoint.Secret = true, true
	if f.project, err = f.Projects.Open(f.connection); err != nil {
		return err
	}
	_, explicit := f.request.Providers["hcloud"]
	if _, err = f.project.LoadBalancers(f.ctx.Context()); err != nil || !explicit || f.connection.Token.Set {
		return err
	}
	return f.checkSameProject()
}

// checkSameProject fails if the provider's environment leads to another project than this plugin's.
// The engine shows a provider's envVarMappings to nobody, so this compares what the two can see.
func (f *frame) checkSameProject() error {
	// Something may be made or deleted between the two looks.
	for range 2 {
		ours, oursErr := f.landmarks()
		theirs, theirsErr := f.childrensLandmarks()
		if err := cmp.Or(oursErr, theirsErr); err != nil || len(ours)+len(theirs) == 0 ||
			slices.ContainsFunc(ours, func(landmark string) bool { return slices.Contains(theirs, landmark) }) {
			return err
		}
		f.project.ClearCache()
	}
	return errors.New("the hcloud provider reaches another Hetzner project than HCLOUD_TOKEN does, as it does with envVarMappings, " +
		"which the component cannot see: give the provider its token, and its endpoint if that is mapped too")
}

func (f *frame) landmarks() ([]string, error) {
	networks, networksErr := f.project.Networks(f.ctx.Context())
	lbs, lbsErr := f.project.LoadBalancers(f.ctx.Context())
	return slices.Concat(
		slice.Map(networks, func(n *api.Network) string { return fmt.Sprint(n.ID, n.Name) }),
		slice.Map(lbs, func(lb *api.LoadBalancer) string { return fmt.Sprint(lb.ID, " ", lb.PublicNet.IPv4.IP) }),
	), cmp.Or(networksErr, lbsErr)
}

func (f *frame) childrensLandmarks() ([]string, error) {
	networks, networksErr := hcloud.GetNetworks(f.ctx, nil, pulumi.Parent(f.self))
	lbs, lbsErr := hcloud.GetLoadBalancers(f.ctx, nil, pulumi.Parent(f.self))
	if err := cmp.Or(networksErr, lbsErr); err != nil {
		return nil, err
	}
	return slices.Concat(
		slice.Map(networks.Networks, func(n hcloud.GetNetworksNetwork) string { return fmt.Sprint(n.Id, n.Name) }),
		slice.Map(lbs.LoadBalancers, func(lb hcloud.GetLoadBalancersLoadBalancer) string { return fmt.Sprint(lb.Id, " ", lb.Ipv4) }),
	), nil
}

// childrensConnection follows Pulumi: an explicit provider does not look at the stack's configuration.
func (f *frame) childrensConnection() (connection cloud.Connection, err error) {
	explicit, ok := f.request.Providers["hcloud"]
	if !ok {
		connection.Token.Value, connection.Token.Set = f.ctx.GetConfig("hcloud:token")
		connection.Endpoint.Value, connection.Endpoint.Set = f.ctx.GetConfig("hcloud:endpoint")
		return connection, nil
	}

	configuration, err := f.configurationOf(explicit.Urn)
	connection = decode[cloud.Connection](resource.NewPropertyMapFromMap(configuration.Value))
	if configuration.Unknown {
		connection.Token = input.Of("", configuration.Mark)
	}
	return connection, err
}

// configurationOf reads a provider's outputs. Read one by one, one that it lacks would be unknown in a preview.
func (f *frame) configurationOf(urn resource.URN) (input.Field[map[string]any], error) {
	var provider anyOutputs
	if err := f.ctx.RegisterResource(urn.Type().String(), urn.Name(), nil, &provider, pulumi.URN_(string(urn))); err != nil {
		return input.Field[map[string]any]{}, err
	}
	return await[map[string]any](f.ctx, provider.Outputs)
}

// withConnection encodes the inputs of one of this package's own resources.
func (f *frame) withConnection(inputs any) pulumi.Map {
	return toInputs(input.Encode(inputs).Set(custom.ConnectionKey, property.New(input.Encode(f.connection))))
}
