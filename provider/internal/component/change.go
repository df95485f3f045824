package component

import (
	"slices"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// describeChange works out which ports must be seen to serve again, once the engine has written the services and targets.
func (b *builder) describeChange() cloud.Change {
	before := b.plan.Own.LoadBalancer
	change := cloud.Change{
		Declared: b.plan.Declared, Leaving: b.leaving(), Before: before, KeepsBaseline: b.spec.KeepsBaseline,
		Wait: b.spec.WaitForHealthy.Value, Redactor: b.report.Redactor, Standby: b.standby,
	}
	change.Reshaped = before == nil || !spec.Is(b.spec.Type, before.LoadBalancerType.Name) || b.moves(before)
	if before == nil || !b.spec.KeepsServing() {
		return change
	}
	losesTargets := b.dropsTargets(before) || slices.ContainsFunc(change.Leaving, spec.Part.IsTarget)
	for _, port := range health.Serving(before, nil) {
		service := spec.ServiceOn(port)
		// An undeclared port stays too, unless it goes with the old load balancer.
		stays := b.plan.Declared.Value.Has(service) || b.keepsLoadBalancer() && !change.Leaving.Has(service)
		madeAgain := b.plan.Replacing.Has(service) && b.writtenParts().Has(service)
		if stays && (losesTargets || madeAgain) {
			change.MustServe = append(change.MustServe, port)
		}
	}
	return change
}

// leaving returns the services and targets that the engine removes when the run ends.
// Under retainOnDelete too: a child has that option only if it was still declared when the option came.
func (b *builder) leaving() spec.Parts {
	return b.plan.Retired.Where(spec.ServicesAndTargetsOf(b.plan.Own.LoadBalancer).Has)
}

// announce tells the waits and the NodeTargets that follow what the run does to the load balancer.
func (b *builder) announce() {
	if b.project != nil {
		b.project.Announce(spec.ID(b.lbID.Value), b.change)
	}
}

// dropsTargets reports whether the run takes targets off the load balancer and puts them back, or may.
func (b *builder) dropsTargets(before *api.LoadBalancer) bool {
	live := spec.TargetsOf(before)
	isRerouted := func(target spec.Target) bool { return target.In(live) && !slices.Contains(live, target) }
	return !b.keepsLoadBalancer() || b.moves(before) || b.spec.PrivateOnly() && before.PublicNet.Enabled ||
		b.plan.Declared.Unknown || slices.ContainsFunc(b.spec.KnownTargets(), isRerouted)
}

func (b *builder) moves(before *api.LoadBalancer) bool {
	if subnet, _ := b.spec.Subnet(); b.spec.SubnetID.Set {
		return !spec.Is(b.deployed.PrivateIP, cloud.AddressIn(before, subnet).String())
	}
	return len(before.PrivateNet) > 0
}
