package component

import (
	"fmt"
	"slices"
	"time"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// describeChange works out which ports must be seen to serve again, once the engine has written the services and targets.
func (b *builder) describeChange(siblings []*api.LoadBalancer) cloud.Change {
	writtenAt, before := time.Now(), b.plan.Own.LoadBalancer
	change := cloud.Change{Declared: b.plan.Declared, ProbedAt: writtenAt, Wait: b.spec.WaitForHealthy.Value, Redactor: b.report.Redactor, Standby: b.standby}
	change.Reshaped = before == nil || !spec.Is(b.spec.Type, before.LoadBalancerType.Name) || b.moves(before)
	if !b.resourceOptions().Retained {
		change.Leaving = b.plan.Retired.Where(spec.ServicesAndTargetsOf(before).Has)
	}
	if before != nil && b.spec.KeepsServing() {
		serving, retargeted := health.Serving(before, nil), b.retargets(before) || slices.ContainsFunc(change.Leaving, spec.Part.IsTarget)
		for _, was := range before.Services {
			port, served := was.ListenPort, slices.Contains(serving, was.ListenPort)
			// An undeclared port stays too, unless it goes with the old load balancer.
			stays := b.plan.Declared.Value.Has(spec.ServiceOn(port)) || b.keepsLoadBalancer() && !change.Leaving.Has(spec.ServiceOn(port))
			reconfigured := served && b.reconfigures(was) || b.aheadOfSiblings(was, siblings)
			if stays && (reconfigured || served && retargeted) {
				change.MustServe = append(change.MustServe, port)
			}
			if stays && reconfigured {
				change.Reconfigured = append(change.Reconfigured, port)
				change.ProbedAt = latest(change.ProbedAt, writtenAt.Add(b.oldIntervalExcess(was)))
			}
		}
	}
	return change
}

// announce tells the waits and the NodeTargets that follow what the run does to the load balancer.
func (b *builder) announce() {
	if b.project != nil {
		b.project.Announce(spec.ID(b.lbID.Value), b.change)
	}
}

// retargets reports whether the run gives the load balancer new targets, or takes them off and puts them back.
func (b *builder) retargets(before *api.LoadBalancer) bool {
	isNew := func(target spec.Target) bool { return !slices.Contains(spec.TargetsOf(before), target) }
	return !b.keepsLoadBalancer() || b.moves(before) || b.spec.PrivateOnly() && before.PublicNet.Enabled ||
		b.plan.Declared.Unknown || slices.ContainsFunc(b.spec.KnownTargets(), isNew)
}

func (b *builder) moves(before *api.LoadBalancer) bool {
	if subnet, _ := b.spec.Subnet(); b.spec.SubnetID.Set {
		return !spec.Is(b.deployed.PrivateIP, cloud.AddressIn(before, subnet).String())
	}
	return len(before.PrivateNet) > 0
}

func (b *builder) declaredService(port int) (spec.Service, bool) {
	i := slices.IndexFunc(b.spec.Listeners, func(s spec.Service) bool { return spec.Is(s.ListenPort, port) })
	if i < 0 {
		return spec.Service{}, false
	}
	return b.spec.Listeners[i], true
}

// reconfigures reports whether the engine has changed where or how a service forwards or probes. Without a refresh,
// it leaves one that was changed by hand.
func (b *builder) reconfigures(was api.LoadBalancerService) bool {
	service, declared := b.declaredService(was.ListenPort)
	return declared && b.writtenParts().Has(spec.ServiceOn(was.ListenPort)) && !service.ForwardsLike(was)
}

// aheadOfSiblings reports whether an unfinished run has brought a change to this member, and not to one that serves.
// The port may be dead for that very reason, so it counts as one that served.
func (b *builder) aheadOfSiblings(was api.LoadBalancerService, siblings []*api.LoadBalancer) bool {
	service, declared := b.declaredService(was.ListenPort)
	return declared && slices.ContainsFunc(siblings, func(sibling *api.LoadBalancer) bool {
		theirs := cloud.ServiceOn(sibling, was.ListenPort)
		return theirs != nil && !service.ForwardsLike(*theirs) && !spec.ServiceOf(was).ForwardsLike(*theirs) &&
			slices.Contains(health.Serving(sibling, nil), was.ListenPort)
	})
}

// oldIntervalExcess is how much later than its own interval the first probe of a new check may come.
func (b *builder) oldIntervalExcess(was api.LoadBalancerService) time.Duration {
	service, _ := b.declaredService(was.ListenPort)
	return was.HealthCheck.Interval - time.Duration(service.HealthCheck.Value.Interval.Value)*time.Second
}

func latest(a, b time.Time) time.Time { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }

// awaitReconfigured keeps a change to a service from the rest of a pool until it has proved itself on this member.
func (b *builder) awaitReconfigured() error {
	ports := b.change.Reconfigured
	if len(ports) == 0 || b.ctx.DryRun() {
		return nil
	}
	condition := health.Condition{Ports: ports, MinTargets: 1, Timeout: b.change.Wait.Timeout}
	if err := condition.Await(b.ctx.Context(), b.project, spec.ID(b.lbID.Value), b.report.Redactor); err != nil {
		return fmt.Errorf("the change stops at the load balancer in %s, and the pool's later ones are untouched: %w",
			b.location().Value, health.Explain(err, ports, b.change))
	}
	return nil
}
