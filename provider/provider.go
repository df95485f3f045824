// Package provider is the hcloudx plugin: its components, and the internal
// resources that they compose with those of pulumi-hcloud.
package provider

import (
	"context"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-go-provider/middleware"
	"github.com/pulumi/pulumi-go-provider/middleware/cancel"
	"github.com/pulumi/pulumi-go-provider/middleware/dispatch"
	"github.com/pulumi/pulumi/sdk/v3/go/common/tokens"
	plugin "github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/component"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/dns"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/gate"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/group"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/identity"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/privateaddress"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/recorder"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
)

// The package's name and version. The version is in the source, so that a build from a clone has it.
const (
	Name    = "hcloudx"
	Version = "0.3.0"
)

// Serve runs the plugin until the engine ends it.
func Serve(ctx context.Context, schema string) error {
	return plugin.MainContext(ctx, Name, func(host *plugin.HostClient) (pulumirpc.ResourceProviderServer, error) {
		inner, err := p.RawServer(Name, Version, newProvider(schema))(host)
		return &server{ResourceProviderServer: inner}, err
	})
}

func newProvider(schema string) p.Provider {
	shared := run.New(&cloud.Projects{Version: Version})
	base := p.Provider{
		GetSchema: func(context.Context, p.GetSchemaRequest) (p.GetSchemaResponse, error) {
			return p.GetSchemaResponse{Schema: schema}, nil
		},
		// There is no configuration, so a new version of the plugin replaces nothing.
		DiffConfig: func(context.Context, p.DiffRequest) (p.DiffResponse, error) { return p.DiffResponse{}, nil },
	}
	components := component.Constructor{Run: shared}
	return cancel.Wrap(dispatch.Wrap(base, dispatch.Options{
		Components: map[tokens.Type]middleware.ComponentResource{
			component.Token:      components,
			component.PoolToken:  components,
			component.GateToken:  components,
			component.NodeToken:  components,
			component.GroupToken: components,
		},
		Customs: map[tokens.Type]middleware.CustomResource{
			recorder.Token:         custom.Serve(shared, recorder.Resource{}),
			privateaddress.Token:   custom.Serve(shared, privateaddress.Resource{}),
			guard.Token:            custom.Serve(shared, guard.Resource{}),
			gate.Token:             custom.Serve(shared, gate.Wait{}),
			node.Token:             custom.Serve(shared, node.Resource{}),
			node.RetiredClaimToken: custom.Serve(shared, custom.Retired{}),
			dns.PublisherToken:     custom.Serve(shared, dns.Publisher{}),
			dns.NameToken:          custom.Serve(shared, dns.Name{}),
			dns.WithdrawalToken:    custom.Serve(shared, dns.Withdrawal{}),
			identity.PoolToken:     custom.Serve(shared, identity.Resource{}),
			identity.GroupToken:    custom.Serve(shared, identity.Resource{}),
			group.PlaceToken:       custom.Serve(shared, group.Place{}),
			group.DrainToken:       custom.Serve(shared, group.Drain{}),
		},
	}))
}
