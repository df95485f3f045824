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
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// The components' types.
const (
	Token      = "hcloudx:index:ClusterLoadBalancer"
	PoolToken  = "hcloudx:index:ClusterLoadBalancerPool"
	GateToken  = "hcloudx:index:HealthGate"
	NodeToken  = "hcloudx:index:NodeTarget"
	GroupToken = "hcloudx:index:NodeGroup"
)

// Constructor constructs the components of one run.
type Constructor struct{ Run *run.Run }

// A component is what every kind has while it is under construction.
type component struct {
	run     *run.Run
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
	childByName sync.Map
	// adding guards children, since a group adds the children of several nodes at once.
	adding   sync.Mutex
	children []*child
}

// Construct makes a component and its children.
func (constructor Constructor) Construct(ctx context.Context, request p.ConstructRequest) (p.ConstructResponse, error) {
	withInputs := request
	withInputs.Dependencies = slices.Concat(request.Dependencies, dependenciesOf(property.New(request.Inputs)))

	return p.ProgramConstruct(ctx, withInputs, func(
		ctx *pulumi.Context, token, name string, _ provider.ConstructInputs, options pulumi.ResourceOption,
	) (*provider.ConstructResult, error) {
		if err := requireEngine(ctx); err != nil {
			return nil, err
		}
		constructor.Run.IsPreview.Store(ctx.DryRun())
		c := &component{run: constructor.Run, ctx: ctx, request: request, name: name}
		c.zoneFromStack = ctx.DryRun() && len(request.Inputs.Get("dnsZone").Dependencies()) > 0
		if err := c.open(token, options); err != nil {
			return nil, err
		}
		construct := map[string]func(*component) (property.Map, error){
			Token: constructOne, PoolToken: constructPool, GateToken: constructGate, NodeToken: constructNode,
			GroupToken: constructGroup,
		}
		outputs, err := construct[token](c)
		if err != nil {
			return nil, err
		}
		state := toInputs(outputs)
		return &provider.ConstructResult{URN: c.self.URN(), State: state}, ctx.RegisterResourceOutputs(c.self, state)
	})
}

// open registers the component itself, and the hooks of its children.
func (c *component) open(token string, options pulumi.ResourceOption) error {
	given, err := pulumi.NewResourceOptions(options)
	if err != nil {
		return err
	}
	c.self, c.upstream = &pulumi.ResourceState{}, given.DependsOn
	if err := c.ctx.RegisterComponentResource(token, c.name, c.self, options); err != nil {
		return err
	}
	if _, err = await[pulumi.URN](c.ctx, c.self.URN()); err != nil {
		return err
	}
	return c.registerHook()
}

// readState asks the engine what the state holds. It does not in the preview of a stack that may have no state yet,
// which would crash the engine. deployed is true if the caller knows that there is one.
func (c *component) readState(deployed bool) (err error) {
	var providerIDs []resource.ID
	for _, provider := range c.request.Providers {
		providerIDs = append(providerIDs, provider.ID)
	}
	deployed = deployed || c.run.State.HasRead()
	if deployed || stack.HasCheckpoint(c.ctx, c.request.MonitorEndpoint, providerIDs, slice.Map(c.upstream, c.urnOf)) {
		c.state, err = c.run.State.Read(c.ctx, c.request.MonitorEndpoint)
	}
	for _, r := range c.state {
		if r.IP.Secret { // The component that it came from may have left the program.
			c.run.Secrets.Conceal(r.IP.Value)
		}
	}
	return err
}

// urns are the component's own, and those that it may have in the state.
func (c *component) urns() stack.Component {
	return append(stack.Component{c.urnOf(c.self)}, c.request.Aliases...)
}

func (c *component) resourceOptions() plan.Options {
	isSet := func(option *bool) bool { return option != nil && *option }
	return plan.Options{
		Protected:     isSet(c.request.Protect),
		Retained:      isSet(c.request.RetainOnDelete),
		IgnoreChanges: c.request.IgnoreChanges,
	}
}

// show logs a report's warnings, and returns its problems or else logs its notes.
// A line that cannot be logged stops nothing. pulumi-go-provider's logger would name a wrong URN for a component.
func (c *component) show(report *input.Report) error {
	at := &pulumi.LogArgs{Resource: c.self}
	for _, warning := range report.Warnings {
		_ = c.ctx.Log.Warn(warning, at)
	}
	if err := report.Err(); err != nil {
		return err
	}
	for _, note := range report.Notes {
		_ = c.ctx.Log.Info(note, at)
	}
	return nil
}

func (c *component) warn(format string, args ...any) {
	_ = c.ctx.Log.Warn(c.report.Sprintf(format, args...), &pulumi.LogArgs{Resource: c.self})
}
