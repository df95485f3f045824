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
func (c *component) connect() (err error) {
	if c.connection, err = c.childrensConnection(); err != nil || c.connection.Unknown() {
		return err
	}
	c.connection.Token.Secret, c.connection.Endpoint.Secret = true, true
	if c.project, err = c.run.Projects.Open(c.connection); err != nil {
		return err
	}
	_, explicit := c.request.Providers["hcloud"]
	if _, err = c.project.LoadBalancers(c.ctx.Context()); err != nil || !explicit || c.connection.Token.Set {
		return err
	}
	return c.checkSameProject()
}

// checkSameProject fails if the provider's environment leads to another project than this plugin's.
// The engine shows a provider's envVarMappings to nobody, so this compares what the two can see.
func (c *component) checkSameProject() error {
	// Something may be made or deleted between the two looks.
	for range 2 {
		ours, oursErr := c.projectFingerprint()
		theirs, theirsErr := c.childrensProjectFingerprint()
		if err := cmp.Or(oursErr, theirsErr); err != nil || len(ours)+len(theirs) == 0 ||
			slices.ContainsFunc(ours, func(item string) bool { return slices.Contains(theirs, item) }) {
			return err
		}
		c.project.ClearCache()
	}
	return errors.New("the hcloud provider reaches another Hetzner project than HCLOUD_TOKEN does, " +
		"as it does with envVarMappings, which the component cannot see: " +
		"give the provider its token, and its endpoint if that is mapped too")
}

// projectFingerprint lists things that tell this plugin's project from any other.
func (c *component) projectFingerprint() ([]string, error) {
	networks, networksErr := c.project.Networks(c.ctx.Context())
	lbs, lbsErr := c.project.LoadBalancers(c.ctx.Context())
	return slices.Concat(
		slice.Map(networks, func(n *api.Network) string { return fmt.Sprint(n.ID, n.Name) }),
		slice.Map(lbs, func(lb *api.LoadBalancer) string { return fmt.Sprint(lb.ID, " ", lb.PublicNet.IPv4.IP) }),
	), cmp.Or(networksErr, lbsErr)
}

// childrensProjectFingerprint lists the same things, as the hcloud provider sees them.
func (c *component) childrensProjectFingerprint() ([]string, error) {
	networks, networksErr := hcloud.GetNetworks(c.ctx, nil, pulumi.Parent(c.self))
	lbs, lbsErr := hcloud.GetLoadBalancers(c.ctx, nil, pulumi.Parent(c.self))
	if err := cmp.Or(networksErr, lbsErr); err != nil {
		return nil, err
	}
	return slices.Concat(
		slice.Map(networks.Networks, func(n hcloud.GetNetworksNetwork) string { return fmt.Sprint(n.Id, n.Name) }),
		slice.Map(lbs.LoadBalancers, func(lb hcloud.GetLoadBalancersLoadBalancer) string {
			return fmt.Sprint(lb.Id, " ", lb.Ipv4)
		}),
	), nil
}

// childrensConnection follows Pulumi: an explicit provider does not look at the stack's configuration.
func (c *component) childrensConnection() (connection cloud.Connection, err error) {
	explicit, ok := c.request.Providers["hcloud"]
	if !ok {
		connection.Token.Value, connection.Token.Set = c.ctx.GetConfig("hcloud:token")
		connection.Endpoint.Value, connection.Endpoint.Set = c.ctx.GetConfig("hcloud:endpoint")
		return connection, nil
	}

	configuration, err := c.configurationOf(explicit.Urn)
	connection = decode[cloud.Connection](resource.NewPropertyMapFromMap(configuration.Value))
	if configuration.Unknown {
		connection.Token = input.Of("", configuration.Mark)
	}
	return connection, err
}

// configurationOf reads a provider's outputs. Read one by one, one that it lacks would be unknown in a preview.
func (c *component) configurationOf(urn resource.URN) (input.Field[map[string]any], error) {
	var provider anyOutputs
	err := c.ctx.RegisterResource(urn.Type().String(), urn.Name(), nil, &provider, pulumi.URN_(string(urn)))
	if err != nil {
		return input.Field[map[string]any]{}, err
	}
	return await[map[string]any](c.ctx, provider.Outputs)
}

// withConnection encodes the inputs of one of this package's own resources.
func (c *component) withConnection(inputs any) pulumi.Map {
	return toInputs(input.Encode(inputs).Set(custom.ConnectionKey, property.New(input.Encode(c.connection))))
}
