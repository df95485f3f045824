package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"reflect"
	"slices"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	controlPlanes = 3
	lookInterval  = 250 * time.Millisecond
)

// A pace is how long things take. probeInterval and healthPeriod are zero where the default health check decides.
type pace struct {
	bootTime, drainTime, probeInterval, healthPeriod time.Duration
	// retries is how many probes in a row change a target's health.
	retries int
}

var (
	// The boot is short of a real server's. It is enough for a new target to fail its check before it answers.
	realPace = pace{bootTime: 20 * time.Second, drainTime: 30 * time.Second, retries: 3}
	// The drain still outlasts a request, and the boot and the period still outlast a failing check.
	// More frequent probes of so many servers would starve the simulators of processor time.
	quickPace = pace{
		bootTime: 1500 * time.Millisecond, drainTime: requestTime + time.Second,
		probeInterval: time.Second, healthPeriod: 1500 * time.Millisecond, retries: 1,
	}
)

// A fleet is the project and the stack of one [groupRun].
type fleet struct {
	groupRun
	project
	stack *sandbox.Stack
	tiers []tier
}

// withFleet runs use on a stack that has its two load balancers and no nodes. They come first, because the hand-written
// targets need their IDs as numbers.
func (r groupRun) withFleet(ctx context.Context, use func(*fleet) error) error {
	// With no rate limit, a shortened run cannot be held up by a limit that counts in real hours.
	options := simulator.Options{
		BootTime: r.pace.bootTime, ProbeInterval: r.pace.probeInterval, HopefulHealth: r.hopeful, RateLimit: -1,
	}
	f := &fleet{groupRun: r, project: newProject(options, nodes{}), tiers: []tier{
		{name: "cp", role: "control-plane", port: 6443, size: controlPlanes},
		{name: "worker", role: "ingress", port: 80, size: r.size - controlPlanes},
	}}
	defer f.Close()
	api, site := httptest.NewTLSServer(visitor.Slow(requestTime)), httptest.NewServer(visitor.Slow(requestTime))
	defer api.Close()
	defer site.Close()
	f.AddBackend(simulator.Backend{Selector: "tier=cp", Port: 6443, Address: api.Listener.Addr().String()})
	f.AddBackend(simulator.Backend{Selector: "tier=worker", Port: 80, Address: site.Listener.Addr().String()})

	return f.withStack(func(stack *sandbox.Stack) error {
		if f.stack = stack; r.pace.healthPeriod > 0 {
			stack.Setenv("HCLOUDX_HEALTH_PERIOD", r.pace.healthPeriod.String())
		}
		if err := deploy(ctx, stack, sandbox.Program{Resources: f.loadBalancers()}); err != nil {
			return err
		}
		for i, t := range f.tiers {
			f.tiers[i].loadBalancerID = f.loadBalancer(t).ID
		}
		// Writing the state after each step would keep the large stacks from running side by side.
		if r.size == largeFleet && !r.alone {
			stack.Setenv("PULUMI_SKIP_CHECKPOINTS", "true")
		}
		return use(f)
	})
}

// populate makes the nodes for a run that does not time the first deploy. To save time it makes them all at once, and
// adds a chain's dependencies afterwards.
func (f *fleet) populate(ctx context.Context) error {
	unchained := firstVersion
	unchained.unchained = true
	if err := deploy(ctx, f.stack, f.program(unchained)); err != nil {
		return err
	}
	if err := f.awaitWhole(ctx); err != nil || reflect.DeepEqual(f.program(unchained), f.program(firstVersion)) {
		return err
	}
	return deploy(ctx, f.stack, f.program(firstVersion))
}

func (f *fleet) loadBalancer(t tier) schema.LoadBalancer {
	all := f.LoadBalancers()
	return all[slices.IndexFunc(all, func(lb schema.LoadBalancer) bool { return lb.Name == t.name })]
}

// answering counts the targets that have booted and are healthy. Being reported healthy is not enough: a server that
// has been switched off stays so for three probes, and under hopeful health a new one starts so.
func (f *fleet) answering(t tier) (count int) {
	for _, target := range f.loadBalancer(t).Targets {
		if target.HealthStatus[0].Status == "healthy" && f.HasBooted(target.Server.ID) {
			count++
		}
	}
	return count
}

// awaitWhole waits until every node answers.
func (f *fleet) awaitWhole(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Minute)
	defer cancel()
	for _, t := range f.tiers {
		for f.answering(t) < t.size {
			select {
			case <-ctx.Done():
				return fmt.Errorf("%d of %d nodes answer behind %s: %w", f.answering(t), t.size, t.name, ctx.Err())
			case <-time.After(time.Second):
			}
		}
	}
	return nil
}
