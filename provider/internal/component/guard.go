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

// addLock registers what stands in for the guard until that exists. Nothing is added to the load balancer before the state has it.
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

// addGuard returns once the leftovers are gone, and does not wait for health.
func (b *builder) addGuard(order pulumi.ResourceOption) error {
	s, name, otherName := b.spec, "-guard", "-guard"+protectedSuffix
	// Under --replace, an old guard that outlived its successor's creation would judge by old inputs, and could refuse for ever.
	options := []pulumi.ResourceOption{order, pulumi.DeleteBeforeReplace(true)}
	if spec.Is(s.DeleteProtection, true) {
		name, otherName = otherName, name
		options = append(options, pulumi.Protect(true))
	}
	options = append(options, b.aliases(b.name+otherName), pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(b.name + otherName)}}))

	declared := guard.Inputs{Protected: b.resourceOptions().Protected, HandedOver: s.CloudControllerManaged, Wait: s.WaitForHealthy}
	if retired := b.plan.Retired(); len(retired) > 0 {
		declared.Retired = input.Of(retired, input.Mark{Secret: b.secretMemory})
	}
	if recordSets := b.plan.Declared.Value.Where(spec.Part.IsRecordSet).Without(b.plan.Passed); len(recordSets) > 0 {
		declared.RecordSets = input.Of(recordSets, input.Mark{Secret: s.Hostname.Secret || s.DNSZone.Secret})
	}
	if s.WaitForHealthy.Set {
		declared.Revision = b.revision()
	}
	before := func(ctx context.Context, update *pulumi.ResourceHookArgs) (bool, error) {
		state := decode[guard.State](update.OldOutputs)
		return s.WaitForHealthy.Set || len(b.change.MustServe)+len(state.Broken) > 0, b.sweep(ctx, state.Leftovers(b.plan.Retired()))
	}
	return b.registerLast(guard.Token, b.newChild(name, &b.guard), b.guardInputs(declared), before, options...)
}

// sweep removes what unfinished runs made and nothing declares. The engine cannot: the state may lack it.
func (b *builder) sweep(ctx context.Context, leftovers spec.Parts) error {
	switch option := b.resourceOptions().Keeping(); {
	case len(leftovers) == 0:
	case option != "":
		b.warn("made by a run that did not finish, and no longer declared: %s. The "+option+" option keeps what the state lacks, "+
			"so remove that by hand.", input.Enumerate(leftovers))
	case b.ctx.DryRun():
		b.warn("made by a run that did not finish, and no longer declared: %s. These are deleted, even if the state lacks them.",
			input.Enumerate(leftovers))
	default:
		if len(b.plan.PortsLostWithout(leftovers)) > 0 {
			leftovers = leftovers.Without(leftovers.Where(spec.Part.IsTarget)) // The guard removes those once others serve.
		}
		if err := b.project.Remove(ctx, b.plan.Memory.Owner, spec.ID(b.lbID.Value), leftovers...); err != nil {
			return err
		}
	}
	b.swept = leftovers
	return nil
}

// revision changes with whatever calls for a new wait. It is part of the state's format.
func (b *builder) revision() input.Field[string] {
	s := b.spec
	awaited := input.Encode(struct {
		ID         input.Field[string]        `pulumi:"id"`
		PrivateIP  input.Field[string]        `pulumi:"privateIp"`
		Services   []spec.Service             `pulumi:"services"`
		Targets    []input.Field[spec.Target] `pulumi:"targets"`
		MinTargets input.Field[int]           `pulumi:"minTargets"`
	}{b.lbID, b.deployed.PrivateIP, s.Listeners, s.Targets, s.WaitForHealthy.Value.MinTargets})
	return input.Of(spec.Digest(fmt.Sprint(plain(resource.ToResourcePropertyMap(awaited)))), input.Mark{Unknown: awaited.HasComputed(), Secret: awaited.HasSecrets()})
}
