package component

import (
	"context"
	"fmt"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// protectedSuffix is on the guard's name while it is protected. That name is the only part of the
// engine's refusal to destroy that can tell users the way out.
const protectedSuffix = " (to lift: set deleteProtection to false and run pulumi up)"

func (b *builder) guard(made *parts, privateIP input.Field[string]) error {
	name, otherName := b.name+"-guard", b.name+"-guard"+protectedSuffix
	options := []pulumi.ResourceOption{b.asChild(), after(b.children...)}
	if spec.Is(b.spec.DeleteProtection, true) {
		name, otherName = otherName, name
		options = append(options, pulumi.Protect(true))
	}
	options = append(options, pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(otherName)}}))

	recorded, err := b.recordedSettings(made)
	if err != nil {
		return err
	}
	b.Guards.Tell(made.lbID.Value, recorded)

	inputs := b.withConnection(input.Encode(b.guardInputs(made, privateIP)))
	inputs["loadBalancerId"] = made.lb.ID() // Only a property's dependency is followed in a replacement.
	register := func(ctx *pulumi.Context) (*pulumi.CustomResourceState, error) {
		child := &pulumi.CustomResourceState{}
		return child, ctx.RegisterResource(guard.Token, name, inputs, child, options...)
	}
	if b.spec.WaitForHealthy.Set && !b.ctx.DryRun() {
		return b.inBackground(register, b.Guards.Expect(made.lbID.Value))
	}
	_, err = register(b.ctx)
	return err
}

func (b *builder) guardInputs(made *parts, privateIP input.Field[string]) guard.Inputs {
	s := b.spec
	former := s.Inventory()
	former.Value, former.Secret = b.memory.Declared.Without(former.Value), former.Secret || b.secretMemory
	// The engine refuses to delete a protected component's children, and the guard must not get ahead of it.
	if isSet(b.request.Protect) {
		former.Value = spec.Inventory{}
	}
	inputs := guard.Inputs{
		Owner: b.owner(), Former: former, Additions: input.Of(b.memory.Additions, input.Mark{Secret: former.Secret}),
		Names: b.guardNames(), Edits: b.edits, HandedOver: s.CloudControllerManaged, Wait: s.WaitForHealthy,
	}
	if s.DNSZone.Set {
		inputs.RecordName = s.Hostname
	}
	if !s.WaitForHealthy.Set {
		return inputs
	}

	decisive := input.Encode(struct {
		ID         input.Field[string]        `pulumi:"id"`
		PrivateIP  input.Field[string]        `pulumi:"privateIp"`
		Services   []spec.Service             `pulumi:"services"`
		Targets    []input.Field[spec.Target] `pulumi:"targets"`
		MinTargets input.Field[int]           `pulumi:"minTargets"`
	}{made.lbID, privateIP, s.Listeners, s.Targets, s.WaitForHealthy.Value.MinTargets})
	inputs.Revision = input.Of(
		spec.Digest(fmt.Sprint(plain(decisive))),
		input.Mark{Unknown: decisive.HasComputed(), Secret: decisive.HasSecrets()},
	)
	return inputs
}

func (b *builder) guardNames() input.Field[guard.Names] {
	s, attempts := b.spec, b.memory.Attempts
	names := guard.Names{LastAttempt: attempts.Last()}
	if s.HasReverseDNS() {
		names.ReverseDNS = s.Hostname.Value
	}
	// An abandoned name may be in the state after all, and then these options forbid its deletion.
	if !isSet(b.request.Protect) && !isSet(b.request.RetainOnDelete) {
		names.Abandoned = attempts.Without(s.Names(b.findings.Zone))
	}
	return input.Of(names, input.Mark{Secret: b.secretMemory || s.Hostname.Secret})
}

// inBackground registers a child without waiting for it to be made.
//
// A component's outputs reach the program only when its context has nothing left to wait for, and
// the servers that the guard waits for may need those outputs to boot. So the guard goes through a
// context of its own. The engine finishes every step that it has begun, and this returns as soon as
// it has, so the program cannot end without it.
func (b *builder) inBackground(register func(*pulumi.Context) (*pulumi.CustomResourceState, error), begun <-chan struct{}) error {
	ctx, err := pulumi.NewContext(context.WithoutCancel(b.ctx.Context()), pulumi.RunInfo{
		Project:      b.ctx.Project(),
		Stack:        b.ctx.Stack(),
		Organization: b.ctx.Organization(),
		MonitorAddr:  b.request.MonitorEndpoint,
	})
	if err != nil {
		return err
	}
	child, err := register(ctx)
	if err != nil {
		return err
	}

	ended := make(chan error, 1)
	go func() {
		_, err := await[pulumi.URN](ctx, child.URN())
		ended <- err
	}()
	select {
	case <-begun:
		return nil
	case err := <-ended:
		return err
	}
}
