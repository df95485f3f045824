package component

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// A hook runs just before the engine writes a child, in a preview too. Only then is it certain what
// the state holds, and that the run does not skip the child. There is no delete hook, which would
// make `pulumi destroy` need the program.
type hook func(context.Context, *pulumi.ResourceHookArgs) error

// A child is one resource of the component, and what the engine has done with it in this run.
type child struct {
	name     string
	resource pulumi.CustomResource
	// part is what the child stands for in the ledger, if anything.
	part                       spec.Part
	beforeCreate, beforeUpdate hook
	begun, created, written    atomic.Bool
}

// newChild names c after the component, and lets the hooks find it.
func (f *frame) newChild(suffix string, c *child) *child {
	c.name = f.name + suffix
	f.childByName.Store(c.name, c)
	return c
}

// registerHooks registers one pair for all children.
func (f *frame) registerHooks() error {
	register := func(name string, inPreview bool, run func(*child, *pulumi.ResourceHookArgs) error) ([]*pulumi.ResourceHook, error) {
		registered, err := f.ctx.RegisterResourceHook(name+" "+f.name+" "+spec.Digest(string(f.urnOf(f.self))), func(args *pulumi.ResourceHookArgs) error {
			c, _ := f.childByName.Load(resource.URN(args.URN).Name())
			return custom.Redact(f.report, run(c.(*child), args))
		}, &pulumi.ResourceHookOptions{OnDryRun: inPreview})
		return []*pulumi.ResourceHook{registered}, err
	}
	before, beforeErr := register("before a part of", true, f.beforeWriting)
	after, afterErr := register("after a part of", false, func(c *child, _ *pulumi.ResourceHookArgs) error {
		c.written.Store(true)
		return nil
	})
	f.hooks = pulumi.ResourceHookBinding{BeforeCreate: before, BeforeUpdate: before, AfterCreate: after, AfterUpdate: after}
	return errors.Join(beforeErr, afterErr)
}

func (f *frame) beforeWriting(c *child, args *pulumi.ResourceHookArgs) error {
	c.begun.Store(true)
	c.written.Store(f.ctx.DryRun())
	if obstacle := f.blocked.Load(); obstacle != nil {
		return *obstacle
	}
	if strings.HasPrefix(string(args.Type), "hcloud:") && !f.ctx.DryRun() {
		if err := f.project.LeaveRequests(f.ctx.Context()); err != nil {
			return err
		}
	}
	run := c.beforeUpdate
	if args.ID == "" {
		run = c.beforeCreate
		c.created.Store(true)
	}
	if run == nil || f.project == nil {
		return nil
	}
	// What a hook removes, the step after it puts back, so Ctrl-C must not come between them.
	return run(context.WithoutCancel(f.ctx.Context()), args)
}

// requireSuccess waits for the children so far, and ends a run with --continue-on-error in which one has failed.
// The engine would skip the guard and still delete the old targets, which also leaves a state that it refuses to load.
func (f *frame) requireSuccess() error {
	var skipped []*child
	for _, c := range f.children {
		id, err := await[pulumi.ID](f.ctx, c.resource.ID())
		switch {
		case err != nil:
			return err
		case c.begun.Load() && !c.written.Load():
			return errors.New("a part of the load balancer could not be made, so the run stops before it deletes anything old")
		case id.Value == "" && !f.ctx.DryRun():
			skipped = append(skipped, c)
		}
	}
	// The state lacks a new child that --target or --exclude leaves out, so nothing may depend on it.
	f.children = slices.DeleteFunc(f.children, func(c *child) bool { return slices.Contains(skipped, c) })
	return nil
}

// alone is for a child that is deleted and then made. If another child failed meanwhile, the engine would stop between the two.
func (f *frame) alone(register func() error) func() error {
	return func() error {
		if err := f.requireSuccess(); err != nil {
			return err
		}
		if err := register(); err != nil {
			return err
		}
		return f.requireSuccess()
	}
}

// decode picks from a child's properties those that T has.
func decode[T any](properties resource.PropertyMap) T {
	values, _ := input.Decode[T](resource.FromResourcePropertyMap(properties))
	return values
}
