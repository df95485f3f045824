package component

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// connect opens the project that the children go to, and makes sure that it answers.
func (b *builder) connect() (err error) {
	if b.connection, err = b.childrensConnection(); err != nil || b.connection.Unknown() {
		return err
	}
	b.connection.Token.Secret, b.connection.Endpoint.Secret = true, true
	if b.project, err = b.Projects.Open(b.connection); err != nil {
		return err
	}
	_, err = b.project.LoadBalancers(b.ctx.Context())
	return err
}

// childrensConnection follows Pulumi: an explicit provider does not look at the stack's configuration.
func (b *builder) childrensConnection() (connection cloud.Connection, err error) {
	explicit, ok := b.request.Providers["hcloud"]
	if !ok {
		connection.Token.Value, connection.Token.Set = b.ctx.GetConfig("hcloud:token")
		connection.Endpoint.Value, connection.Endpoint.Set = b.ctx.GetConfig("hcloud:endpoint")
		return connection, nil
	}

	// Read one by one, an output that the provider lacks would be unknown in a preview.
	var provider anyOutputs
	urn := explicit.Urn
	if err := b.ctx.RegisterResource(urn.Type().String(), urn.Name(), nil, &provider, pulumi.URN_(string(urn))); err != nil {
		return connection, err
	}
	configuration, err := await[map[string]any](b.ctx, provider.Outputs)
	connection, _ = input.Decode[cloud.Connection](toProperties(configuration.Value))
	if configuration.Unknown {
		connection.Token = input.Of("", configuration.Mark)
	}
	return connection, err
}

// withConnection completes the inputs of one of this package's own resources.
func (b *builder) withConnection(inputs property.Map) pulumi.Map {
	return toInputs(inputs.Set(custom.ConnectionKey, property.New(input.Encode(b.connection))))
}
