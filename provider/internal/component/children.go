package component

import (
	"context"
	"strings"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// add notes a child that has been registered.
func (f *frame) add(c *child, resource pulumi.CustomResource, err error) error {
	c.resource, f.children = resource, append(f.children, c)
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
func (f *frame) addInternal(token string, c *child, inputs property.Map, more ...pulumi.ResourceOption) error {
	registered := &anyOutputs{}
	return f.add(c, registered, f.ctx.RegisterResource(token, c.name, f.withConnection(inputs), registered, f.options(c, more...)))
}

// afterChildren makes a resource wait for the children so far, and go before them in a destroy.
func (f *frame) afterChildren() pulumi.ResourceOption {
	return after(slice.Map(f.children, func(c *child) pulumi.Resource { return c.resource })...)
}

// A lastHook also reports whether the write that follows may wait for health.
type lastHook func(context.Context, *pulumi.ResourceHookArgs) (waits bool, err error)

// registerLast registers a child that may wait for health. If it is to, this returns once its before hook has run.
//
// A component's outputs reach the program only when its context has nothing left to wait for, and
// the servers that the child waits for may need those outputs to boot. So it goes through a context
// of its own. The engine finishes every step that it has begun, so the program cannot end without it.
func (f *frame) registerLast(token string, c *child, inputs pulumi.Map, before lastHook, more ...pulumi.ResourceOption) (err error) {
	ctx, outcome := f.ctx, make(chan error, 2)
	if !ctx.DryRun() {
		if ctx, err = f.detached(); err != nil {
			return err
		}
	}
	c.beforeCreate = func(ctx context.Context, step *pulumi.ResourceHookArgs) error {
		waits, err := before(ctx, step)
		if waits && !f.ctx.DryRun() {
			outcome <- err
		}
		return err
	}
	c.beforeUpdate = c.beforeCreate

	// The hooks end with the component's context, so there is none after this child.
	hooks := &pulumi.ResourceHookBinding{BeforeCreate: f.hooks.BeforeCreate, BeforeUpdate: f.hooks.BeforeUpdate}
	options := pulumi.Composite(pulumi.Parent(f.self), after(f.upstream...), f.afterChildren(), pulumi.ResourceHooks(hooks), f.aliases(c.name))
	registered := &pulumi.CustomResourceState{}
	if err := ctx.RegisterResource(token, c.name, inputs, registered, options, pulumi.Composite(more...)); err != nil {
		return err
	}
	go func() {
		_, err := await[pulumi.URN](ctx, registered.URN())
		outcome <- err
	}()
	return <-outcome
}

// detached returns a context whose work the component's outputs do not wait for.
func (f *frame) detached() (*pulumi.Context, error) {
	return pulumi.NewContext(context.WithoutCancel(f.ctx.Context()), pulumi.RunInfo{
		Project:      f.ctx.Project(),
		Stack:        f.ctx.Stack(),
		Organization: f.ctx.Organization(),
		DryRun:       f.ctx.DryRun(),
		MonitorAddr:  f.request.MonitorEndpoint,
	})
}
