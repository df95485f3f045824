package component

import (
	"context"
	"errors"
	"slices"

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
	// upstream is what the inputs come from, and what the component was told to wait for.
	upstream []pulumi.Resource

	connection cloud.Connection
	// project is nil in a preview that does not know the connection.
	project  *cloud.Project
	spec     *spec.Spec
	report   *input.Report
	memory   record.Memory
	findings preflight.Findings
	children []pulumi.Resource
}

// Construct makes a component and its children.
func (c Constructor) Construct(ctx context.Context, request p.ConstructRequest) (p.ConstructResponse, error) {
	// A zone's name is known in a preview even if the zone is yet to be made.
	early := request.DryRun && len(request.Dependencies)+len(request.Inputs.Get("dnsZone").Dependencies()) > 0
	request.Dependencies = slices.Concat(request.Dependencies, dependenciesOf(request.Inputs))

	return p.ProgramConstruct(ctx, request, func(
		ctx *pulumi.Context, _, name string, _ provider.ConstructInputs, options pulumi.ResourceOption,
	) (*provider.ConstructResult, error) {
		b := &builder{Constructor: c, ctx: ctx, request: request, name: name, self: &pulumi.ResourceState{}}
		if err := b.registerSelf(options); err != nil {
			return nil, err
		}
		if err := b.plan(early); err != nil {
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

// plan ends with a declaration that is expected to work, or with every reason why it would not.
func (b *builder) plan(early bool) error {
	b.spec, b.report = spec.Parse(b.request.Inputs, nil)
	// A preview passes over malformed values as unknown, and goes on to find the other problems too.
	if b.report.Malformed && !b.ctx.DryRun() {
		return b.report.Err()
	}
	if err := b.consultCloud(early); err != nil {
		b.report.Refuse(input.Meta{}, "%s.", err)
	}

	at := &pulumi.LogArgs{Resource: b.self}
	var logErrs []error
	for _, warning := range b.report.Warnings {
		logErrs = append(logErrs, b.ctx.Log.Warn(warning, at))
	}
	if err := b.report.Err(); err != nil {
		return err
	}
	for _, note := range b.report.Notes {
		logErrs = append(logErrs, b.ctx.Log.Info(note, at))
	}
	return errors.Join(logErrs...)
}

func (b *builder) consultCloud(early bool) error {
	if err := b.connect(); err != nil {
		return err
	}
	if err := b.recall(); err != nil {
		return err
	}
	b.spec, b.report = spec.Parse(b.request.Inputs, b.memory.Adopted)
	if b.project == nil {
		b.report.Note(input.Meta{}, "the hcloud provider's token or endpoint is not known yet, so the live checks wait for `pulumi up`.")
		return nil
	}

	var err error
	request := preflight.Request{Project: b.project, Spec: b.spec, Memory: b.memory, Claimant: b.urn, Early: early}
	if b.findings, err = preflight.Run(b.ctx.Context(), request, b.report); err != nil {
		return err
	}
	// A read-only token is fine for a preview, and a refused run must not even try a write.
	if b.ctx.DryRun() || b.findings.Own.Proof != record.Absent || len(b.report.Problems) > 0 {
		return nil
	}
	return b.project.CheckWritable(b.ctx.Context())
}

// recall registers the record and waits for what it remembers.
func (b *builder) recall() error {
	var child struct {
		pulumi.CustomResourceState
		Memory pulumi.MapOutput `pulumi:"memory"`
	}
	inputs := input.Encode(record.Inputs{Declared: b.request.Inputs})
	if err := b.ctx.RegisterResource(record.Token, b.name+"-record", b.withConnection(inputs), &child, b.options()); err != nil {
		return err
	}
	b.children = append(b.children, &child)
	memory, err := await[map[string]any](b.ctx, child.Memory)
	b.memory, _ = input.Decode[record.Memory](toProperties(memory.Value))
	return err
}

// options are those of every child. What the inputs come from is a dependency of the resource and
// not of a property, or replacing one server would take all of its fellow targets along.
func (b *builder) options(more ...pulumi.ResourceOption) pulumi.ResourceOption {
	return pulumi.Composite(append(more, pulumi.Parent(b.self), pulumi.DependsOn(b.upstream))...)
}
