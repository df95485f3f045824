package component

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

var errPartFailed = errors.New("a part of this component has failed, so the run stops before it deletes anything old")

// A hook runs just before the engine writes a child, in a preview too. There is no delete hook, which would
// make `pulumi destroy` need the program.
type hook func(context.Context, *pulumi.ResourceHookArgs) error

// A child is one resource of the component.
type child struct {
	name     string
	resource pulumi.CustomResource
	// part is what the child stands for in the cloud, if anything.
	part                       spec.Part
	beforeCreate, beforeUpdate hook
	written                    atomic.Bool
}

// newChild names c after the component, and lets the hook find it.
func (f *frame) newChild(suffix string, c *child) *child {
	c.name = f.name + suffix
	f.childByName.Store(c.name, c)
	return c
}

// add notes a child that has been registered.
func (f *frame) add(c *child, resource pulumi.CustomResource, err error) error {
	c.resource, f.children = resource, append(f.children, c)
	return err
}

// registerHook registers one hook that calls those of all children.
func (f *frame) registerHook() error {
	name := "before a part of " + f.name + " " + spec.Digest(string(f.urnOf(f.self)))
	registered, err := f.ctx.RegisterResourceHook(name, func(args *pulumi.ResourceHookArgs) error {
		c, _ := f.childByName.Load(resource.URN(args.URN).Name())
		return custom.Redact(f.report, f.beforeWriting(c.(*child), args))
	}, &pulumi.ResourceHookOptions{OnDryRun: true})
	f.hooks = pulumi.ResourceHookBinding{BeforeCreate: []*pulumi.ResourceHook{registered}, BeforeUpdate: []*pulumi.ResourceHook{registered}}
	return err
}

func (f *frame) beforeWriting(c *child, args *pulumi.ResourceHookArgs) error {
	c.written.Store(true)
	if strings.HasPrefix(string(args.Type), "hcloud:") && !f.ctx.DryRun() {
		if err := f.project.WaitForRateLimit(f.ctx.Context()); err != nil {
			return err
		}
	}
	run := c.beforeUpdate
	if args.ID == "" {
		run = c.beforeCreate
	}
	if run == nil || f.project == nil {
		return nil
	}
	// What a hook removes, the step after it puts back, so Ctrl-C must not come between them.
	return run(context.WithoutCancel(f.ctx.Context()), args)
}

// writtenParts returns those that the engine has set out to create or update in this run.
func (f *frame) writtenParts() (parts spec.Parts) {
	for _, c := range f.children {
		if c.written.Load() {
			parts = append(parts, c.part)
		}
	}
	return parts
}

// awaitChildren waits until the engine has dealt with the children so far.
func (f *frame) awaitChildren() error {
	for _, c := range f.children {
		if err := f.awaitChild(f.ctx, c.resource); err != nil {
			return err
		}
	}
	return nil
}

// awaitChild ends a run with --continue-on-error in which a child has failed, or has been skipped for another's failure.
// The engine would skip the guard and still delete the old targets.
func (f *frame) awaitChild(ctx *pulumi.Context, registered pulumi.CustomResource) error {
	outcome := registered.ID().ToStringOutput() // It is unknown only after a creation.
	if internal, ok := registered.(*anyOutputs); ok {
		outcome = internal.Absent
	}
	result, err := await[string](ctx, outcome)
	if err == nil && result.Unknown && !ctx.DryRun() && len(f.writtenParts()) > 0 {
		return errPartFailed
	}
	return err
}

// options are those of every child. What the inputs come from is a dependency of the resource and
// not of a property, or replacing one server would take all of its fellow targets along.
func (f *frame) options(c *child, more ...pulumi.ResourceOption) pulumi.ResourceOption {
	return pulumi.Composite(
		pulumi.Parent(f.self), pulumi.DependsOn(f.upstream), pulumi.ResourceHooks(&f.hooks),
		f.aliases(c.name), pulumi.Composite(more...),
	)
}

// aliases follow the component's. The engine passes those on only while the state lacks the
// component's new name, and a run that was refused has already put that there.
func (f *frame) aliases(childName string) pulumi.ResourceOption {
	var aliases []pulumi.Alias
	suffix := strings.TrimPrefix(childName, f.name)
	for _, old := range f.request.Aliases {
		aliases = append(aliases, pulumi.Alias{Name: pulumi.String(old.Name() + suffix), ParentURN: pulumi.URN(old)})
	}
	return pulumi.Aliases(aliases)
}

func after(resources ...pulumi.Resource) pulumi.ResourceOption { return pulumi.DependsOn(resources) }

// addInternal registers one of this package's own resources.
func (f *frame) addInternal(token string, c *child, inputs pulumi.Map, more ...pulumi.ResourceOption) error {
	registered := &anyOutputs{}
	return f.add(c, registered, f.ctx.RegisterResource(token, c.name, inputs, registered, f.options(c, more...)))
}

// addStateful registers an internal resource, and returns its state once the engine has dealt with it.
func addStateful[S any](f *frame, token string, c *child, inputs pulumi.Map, more ...pulumi.ResourceOption) (input.Field[S], error) {
	if err := f.addInternal(token, c, inputs, more...); err != nil {
		return input.Field[S]{}, err
	}
	stored, err := await[map[string]any](f.ctx, c.resource.(*anyOutputs).Outputs)
	return input.Of(decode[S](resource.NewPropertyMapFromMap(stored.Value)), stored.Mark), cmp.Or(err, f.awaitChildren())
}

// afterChildren makes a resource wait for the children so far, and go before them in a destroy.
func (f *frame) afterChildren() pulumi.ResourceOption {
	return after(slice.Map(f.children, func(c *child) pulumi.Resource { return c.resource })...)
}
