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
	// echoToken is a component that registers nothing, and answers with the hcloud provider that it was given.
	echoToken = Name + ":index:ProviderEcho"
)

// inheritedProvider returns the explicit hcloud provider that a component's parent passes down, if any.
//
// Some languages, YAML among them, leave that to the engine, which tells the children but not the
// component. Its own requests would then go to another project than theirs.
func (s *server) inheritedProvider(ctx context.Context, req *pulumirpc.ConstructRequest) (string, error) {
	connection, err := grpc.NewClient(req.GetMonitorEndpoint(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return "", err
	}
	defer func() { _ = connection.Close() }()
	monitor := pulumirpc.NewResourceMonitorClient(connection)

	// A component parent passes down its providers.
	echo, err := monitor.RegisterResource(ctx, &pulumirpc.RegisterResourceRequest{
		Type: echoToken, Name: req.GetName(), Parent: req.GetParent(), Remote: true, Provider: s.reference,
	})
	if reference := stringField(echo.GetObject(), hcloudPackage); reference != "" || err != nil {
		return reference, err
	}

	// Any other parent passes down its own.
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

func echo(req *pulumirpc.ConstructRequest) *pulumirpc.ConstructResponse {
	return &pulumirpc.ConstructResponse{State: stringStruct(hcloudPackage, req.GetProviders()[hcloudPackage])}
}

func stringStruct(key, value string) *structpb.Struct {
	return &structpb.Struct{Fields: map[string]*structpb.Value{key: structpb.NewStringValue(value)}}
}

func stringField(object *structpb.Struct, key string) string {
	return object.GetFields()[key].GetStringValue()
}
