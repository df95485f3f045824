package provider

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/common/providers"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/structpb"
)

const (
	hcloudPackage = "hcloud"
	// echoToken is a component type that registers nothing and returns the hcloud provider that the engine passed to
	// it. Constructing one under a parent shows which provider that parent passes down.
	echoToken = Name + ":index:ProviderEcho"
)

// inheritedProvider returns the explicit hcloud provider that a component's parent passes down, if any.
//
// Some languages, YAML among them, leave provider inheritance to the engine, which applies it to the component's
// children but does not tell the component. The component's own API requests would then go to a different Hetzner
// project than those of its children.
func (s *server) inheritedProvider(ctx context.Context, req *pulumirpc.ConstructRequest) (string, error) {
	plaintext := grpc.WithTransportCredentials(insecure.NewCredentials())
	connection, err := grpc.NewClient(req.GetMonitorEndpoint(), plaintext)
	if err != nil {
		return "", err
	}
	defer func() { _ = connection.Close() }()
	monitor := pulumirpc.NewResourceMonitorClient(connection)

	// If the parent is a component, it passes down its providers, and the echo component receives them.
	echo, err := monitor.RegisterResource(ctx, &pulumirpc.RegisterResourceRequest{
		Type: echoToken, Name: req.GetName(), Parent: req.GetParent(), Remote: true, Provider: s.reference,
	})
	if reference := stringField(echo.GetObject(), hcloudPackage); reference != "" || err != nil {
		return reference, err
	}

	// If the parent is a custom resource, it passes down its own provider.
	parent, err := monitor.Invoke(ctx, &pulumirpc.ResourceInvokeRequest{
		Tok: "pulumi:pulumi:getResource", Args: stringStruct("urn", req.GetParent()), AcceptResources: true,
	})
	reference := stringField(parent.GetReturn(), "provider")
	if parsed, invalid := providers.ParseReference(reference); invalid == nil &&
		parsed.URN().Type() == providers.MakeProviderType(hcloudPackage) && !providers.IsDefaultProvider(parsed.URN()) {
		return reference, nil
	}
	return "", err
}

// echo constructs the component [echoToken].
func echo(req *pulumirpc.ConstructRequest) *pulumirpc.ConstructResponse {
	return &pulumirpc.ConstructResponse{State: stringStruct(hcloudPackage, req.GetProviders()[hcloudPackage])}
}

func stringStruct(key, value string) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{key: structpb.NewStringValue(value)}}
}

func stringField(object *structpb.Struct, key string) string {
	return object.GetFields()[key].GetStringValue()
}
