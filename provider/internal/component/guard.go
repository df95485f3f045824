package component

import (
	"fmt"
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// The guard's name is the only part of the engine's refusal to destroy a protected resource that can tell users the way out.
const (
	plainGuard     = "-guard"
	protectedGuard = "-guard (to lift: set deleteProtection to false and run pulumi up)"
	adoptedGuard   = protectedGuard + " (to back out of adopting: pulumi state delete --force --target-dependents the component)"
)

var guardNames = []string{plainGuard, protectedGuard, adoptedGuard}

// addLock registers what stands in for the guard until that exists. Nothing is added to the load balancer before the state has it.
func (b *builder) addLock() error {
	sent := b.declaredSettings()
	settings := input.Of(sent, input.Mark{Unknown: len(sent) < spec.SettingCount, Secret: b.request.Inputs.HasSecrets()})
	for _, ignored := range b.plan.Ignored {
		delete(sent, ignored)
	}
	return b.addInternal(guard.Token, b.newChild("-lock", &child{}), b.guardInputs(guard.Inputs{Settings: settings}))
}

func (b *builder) guardInputs(declared guard.Inputs) pulumi.Map {
	declared.Owner, declared.Retained = b.owner(), b.resourceOptions().Retained
	for _, id := range []input.Field[string]{b.spec.PrimaryIPv4ID, b.spec.PrimaryIPv6ID} {
		if id.Set {
			declared.PrimaryIPs = append(declared.PrimaryIPs, id)
		}
	}
	inputs := b.withConnection(declared)
	inputs["loadBalancerId"] = b.lb.ID() // Only a property's dependency is followed in a replacement.
	return inputs
}

// addGuard does not wait for health, though the guard may.
func (b *builder) addGuard(order pulumi.ResourceOption) error {
	s, name, adopted := b.spec, plainGuard, b.plan.Memory.WasAdopted(b.plan.SurvivingLoadBalancer())
	// Under --replace, an old guard that outlived its successor's creation would judge by old inputs, and could refuse for ever.
	options := []pulumi.ResourceOption{order, pulumi.DeleteBeforeReplace(true)}
	if spec.Is(s.DeleteProtection, true) && !b.resourceOptions().Retained { // What is retained loses nothing when it leaves the stack.
		name, options = protectedGuard, append(options, pulumi.Protect(true))
		if adopted {
			name = adoptedGuard
		}
	}
	for _, other := range guardNames {
		if other != name {
			options = append(options, b.aliases(b.name+other), pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(b.name + other)}}))
		}
	}

	declared := guard.Inputs{HandedOver: s.CloudControllerManaged, Wait: s.WaitForHealthy, Adopted: adopted}
	if leftovers := b.plan.Leftovers.Where(spec.Part.Standalone); len(leftovers) > 0 && b.resourceOptions().BlockingOption() == "" {
		declared.Leftovers = input.Of(leftovers, input.Mark{Secret: b.secretMemory})
	}
	if s.WaitForHealthy.Set {
		declared.Revision = b.revision()
	}
	waits := func() bool { return s.WaitForHealthy.Set || len(b.change.MustServe) > 0 }
	return b.registerLast(guard.Token, name, b.guardInputs(declared), waits, options...)
}

// hadGuard reports whether an earlier run got as far as the guard.
func (b *builder) hadGuard() bool {
	return slices.ContainsFunc(guardNames, func(name string) bool { return b.state.Child(b.urns(), "Guard", name).URN != "" })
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
