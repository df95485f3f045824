package component

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/guard"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// When the engine refuses to destroy a protected resource, its message has only that resource's name from us. So the
// guard's name tells users the way out.
const (
	plainGuard     = "-guard"
	protectedGuard = "-guard (to lift: set deleteProtection to false and run pulumi up)"
	adoptedGuard   = protectedGuard +
		" (to back out of adopting: pulumi state delete --force --target-dependents the component)"
)

var guardNames = []string{plainGuard, protectedGuard, adoptedGuard}

// addLock registers a second guard straight after the load balancer. A run that fails never gets to the real one, and
// a destroy must be refused for a protected load balancer all the same.
func (b *builder) addLock() error {
	sent := b.declaredSettings()
	mark := input.Mark{Unknown: len(sent) < spec.SettingCount, Secret: b.request.Inputs.HasSecrets()}
	settings := input.Of(sent, mark)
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

// addGuard returns once the guard has started waiting for health, or has finished if it does not wait.
func (b *builder) addGuard(order pulumi.ResourceOption) error {
	s, name, adopted := b.spec, plainGuard, b.plan.Record.WasAdopted(b.plan.SurvivingLoadBalancer())
	// Under --replace, an old guard that was deleted last would judge by its old inputs, and could refuse for ever.
	options := []pulumi.ResourceOption{order, pulumi.DeleteBeforeReplace(true)}
	// A retained load balancer loses nothing when it leaves the stack, so it needs no protection from that.
	if spec.Is(s.DeleteProtection, true) && !b.resourceOptions().Retained {
		name, options = protectedGuard, append(options, pulumi.Protect(true))
		if adopted {
			name = adoptedGuard
		}
	}
	for _, other := range guardNames {
		if other != name {
			renamed := pulumi.Aliases([]pulumi.Alias{{Name: pulumi.String(b.name + other)}})
			options = append(options, renamed, b.aliases(b.name+other))
		}
	}

	declared := guard.Inputs{HandedOver: s.CloudControllerManaged, Wait: s.WaitForHealthy, Adopted: adopted}
	leftovers := b.plan.Leftovers.Where(spec.Part.Standalone)
	if len(leftovers) > 0 && b.resourceOptions().BlockingOption() == "" {
		declared.Leftovers = input.Of(leftovers, input.Mark{Secret: b.secretRecord})
	}
	if s.WaitForHealthy.Set {
		declared.Revision = b.revision()
	}
	waits := func() bool { return s.WaitForHealthy.Set || len(b.plan.MustServe()) > 0 }
	return b.registerLast(guard.Token, name, b.guardInputs(declared), waits, options...)
}

// hadGuard reports whether an earlier run got as far as the guard.
func (b *builder) hadGuard() bool {
	isStored := func(name string) bool { return b.state.Child(b.urns(), "Guard", name).URN != "" }
	return slices.ContainsFunc(guardNames, isStored)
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
	digest := spec.DigestOf(awaited)
	return input.Of(digest, input.Mark{Unknown: awaited.HasComputed(), Secret: awaited.HasSecrets()})
}
