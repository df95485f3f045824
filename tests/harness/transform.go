package harness

import (
	"context"
	"net"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// A Transform changes the inputs or options of the component's children of one type.
type Transform struct {
	ChildType string
	Change    func(child *pulumi.ResourceTransformResult)
}

// Transformed returns the flag that makes a command run another program than the stack's: the
// component "api", with a transform. See [Cluster.Component] for defaults.
func (s *Stack) Transformed(in Inputs, tr Transform) (flag string) {
	s.T.Helper()
	return s.TransformedResource(s.Cluster.Component(in), tr)
}

// TransformedResource is [Stack.Transformed] for any component.
func (s *Stack) TransformedResource(component sandbox.Resource, tr Transform) (flag string) {
	s.T.Helper()
	apply := func(_ context.Context, args *pulumi.ResourceTransformArgs) *pulumi.ResourceTransformResult {
		// The Go SDK drops deletedWith and replacementTrigger from each child that a transform returns.
		if args.Type != tr.ChildType {
			return nil
		}
		child := &pulumi.ResourceTransformResult{Props: args.Props, Opts: args.Opts}
		tr.Change(child)
		return child
	}
	program := func(ctx *pulumi.Context) error {
		return ctx.RegisterRemoteComponentResource(component.Type, "api", pulumi.ToMap(component.Properties),
			&pulumi.ResourceState{}, pulumi.Transforms([]pulumi.ResourceTransform{apply}))
	}

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.T, err)
	server := grpc.NewServer()
	pulumirpc.RegisterLanguageRuntimeServer(server, inlineHost{program: program})
	go func() { _ = server.Serve(listener) }() // Ends with Stop.
	s.T.Cleanup(server.Stop)
	return "--client=" + listener.Addr().String()
}

// inlineHost is the least that the engine needs of a language host.
type inlineHost struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	program pulumi.RunFunc
}

func (inlineHost) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (inlineHost) GetRequiredPackages(context.Context, *pulumirpc.GetRequiredPackagesRequest) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (h inlineHost) Run(ctx context.Context, request *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	run, err := pulumi.NewContext(ctx, pulumi.RunInfo{
		Project: request.GetProject(), Stack: request.GetStack(), Organization: request.GetOrganization(),
		MonitorAddr: request.GetMonitorAddress(), DryRun: request.GetDryRun(),
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = run.Close() }()
	var response pulumirpc.RunResponse
	if err := pulumi.RunWithContext(run, h.program); err != nil {
		response.Error = err.Error()
	}
	return &response, nil
}
