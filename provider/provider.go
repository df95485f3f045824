// Package provider is the hcloudx plugin: its four components, and the internal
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
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/privateaddress"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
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
	projects := &cloud.Projects{Version: Version}
	// These are all that passes between the engine's calls, each because the protocol leaves no other way.
	var (
		// A deletion gets the token that was stored, and `destroy --run-program` may know a newer one.
		current custom.Relay[*cloud.Project]
		// A resource that is deleted before its replacement hands it nothing, and is not told why it goes.
		vacating custom.Relay[privateaddress.State]
		// Only a component can ask the engine what the state holds, and its record plans with the answer too.
		state stack.Reader
		// Nothing in the cloud shows that another node has just been let go, or has left the program.
		departures = node.Departures{Stack: &state}
	)
	base := p.Provider{
		GetSchema: func(context.Context, p.GetSchemaRequest) (p.GetSchemaResponse, error) {
			return p.GetSchemaResponse{Schema: schema}, nil
		},
		// There is no configuration, so a new version of the plugin replaces nothing.
		DiffConfig: func(context.Context, p.DiffRequest) (p.DiffResponse, error) { return p.DiffResponse{}, nil },
	}
	components := component.Constructor{Projects: projects, Current: &current, Stack: &state, Departures: &departures}
	return cancel.Wrap(dispatch.Wrap(base, dispatch.Options{
		Components: map[tokens.Type]middleware.ComponentResource{
			component.Token: components, component.PoolToken: components, component.GateToken: components, component.NodeToken: components,
		},
		Customs: map[tokens.Type]middleware.CustomResource{
			record.Token:         custom.Serve(projects, &current, record.Resource{Stack: &state}),
			privateaddress.Token: custom.Serve(projects, &current, privateaddress.Resource{Vacating: &vacating}),
			guard.Token:          custom.Serve(projects, &current, guard.Resource{}),
			health.WaitToken:     custom.Serve(projects, &current, health.Wait{}),
			node.ClaimToken:      custom.Serve(projects, &current, node.Claim{}),
			node.MemberToken:     custom.Serve(projects, &current, node.Member{Departures: &departures}),
			dns.PublisherToken:   custom.Serve(projects, &current, dns.Publisher{}),
			dns.NameToken:        custom.Serve(projects, &current, dns.Name{}),
			dns.DrainToken:       custom.Serve(projects, &current, dns.Drain{}),
			dns.IdentityToken:    custom.Serve(projects, &current, dns.Identity{}),
		},
	}))
}
