package component

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// protectedSuffix is on the guard's name while it is protected. That name is the only part of the
// engine's refusal to destroy that can tell users the way out.
const protectedSuffix = " (to lift: set deleteProtection to false and run pulumi up)"

// lock stands in for the guard until that exists. Nothing is added to the load balancer before the state has it.
func (b *builder) addLock() error {
	if !b.plan.Memory.HasLock {
		return nil
	}
	c, lock := b.newChild("-lock", &b.lock), &pulumi.CustomResourceState{}
	return b.add(c, lock, b.ctx.RegisterResource(guard.Token, c.name, b.guardInputs(guard.Inputs{}), lock, b.options(c)))
}

func (b *builder) guardInputs(declared guard.Inputs) pulumi.Map {
	declared.Owner, declared.Retained = b.owner(), b.resourceOptions().Retained
	for _, id := range []input.Field[string]{b.spec.PrimaryIPv4ID, b.spec.PrimaryIPv6ID} {
		if id.Set {
			declared.PrimaryIPs = append(declared.PrimaryIPs, id)
		}
	}
	inputs := b.withConnection(input.Encode(declared))
	inputs["loadBalancerId"] = b.lb.ID() // Only a property's dependency is followed in a replacement.
	return inputs
}

// guard returns once the leftovers are gone, and does not wait for health.
//
// A component's outputs reach the program only when its context has nothing left to wait for, and
// the servers that the guard waits for may need those outputs to boot. So a guard that waits goes through
// a context of its own. The engine finishes every step that it has begun, so the program cannot end without it.
func (b *builder) addGuard(privateIP input.Field[string]) (err error) {
	s, ctx, swept := b.spec, b.ctx, make(chan error, 1)
	sweep := func(ctx context.Context, step *pulumi.ResourceHookArgs) error {
		err := b.sweep(ctx, decode[guard.State](step.OldOutputs))
		swept <- err
		return err
	}
	suffix, otherSuffix := "-guard", "-guard"+protectedSuffix
	// The hooks end with the component's context, so there is none after the guard.
	options := []pulumi.ResourceOption{
		pulumi.Parent(b.self), after(b.upstream...),
		pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: b.hooks.BeforeCreate, BeforeUpdate: b.hooks.BeforeUpdate}),
	}
	if spec.Is(s.DeleteProtection, true) {
		suffix, otherSuffix = otherSuffix, suffix
		options = append(options, pulumi.Protect(true))
	}
	options = append(options, b.aliases(suffix), b.aliases(otherSuffix), pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(b.name + otherSuffix)}}))
	for _, c := range b.children {
		options = append(options, after(c.resource))
	}

	declared := guard.Inputs{HandedOver: s.CloudControllerManaged, Wait: s.WaitForHealthy}
	if retired := b.plan.Retired(); len(retired) > 0 {
		declared.Retired = input.Of(retired, input.Mark{Secret: b.secretMemory})
	}
	var begun <-chan error
	if s.WaitForHealthy.Set {
		declared.Revision = b.revision(privateIP)
	}
	if s.WaitForHealthy.Set && !b.ctx.DryRun() {
		if ctx, err = b.detached(); err != nil {
			return err
		}
		begun = swept
	}

	b.newChild(suffix, &b.guard)
	b.guard.beforeCreate, b.guard.beforeUpdate = sweep, sweep
	registered, ended := &pulumi.CustomResourceState{}, make(chan error, 1)
	if err := ctx.RegisterResource(guard.Token, b.guard.name, b.guardInputs(declared), registered, options...); err != nil {
		return err
	}
	go func() {
		_, err := await[pulumi.URN](ctx, registered.URN())
		ended <- err
	}()
	select {
	case err = <-begun:
	case err = <-ended:
	}
	return err
}

// detached returns a context whose work the component's outputs do not wait for.
func (b *builder) detached() (*pulumi.Context, error) {
	return pulumi.NewContext(context.WithoutCancel(b.ctx.Context()), pulumi.RunInfo{
		Project:      b.ctx.Project(),
		Stack:        b.ctx.Stack(),
		Organization: b.ctx.Organization(),
		MonitorAddr:  b.request.MonitorEndpoint,
	})
}

// sweep removes what unfinished runs made and nothing declares. The engine cannot: the state may lack it.
func (b *builder) sweep(ctx context.Context, last guard.State) error {
	leftovers := last.Leftovers(b.plan.Retired())
	switch option := b.resourceOptions().Keeping(); {
	case len(leftovers) == 0:
	case option != "":
		b.warn("made by a run that did not finish, and no longer declared: %s. The "+option+" option keeps what the state lacks, "+
			"so remove that by hand.", input.Enumerate(leftovers))
	case b.ctx.DryRun():
		b.warn("made by a run that did not finish, and no longer declared: %s. These are deleted, even if the state lacks them.",
			input.Enumerate(leftovers))
	default:
		if err := b.project.Remove(ctx, b.plan.Memory.Owner, spec.ID(b.lbID.Value), leftovers...); err != nil {
			return err
		}
	}
	b.swept = leftovers
	return nil
}

// revision changes with whatever calls for a new wait. It is part of the state's format.
func (b *builder) revision(privateIP input.Field[string]) input.Field[string] {
	s := b.spec
	awaited := input.Encode(struct {
		ID         input.Field[string]        `pulumi:"id"`
		PrivateIP  input.Field[string]        `pulumi:"privateIp"`
		Services   []spec.Service             `pulumi:"services"`
		Targets    []input.Field[spec.Target] `pulumi:"targets"`
		MinTargets input.Field[int]           `pulumi:"minTargets"`
	}{b.lbID, privateIP, s.Listeners, s.Targets, s.WaitForHealthy.Value.MinTargets})
	return input.Of(spec.Digest(fmt.Sprint(plain(resource.ToResourcePropertyMap(awaited)))), input.Mark{Unknown: awaited.HasComputed(), Secret: awaited.HasSecrets()})
}
