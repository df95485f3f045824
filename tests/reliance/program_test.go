package reliance

import (
	"context"
	"errors"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/internals"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/protobuf/types/known/emptypb"
)

// A program is a Pulumi program that runs in the test's process.
type program func(s *scope)

// A scope is where resources are registered: a program, or one of its components.
type scope struct {
	ctx            *pulumi.Context
	probe          *probe
	monitorAddress string
	parent         pulumi.Resource // Nil in a program.
	// err fails the program or the component when it ends, which spares each test a check for each line.
	err error
}

func (s *scope) check(err error) { s.err = errors.Join(s.err, err) }

type probeResource struct {
	pulumi.CustomResourceState
	Outputs pulumi.MapOutput `pulumi:""`
	// Absent is an output that the probe never returns.
	Absent pulumi.StringOutput `pulumi:"absent"`
}

func value(v string) pulumi.Map { return pulumi.Map{"value": pulumi.String(v)} }

func key(k string) pulumi.Map { return pulumi.Map{"key": pulumi.String(k)} }

// resource registers one of the probe's resources, and does not wait for it.
func (s *scope) resource(name string, inputs pulumi.Map, options ...pulumi.ResourceOption) *probeResource {
	registered := &probeResource{}
	if s.parent != nil {
		options = append(options, pulumi.Parent(s.parent))
	}
	s.check(s.ctx.RegisterResource(resourceType, name, inputs, registered, options...))
	return registered
}

// provider registers an explicit provider.
func (s *scope) provider(name string, configuration pulumi.Map) pulumi.ProviderResource {
	registered := &pulumi.ProviderResourceState{}
	s.check(s.ctx.RegisterResource("pulumi:providers:probe", name, configuration, registered))
	return registered
}

// referenceOf returns the text by which the engine names a provider.
func (s *scope) referenceOf(provider pulumi.ProviderResource) string {
	id, _ := s.await(provider.ID()).Value.(pulumi.ID)
	return s.urnOf(provider) + "::" + string(id)
}

// await blocks until the engine has dealt with the resource behind output.
func (s *scope) await(output pulumi.Output) internals.UnsafeAwaitOutputResult {
	result, err := internals.UnsafeAwaitOutput(s.ctx.Context(), output)
	s.check(err)
	return result
}

func (s *scope) urnOf(r pulumi.Resource) string {
	urn, _ := s.await(r.URN()).Value.(pulumi.URN)
	return string(urn)
}

// withMonitor talks to the engine without the SDK, as hcloudx does where the SDK would add something.
func (s *scope) withMonitor(talk func(pulumirpc.ResourceMonitorClient) error) error {
	connection, err := grpc.NewClient(s.monitorAddress, grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	return errors.Join(talk(pulumirpc.NewResourceMonitorClient(connection)), connection.Close())
}

// host is the least that the engine needs of a language host.
type host struct {
	pulumirpc.UnimplementedLanguageRuntimeServer
	probe   *probe
	program program
	// ended is told each time that the program has ended.
	ended func()
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*pulumirpc.PluginInfo, error) {
	return &pulumirpc.PluginInfo{}, nil
}

func (host) GetRequiredPackages(
	context.Context, *pulumirpc.GetRequiredPackagesRequest,
) (*pulumirpc.GetRequiredPackagesResponse, error) {
	return &pulumirpc.GetRequiredPackagesResponse{}, nil
}

func (h host) Run(ctx context.Context, req *pulumirpc.RunRequest) (*pulumirpc.RunResponse, error) {
	defer h.ended()
	run, err := pulumi.NewContext(ctx, pulumi.RunInfo{
		Project: req.GetProject(), Stack: req.GetStack(), Organization: req.GetOrganization(),
		MonitorAddr: req.GetMonitorAddress(), DryRun: req.GetDryRun(),
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = run.Close() }()
	err = pulumi.RunWithContext(run, func(ctx *pulumi.Context) error {
		s := &scope{ctx: ctx, probe: h.probe, monitorAddress: req.GetMonitorAddress()}
		h.program(s)
		return s.err
	})
	if err != nil {
		return &pulumirpc.RunResponse{Error: err.Error()}, nil
	}
	return &pulumirpc.RunResponse{}, nil
}
