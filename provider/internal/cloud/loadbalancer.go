package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// ErrGone is for a load balancer that the state has and the cloud does not.
var ErrGone = errors.New("the load balancer no longer exists: run `pulumi up --refresh` to make it again")

// Current reads a load balancer as it is now. It fails with [ErrGone] if there is none.
func (p *Project) Current(ctx context.Context, id int64) (lb *hcloud.LoadBalancer, err error) {
	err = p.read(ctx, func() error {
		var response *hcloud.Response
		if lb, response, err = p.Client.LoadBalancer.GetByID(ctx, id); err == nil {
			limit := response.Meta.Ratelimit
			p.short.Store(limit.Remaining < limit.Limit/10)
		}
		return err
	})
	if err == nil && lb == nil {
		err = ErrGone
	}
	return lb, err
}

// AtRest is [Project.Current] once the load balancer's running actions, such as its deletion, have ended.
func (p *Project) AtRest(ctx context.Context, lb *hcloud.LoadBalancer) (*hcloud.LoadBalancer, error) {
	err := p.read(ctx, func() error {
		running, err := p.Client.LoadBalancer.Action.AllFor(ctx, lb, hcloud.ActionListOpts{Status: []hcloud.ActionStatus{hcloud.ActionStatusRunning}})
		if err != nil {
			return err
		}
		return p.Client.Action.WaitForFunc(ctx, nil, running...)
	})
	if err != nil && !hcloud.IsError(err, hcloud.ErrorCodeNotFound) {
		return nil, err
	}
	return p.Current(ctx, lb.ID)
}

// ShortOfRequests reports whether less than a tenth of the rate limit was left at the last [Project.Current].
func (p *Project) ShortOfRequests() bool { return p.short.Load() }

// Await returns a function that takes the results of a write, and waits for its action to end.
func (p *Project) Await(ctx context.Context) func(*hcloud.Action, *hcloud.Response, error) error {
	return func(action *hcloud.Action, _ *hcloud.Response, err error) error {
		if err != nil {
			return err
		}
		return p.Client.Action.WaitFor(ctx, action)
	}
}

// Bare reports whether a load balancer has no network, service or target, as when it was created.
func Bare(lb *hcloud.LoadBalancer) bool {
	return len(lb.PrivateNet) == 0 && spec.InventoryOf(lb).Empty()
}

// ServiceOn returns lb's service on a port, or nil.
func ServiceOn(lb *hcloud.LoadBalancer, port int) *hcloud.LoadBalancerService {
	if i := slices.IndexFunc(lb.Services, func(s hcloud.LoadBalancerService) bool { return s.ListenPort == port }); i >= 0 {
		return &lb.Services[i]
	}
	return nil
}

// AddTarget starts adding a target.
func (p *Project) AddTarget(ctx context.Context, lb *hcloud.LoadBalancer, t spec.Target) (*hcloud.Action, *hcloud.Response, error) {
	client := &p.Client.LoadBalancer
	switch t.Kind {
	case spec.SelectorTarget:
		return client.AddLabelSelectorTarget(ctx, lb, hcloud.LoadBalancerAddLabelSelectorTargetOpts{Selector: t.Value, UsePrivateIP: &t.Private})
	case spec.ServerTarget:
		server := &hcloud.Server{ID: spec.ID(t.Value)}
		return client.AddServerTarget(ctx, lb, hcloud.LoadBalancerAddServerTargetOpts{Server: server, UsePrivateIP: &t.Private})
	default:
		return client.AddIPTarget(ctx, lb, hcloud.LoadBalancerAddIPTargetOpts{IP: net.ParseIP(t.Value)})
	}
}

// RemoveTarget starts removing a target.
func (p *Project) RemoveTarget(ctx context.Context, lb *hcloud.LoadBalancer, t spec.Target) (*hcloud.Action, *hcloud.Response, error) {
	client := &p.Client.LoadBalancer
	switch t.Kind {
	case spec.SelectorTarget:
		return client.RemoveLabelSelectorTarget(ctx, lb, t.Value)
	case spec.ServerTarget:
		return client.RemoveServerTarget(ctx, lb, &hcloud.Server{ID: spec.ID(t.Value)})
	default:
		return client.RemoveIPTarget(ctx, lb, net.ParseIP(t.Value))
	}
}

// DeleteLoadBalancer deletes lb, protected or not, and waits until its name is free.
func (p *Project) DeleteLoadBalancer(ctx context.Context, lb *hcloud.LoadBalancer) error {
	client, await := &p.Client.LoadBalancer, p.Await(ctx)
	return p.Retry(ctx, func() error {
		deleted, response, err := client.DeleteWithResult(ctx, lb)
		switch {
		case hcloud.IsError(err, hcloud.ErrorCodeNotFound):
			return nil
		case hcloud.IsError(err, hcloud.ErrorCodeProtected):
			return cmp.Or(await(client.ChangeProtection(ctx, lb, hcloud.LoadBalancerChangeProtectionOpts{Delete: new(false)})), ErrNotYet)
		default:
			return await(deleted.Action, response, err)
		}
	})
}

// Remove takes services and targets off a load balancer, if it has them.
func (p *Project) Remove(ctx context.Context, id int64, unwanted spec.Inventory) error {
	if unwanted.Empty() {
		return nil
	}
	return p.Retry(ctx, func() error {
		lb, _, err := p.Client.LoadBalancer.GetByID(ctx, id)
		if err != nil {
			return err
		}
		present := unwanted.Within(spec.InventoryOf(lb))
		for _, port := range present.Ports {
			if err := p.Await(ctx)(p.Client.LoadBalancer.DeleteService(ctx, lb, port)); err != nil {
				return fmt.Errorf("removing the service on port %d: %w", port, err)
			}
		}
		for _, target := range present.Targets {
			if err := p.Await(ctx)(p.RemoveTarget(ctx, lb, target)); err != nil {
				return fmt.Errorf("removing %s: %w", target, err)
			}
		}
		return nil
	})
}
