package component

import (
	"fmt"
	"slices"
	"time"

	api "github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// announceChange works out which ports must be seen to serve again, once the engine has written the services and targets.
func (b *builder) announceChange() error {
	leaving, err := b.leaving()
	if err != nil || b.project == nil {
		return err
	}
	b.change = cloud.Change{Declared: b.plan.Declared, Leaving: leaving, ProbedAt: time.Now(), Wait: b.spec.WaitForHealthy.Value}
	if before := b.plan.Own.LoadBalancer; before != nil && b.spec.KeepsServing() {
		serving, writtenAt := health.Serving(before, nil), b.change.ProbedAt
		retargeted := b.address.begun.Load() || slices.ContainsFunc(leaving, spec.Part.IsTarget) || b.plan.Declared.Unknown
		for _, was := range before.Services {
			port, served := was.ListenPort, slices.Contains(serving, was.ListenPort)
			reconfigured := served && b.reconfigures(was) || b.aheadOfSiblings(was)
			if !b.keepsPort(port, leaving) || !reconfigured && (!served || !retargeted) {
				continue
			}
			b.change.MustServe = append(b.change.MustServe, port)
			if reconfigured {
				b.change.Reconfigured = append(b.change.Reconfigured, port)
				b.change.ProbedAt = latest(b.change.ProbedAt, writtenAt.Add(b.oldIntervalExcess(was)))
			}
		}
	}
	b.project.Announce(spec.ID(b.lbID.Value), b.change)
	return nil
}

// leaving returns the services and targets that the run removes when it ends.
func (b *builder) leaving() (parts spec.Parts, err error) {
	if b.resourceOptions().Retained || b.plan.Kept() == nil {
		return nil, nil
	}
	for _, entry := range b.plan.Retired() {
		if !entry.Part.IsService() && !entry.Part.IsTarget() {
			continue
		}
		// An earlier run may have failed before it could remove the part, or someone may have added it again.
		if entry.Stage == memory.Released {
			state, err := b.state()
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(state, func(r stack.Resource) bool { return r.IsOurs() && r.Is(b.plan.Own.ID, entry.Part) }) {
				continue
			}
		}
		parts = append(parts, entry.Part)
	}
	return parts, nil
}

// keepsPort is true of an undeclared port too, unless that goes with the old load balancer.
func (b *builder) keepsPort(port int, leaving spec.Parts) bool {
	service := spec.ServiceOn(port)
	return b.plan.Declared.Value.Has(service) || !b.lbChild.created.Load() && !leaving.Has(service)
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
	written := slices.ContainsFunc(b.children, func(c *child) bool { return c.part == spec.ServiceOn(was.ListenPort) && c.begun.Load() })
	return declared && written && !service.ForwardsLike(was)
}

// aheadOfSiblings reports whether an unfinished run has brought a change to this member, and not to one that serves.
// The port may be dead for that very reason, so it counts as one that served.
func (b *builder) aheadOfSiblings(was api.LoadBalancerService) bool {
	service, declared := b.declaredService(was.ListenPort)
	return declared && slices.ContainsFunc(b.siblings, func(sibling *api.LoadBalancer) bool {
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
	condition := health.Condition{Ports: ports, MinTargets: 1}
	if err := condition.Await(b.ctx.Context(), b.project, spec.ID(b.lbID.Value), b.change.Wait.Timeout.Value, b.report.Redactor); err != nil {
		return fmt.Errorf("the change stops at the load balancer in %s, and the pool's later ones are untouched: %w",
			b.location().Value, health.Explain(err, ports, b.change.Leaving))
	}
	return nil
}
