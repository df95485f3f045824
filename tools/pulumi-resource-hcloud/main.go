// Command pulumi-resource-hcloud is the hcloud plugin for tests and the demo: Hetzner's Terraform
// provider behind Pulumi's bridge, as in the packaged plugin, but built from Go modules alone.
package main

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/hetznercloud/terraform-provider-hcloud/hcloud"
	pf "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/pf/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfbridge/tokens"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfgen"
	shim "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim"
	sdkv2 "github.com/pulumi/pulumi-terraform-bridge/v3/pkg/tfshim/sdk-v2"
	"github.com/pulumi/pulumi-terraform-bridge/v3/pkg/x/muxer"
	"github.com/pulumi/pulumi-terraform-bridge/v3/unstable/metadata"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag"
	"github.com/pulumi/pulumi/sdk/v3/go/common/diag/colors"
)

// version is the release that the component's pulumi-hcloud SDK asks the engine for.
const version = "1.43.4"

type dispatcher interface {
	ResolveDispatch(*tfbridge.ProviderInfo) (muxer.DispatchTable, error)
}

// The packaged plugin carries its schema too. Generating it at each start would slow every run.
//
//go:generate go run -ldflags=-w . write-schema
//go:embed all:generated
var generated embed.FS

const schemaFile = "generated/schema.json"

func main() {
	if err := run(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	info, err := bridge(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(os.Args, "write-schema") {
		return writeSchema(info)
	}
	schema, err := generated.ReadFile(schemaFile)
	if err != nil {
		return fmt.Errorf("built without `go generate`, which `make tools` runs: %w", err)
	}
	pf.MainWithMuxer(ctx, info.Name, info, schema)
	return nil
}

func bridge(ctx context.Context) (tfbridge.ProviderInfo, error) {
	info := tfbridge.ProviderInfo{
		Name:         "hcloud",
		Version:      version,
		P:            pf.MuxShimWithPF(ctx, sdkv2.NewProvider(hcloud.Provider()), hcloud.NewPluginProvider()),
		MetadataInfo: tfbridge.NewProviderMetadata(nil),
	}
	info.MustComputeTokens(tokens.SingleModule("hcloud_", "index", tokens.MakeStandard(info.Name)))
	for name, resource := range info.P.ResourcesMap().Range {
		// Pulumi's IDs are strings; Hetzner's newer resources declare numbers.
		if id, ok := resource.Schema().GetOk("id"); ok && id.Type() != shim.TypeString {
			info.Resources[name].Fields = map[string]*tfbridge.SchemaInfo{"id": {Type: "string"}}
		}
	}
	info.SetAutonaming(255, "-")

	table, err := info.P.(dispatcher).ResolveDispatch(&info)
	if err != nil {
		return info, fmt.Errorf("dividing resources between the two providers: %w", err)
	}
	return info, metadata.Set(info.GetMetadata(), "mux", table)
}

func writeSchema(info tfbridge.ProviderInfo) error {
	result, err := tfgen.GenerateSchemaWithOptions(tfgen.GenerateSchemaOptions{
		ProviderInfo:    info,
		XInMemoryDocs:   true,
		DiagnosticsSink: diag.DefaultSink(io.Discard, io.Discard, diag.FormatOptions{Color: colors.Never}),
	})
	if err != nil {
		return fmt.Errorf("generating the schema: %w", err)
	}
	schema, err := json.Marshal(result.PackageSpec)
	if err != nil {
		return err
	}
	return os.WriteFile(schemaFile, schema, 0o600)
}
