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
	// written is true once the engine has set out to create or update the child, and created if it is to create it.
	written, created atomic.Bool
}

// newChild names ch after the component, and lets the hook find it.
func (c *component) newChild(suffix string, ch *child) *child {
	ch.name = c.name + suffix
	c.childByName.Store(ch.name, ch)
	return ch
}

// add notes a child that has been registered, and passes on the error of its registration.
func (c *component) add(ch *child, resource pulumi.CustomResource, err error) error {
	c.adding.Lock()
	defer c.adding.Unlock()
	ch.resource, c.children = resource, append(c.children, ch)
	return err
}

// registerHook registers one hook that calls those of all children.
func (c *component) registerHook() error {
	name := "before a part of " + c.name + " " + spec.Digest(string(c.urnOf(c.self)))
	registered, err := c.ctx.RegisterResourceHook(name, func(args *pulumi.ResourceHookArgs) error {
		ch, _ := c.childByName.Load(resource.URN(args.URN).Name())
		return custom.Redact(c.report, c.beforeWriting(ch.(*child), args))
	}, &pulumi.ResourceHookOptions{OnDryRun: true})
	hooks := []*pulumi.ResourceHook{registered}
	c.hooks = pulumi.ResourceHookBinding{BeforeCreate: hooks, BeforeUpdate: hooks}
	return err
}

func (c *component) beforeWriting(ch *child, args *pulumi.ResourceHookArgs) error {
	ch.written.Store(true)
	ch.created.Store(args.ID == "")
	if strings.HasPrefix(string(args.Type), "hcloud:") && !c.ctx.DryRun() {
		if err := c.project.WaitForRateLimit(c.ctx.Context()); err != nil {
			return err
		}
	}
	run := ch.beforeUpdate
	if args.ID == "" {
		run = ch.beforeCreate
	}
	if run == nil || c.project == nil {
		return nil
	}
	// What a hook removes, the step after it puts back, so Ctrl-C must not come between them.
	return run(context.WithoutCancel(c.ctx.Context()), args)
}

// writtenParts returns those that the engine has set out to create or update in this run.
func (c *component) writtenParts() (parts spec.Parts) {
	c.adding.Lock()
	defer c.adding.Unlock()
	for _, ch := range c.children {
		if ch.written.Load() {
			parts = append(parts, ch.part)
		}
	}
	return parts
}

// awaitChildren waits until the engine has dealt with the children so far.
func (c *component) awaitChildren() error {
	for _, ch := range c.children {
		if err := c.awaitChild(c.ctx, ch.resource); err != nil {
			return err
		}
	}
	return nil
}

// awaitChild fails if the child has failed or was skipped. Under --continue-on-error the SDK reports neither, and the
// engine would skip the guard and still delete the old targets. A failed Construct stops all deletions.
func (c *component) awaitChild(ctx *pulumi.Context, registered pulumi.CustomResource) error {
	outcome := registered.ID().ToStringOutput() // It is unknown only after a creation.
	if internal, ok := registered.(*anyOutputs); ok {
		outcome = internal.Absent
	}
	result, err := await[string](ctx, outcome)
	if err == nil && result.Unknown && !ctx.DryRun() && len(c.writtenParts()) > 0 {
		return errPartFailed
	}
	return err
}

// options are those of every child. A child depends on the component's upstream resources as a whole, and not through
// its inputs. Otherwise replacing one server would replace all the other targets too.
func (c *component) options(ch *child, more ...pulumi.ResourceOption) pulumi.ResourceOption {
	return pulumi.Composite(
		pulumi.Parent(c.self), pulumi.DependsOn(c.upstream), pulumi.ResourceHooks(&c.hooks),
		c.aliases(ch.name), pulumi.Composite(more...),
	)
}

// aliases follow the component's. The engine passes those on only while the state lacks the
// component's new name, and a run that was refused has already put that there.
func (c *component) aliases(childName string) pulumi.ResourceOption {
	var aliases []pulumi.Alias
	suffix := strings.TrimPrefix(childName, c.name)
	for _, old := range c.request.Aliases {
		aliases = append(aliases, pulumi.Alias{Name: pulumi.String(old.Name() + suffix), ParentURN: pulumi.URN(old)})
	}
	return pulumi.Aliases(aliases)
}

func after(resources ...pulumi.Resource) pulumi.ResourceOption { return pulumi.DependsOn(resources) }

// addInternal registers one of this package's own resources.
func (c *component) addInternal(token string, ch *child, inputs pulumi.Map, more ...pulumi.ResourceOption) error {
	registered := &anyOutputs{}
	return c.add(ch, registered, c.ctx.RegisterResource(token, ch.name, inputs, registered, c.options(ch, more...)))
}

// addStateful registers an internal resource, and returns its state once the engine has dealt with it.
func addStateful[S any](
	c *component, token string, ch *child, inputs pulumi.Map, more ...pulumi.ResourceOption,
) (input.Field[S], error) {
	if err := c.addInternal(token, ch, inputs, more...); err != nil {
		return input.Field[S]{}, err
	}
	stored, err := await[map[string]any](c.ctx, ch.resource.(*anyOutputs).Outputs)
	state := decode[S](resource.NewPropertyMapFromMap(stored.Value))
	return input.Of(state, stored.Mark), cmp.Or(err, c.awaitChildren())
}

// afterChildren makes a resource wait for the children so far, and go before them in a destroy.
func (c *component) afterChildren() pulumi.ResourceOption {
	return after(slice.Map(c.children, func(ch *child) pulumi.Resource { return ch.resource })...)
}
