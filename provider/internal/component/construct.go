package component

import (
	"context"
	"slices"
	"sync"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the component's type.
const Token = "hcloudx:index:ClusterLoadBalancer"

// Constructor constructs the components of one run.
type Constructor struct {
	Projects *cloud.Projects
	Records  *record.Resource
	Guards   *guard.Resource
}

// A builder is one component under construction.
type builder struct {
	Constructor
	ctx     *pulumi.Context
	request p.ConstructRequest
	name    string
	self    *pulumi.ResourceState
	urn     string
	// early is [preflight.Request.Early].
	early bool
	// upstream is what the inputs come from, and what the component was told to wait for.
	upstream []pulumi.Resource

	connection cloud.Connection
	// project is nil in a preview that does not know the connection.
	project *cloud.Project
	spec    *spec.Spec
	report  *input.Report
	record  pulumi.Resource
	memory  record.Memory
	// secretMemory is true if memory may hold what is left of a secret input.
	secretMemory bool
	edits        record.Edits
	findings     preflight.Findings
	children     []pulumi.Resource
	// underway has the URNs of the children that the engine has begun to write, and not finished.
	underway sync.Map
	// watch keeps underway up to date.
	watch pulumi.ResourceHookBinding
}

// Construct makes a component and its children.
func (c Constructor) Construct(ctx context.Context, request p.ConstructRequest) (p.ConstructResponse, error) {
	// A zone's name is known in a preview even if the zone is yet to be made.
	early := request.DryRun && len(request.Dependencies)+len(request.Inputs.Get("dnsZone").Dependencies()) > 0
	request.Dependencies = slices.Concat(request.Dependencies, dependenciesOf(request.Inputs))

	return p.ProgramConstruct(ctx, request, func(
		ctx *pulumi.Context, _, name string, _ provider.ConstructInputs, options pulumi.ResourceOption,
	) (*provider.ConstructResult, error) {
		b := &builder{Constructor: c, ctx: ctx, request: request, name: name, early: early, self: &pulumi.ResourceState{}}
		if err := b.registerSelf(options); err != nil {
			return nil, err
		}
		if err := b.plan(); err != nil {
			return nil, err
		}
		outputs, err := b.build()
		if err != nil {
			return nil, err
		}
		state := toInputs(input.Encode(outputs))
		return &provider.ConstructResult{URN: b.self.URN(), State: state}, ctx.RegisterResourceOutputs(b.self, state)
	})
}

func (b *builder) registerSelf(options pulumi.ResourceOption) error {
	given, err := pulumi.NewResourceOptions(options)
	if err != nil {
		return err
	}
	b.upstream = given.DependsOn
	if err := b.ctx.RegisterComponentResource(Token, b.name, b.self, options); err != nil {
		return err
	}
	urn, err := await[pulumi.URN](b.ctx, b.self.URN())
	b.urn = string(urn.Value)
	return err
}

// options are those of every child between the record and the guard.
func (b *builder) options(more ...pulumi.ResourceOption) pulumi.ResourceOption {
	return pulumi.Composite(pulumi.ResourceHooks(&b.watch), b.asChild(), pulumi.Composite(more...))
}

// asChild is an option of every child. What the inputs come from is a dependency of the resource and
// not of a property, or replacing one server would take all of its fellow targets along.
func (b *builder) asChild() pulumi.ResourceOption {
	return pulumi.Composite(pulumi.Parent(b.self), pulumi.DependsOn(b.upstream))
}
