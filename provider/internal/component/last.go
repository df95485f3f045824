package component

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
)

// registerLast registers a child that may wait for health. If waits says that it will, this returns as soon as its step has begun.
//
// A component's outputs reach the program only when its context has nothing left to wait for, and
// the servers that the child waits for may need those outputs to boot. So it goes through a context
// of its own. The engine finishes every step that it has begun, so the program cannot end without it.
func (f *frame) registerLast(
	token, suffix string, inputs pulumi.Map, waits func() bool, more ...pulumi.ResourceOption,
) (err error) {
	ctx, outcome := f.ctx, make(chan error, 2)
	if !ctx.DryRun() {
		ctx, err = pulumi.NewContext(context.WithoutCancel(ctx.Context()), pulumi.RunInfo{
			Project: ctx.Project(), Stack: ctx.Stack(), Organization: ctx.Organization(), MonitorAddr: f.request.MonitorEndpoint,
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
	c, registered := f.newChild(suffix, &child{beforeCreate: begin, beforeUpdate: begin}), &anyOutputs{}
	if err := ctx.RegisterResource(token, c.name, inputs, registered, f.options(c, f.afterChildren()), pulumi.Composite(more...)); err != nil {
		return err
	}
	go func() { outcome <- f.awaitChild(ctx, registered) }()
	return <-outcome
}
