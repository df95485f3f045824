package component

import (
	"context"
	"slices"
	"sync"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/node"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// The components' types.
const (
	Token     = "hcloudx:index:ClusterLoadBalancer"
	PoolToken = "hcloudx:index:ClusterLoadBalancerPool"
	GateToken = "hcloudx:index:HealthGate"
	NodeToken = "hcloudx:index:NodeTarget"
)

// Constructor constructs the components of one run.
type Constructor struct {
	Projects *cloud.Projects
	// Current takes the project of each component.
	Current *custom.Relay[*cloud.Project]
	Stack   *stack.Reader
	// Departures is told of each NodeTarget in the program.
	Departures *node.Departures
}

// A frame is what every component has while it is under construction.
type frame struct {
	Constructor
	ctx     *pulumi.Context
	request p.ConstructRequest
	name    string
	self    *pulumi.ResourceState
	// upstream is what the inputs come from, and what the component was told to wait for.
	upstream []pulumi.Resource
	// zoneFromStack is true in a preview if dnsZone may be yet to be made. Its name is known all the same.
	zoneFromStack bool

	connection cloud.Connection
	// project is nil in a preview that does not know the connection.
	project *cloud.Project
	report  *input.Report

	// state is what the stack's state held when the run began.
	state stack.State

	hooks       pulumi.ResourceHookBinding
	children    []*child
	childByName sync.Map
}

// Construct makes a component and its children.
func (c Constructor) Construct(ctx context.Context, request p.ConstructRequest) (p.ConstructResponse, error) {
	withInputs := request
	withInputs.Dependencies = slices.Concat(request.Dependencies, dependenciesOf(property.New(request.Inputs)))

	return p.ProgramConstruct(ctx, withInputs, func(
		ctx *pulumi.Context, token, name string, _ provider.ConstructInputs, options pulumi.ResourceOption,
	) (*provider.ConstructResult, error) {
		if err := requireEngine(ctx); err != nil {
			return nil, err
		}
		f := &frame{Constructor: c, ctx: ctx, request: request, name: name}
		f.zoneFromStack = ctx.DryRun() && len(request.Inputs.Get("dnsZone").Dependencies()) > 0
		if err := f.open(token, options); err != nil {
			return nil, err
		}
		construct := map[string]func(*frame) (property.Map, error){
			Token: constructOne, PoolToken: constructPool, GateToken: constructGate, NodeToken: constructNode,
		}
		outputs, err := construct[token](f)
		if err != nil {
			return nil, err
		}
		state := toInputs(outputs)
		return &provider.ConstructResult{URN: f.self.URN(), State: state}, ctx.RegisterResourceOutputs(f.self, state)
	})
}

// open registers the component itself, and the hooks of its children.
func (f *frame) open(token string, options pulumi.ResourceOption) error {
	given, err := pulumi.NewResourceOptions(options)
	if err != nil {
		return err
	}
	f.self, f.upstream = &pulumi.ResourceState{}, given.DependsOn
	if err := f.ctx.RegisterComponentResource(token, f.name, f.self, options); err != nil {
		return err
	}
	if _, err = await[pulumi.URN](f.ctx, f.self.URN()); err != nil {
		return err
	}
	return f.registerHook()
}

// readState asks the engine, unless this is the preview of a stack that may have no state yet.
func (f *frame) readState(deployed bool) (err error) {
	var providerIDs []resource.ID
	for _, provider := range f.request.Providers {
		providerIDs = append(providerIDs, provider.ID)
	}
	if deployed || stack.HasCheckpoint(f.ctx, f.request.MonitorEndpoint, providerIDs, slice.Map(f.upstream, f.urnOf)) {
		f.state, err = f.Stack.Read(f.ctx, f.request.MonitorEndpoint)
	}
	f.project.Conceal(slice.Map(f.state, func(r stack.Resource) input.Field[string] { return r.Node.Server })...)
	return err
}

// urns are the component's own, and those that it may have in the state.
func (f *frame) urns() stack.Component {
	return append(stack.Component{f.urnOf(f.self)}, f.request.Aliases...)
}

func (f *frame) resourceOptions() preflight.Options {
	isSet := func(option *bool) bool { return option != nil && *option }
	return preflight.Options{Protected: isSet(f.request.Protect), Retained: isSet(f.request.RetainOnDelete), IgnoreChanges: f.request.IgnoreChanges}
}

// show logs a report's warnings, and returns its problems or else logs its notes.
// A line that cannot be logged stops nothing. pulumi-go-provider's logger would name a wrong URN for a component.
func (f *frame) show(report *input.Report) error {
	at := &pulumi.LogArgs{Resource: f.self}
	for _, warning := range report.Warnings {
		_ = f.ctx.Log.Warn(warning, at)
	}
	if err := report.Err(); err != nil {
		return err
	}
	for _, note := range report.Notes {
		_ = f.ctx.Log.Info(note, at)
	}
	return nil
}

func (f *frame) warn(format string, args ...any) {
	_ = f.ctx.Log.Warn(f.report.Sprintf(format, args...), &pulumi.LogArgs{Resource: f.self})
}
