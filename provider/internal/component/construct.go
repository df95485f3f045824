package component

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	p "github.com/pulumi/pulumi-go-provider"
	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Token is the component's type.
const Token = "hcloudx:index:ClusterLoadBalancer"

// Constructor constructs the components of one run.
type Constructor struct {
	Projects *cloud.Projects
	// Current takes the project of each component.
	Current *custom.Relay[*cloud.Project]
}

// A builder is one component under construction.
type builder struct {
	Constructor
	ctx     *pulumi.Context
	request p.ConstructRequest
	name    string
	self    *pulumi.ResourceState
	// upstream is what the inputs come from, and what the component was told to wait for.
	upstream []pulumi.Resource

	connection cloud.Connection
	// project is nil in a preview that does not know the connection.
	project *cloud.Project
	plan    preflight.Plan
	spec    *spec.Spec
	report  *input.Report
	// secretMemory is true if the record may hold what is left of a secret input.
	secretMemory bool

	hooks       pulumi.ResourceHookBinding
	children    []*child
	childByName sync.Map
	// blocked is why no further child may be written.
	blocked atomic.Pointer[error]

	// What later children need of earlier ones.
	certificates                          map[string]*hcloud.ManagedCertificate
	lb                                    *hcloud.LoadBalancer
	lbID                                  input.Field[string]
	addressed                             addressOutputs
	record, lbChild, lock, address, guard child
	// swept are the leftovers that have been dealt with.
	swept spec.Parts
}

// Construct makes a component and its children.
func (c Constructor) Construct(ctx context.Context, request p.ConstructRequest) (p.ConstructResponse, error) {
	withInputs := request
	withInputs.Dependencies = slices.Concat(request.Dependencies, dependenciesOf(property.New(request.Inputs)))

	return p.ProgramConstruct(ctx, withInputs, func(
		ctx *pulumi.Context, _, name string, _ provider.ConstructInputs, options pulumi.ResourceOption,
	) (*provider.ConstructResult, error) {
		b := &builder{Constructor: c, ctx: ctx, request: request, name: name, self: &pulumi.ResourceState{}}
		if err := b.registerSelf(options); err != nil {
			return nil, err
		}
		if err := b.registerHooks(); err != nil {
			return nil, err
		}
		if err := b.makePlan(); err != nil {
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
	_, err = await[pulumi.URN](b.ctx, b.self.URN())
	return err
}
