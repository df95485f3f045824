package component

import (
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// predecessorOf returns the user's own resource for a part of the load balancer that is being adopted with adoptFrom.
// It is empty if there is none, or if the component has a child for that part already.
func (b *builder) predecessorOf(matches func(stack.Resource) bool) stack.Resource {
	lb := b.plan.SurvivingLoadBalancer()
	if !b.spec.AdoptFrom.Set || !b.plan.Record.WasAdopted(lb) || b.hadGuard() {
		return stack.Resource{}
	}
	if found := b.state.Of(lb.ID).Where(matches); len(found) == 1 && found[0].IsUsers() {
		return found[0]
	}
	return stack.Resource{}
}

// takingOver turns the user's own resource for a part into the component's child. The engine would otherwise delete
// that resource, and the part with it, because it has left the program.
func (b *builder) takingOver(part spec.Part) pulumi.ResourceOption {
	return aliasOf(b.predecessorOf(func(r stack.Resource) bool { return r.Is(spec.ID(b.lbID.Value), part) }))
}

// aliasOf does nothing for an empty resource.
func aliasOf(old stack.Resource) pulumi.ResourceOption {
	if old.URN == "" {
		return pulumi.Composite()
	}
	return pulumi.Aliases([]pulumi.Alias{{URN: pulumi.URN(old.URN)}})
}

// adoptionOptions are for hcloud's load balancer. It is retained in the run that imports it, until the lock exists to
// refuse its deletion. If that run fails in between, removing the component leaves the load balancer as it is.
func (b *builder) adoptionOptions() pulumi.ResourceOption {
	options := []pulumi.ResourceOption{aliasOf(b.predecessorOf(stack.OfKind("LoadBalancer")))}
	hasLock := b.state.Child(b.urns(), "Guard", "-lock").URN != ""
	if b.plan.Record.WasAdopted(b.plan.SurvivingLoadBalancer()) && b.spec.DeleteProtection.Value && !hasLock {
		options = append(options, pulumi.RetainOnDelete(true))
	}
	return pulumi.Composite(options...)
}
