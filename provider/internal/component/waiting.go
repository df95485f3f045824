package component

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// registerLast registers a child that may wait for health. If waits reports that it will, registerLast returns as soon
// as the engine has begun the child's step, and otherwise when that step has ended.
//
// A component's outputs reach the program only when its context has nothing left to wait for, and
// the servers that the child waits for may need those outputs to boot. So it goes through a context
// of its own. The engine finishes every step that it has begun, so the program cannot end without it.
func (c *component) registerLast(
	token, suffix string, inputs pulumi.Map, waits func() bool, more ...pulumi.ResourceOption,
) (err error) {
	ctx, outcome := c.ctx, make(chan error, 2)
	if !ctx.DryRun() {
		ctx, err = pulumi.NewContext(context.WithoutCancel(ctx.Context()), pulumi.RunInfo{
			Project: ctx.Project(), Stack: ctx.Stack(), Organization: ctx.Organization(),
			MonitorAddr: c.request.MonitorEndpoint,
		})
		if err != nil {
			return err
		}
	}
	begin := func(context.Context, *pulumi.ResourceHookArgs) error {
		if !ctx.DryRun() && waits() {
			outcome <- nil
		}
		return nil
	}
	ch, registered := c.newChild(suffix, &child{beforeCreate: begin, beforeUpdate: begin}), &anyOutputs{}
	options := c.options(ch, c.afterChildren(), pulumi.Composite(more...))
	if err := ctx.RegisterResource(token, ch.name, inputs, registered, options); err != nil {
		return err
	}
	go func() { outcome <- c.awaitChild(ctx, registered) }()
	return <-outcome
}
