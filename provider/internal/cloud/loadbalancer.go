package cloud

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// ErrGone means that a load balancer is in the stack's state but no longer exists in the cloud.
var ErrGone = errors.New("the load balancer no longer exists: run `pulumi up --refresh` to make it again")

// CheckOwner fails if lb has another component's owner label. The error leaves out lb's name, which may be secret.
func CheckOwner(owner string, lb *hcloud.LoadBalancer) error {
	if other := lb.Labels[spec.OwnerLabel]; other != "" && other != owner {
		return fmt.Errorf("load balancer %d has been adopted by another ClusterLoadBalancer (%s=%s), so this one "+
			"leaves it alone: forget this one with `pulumi state delete --force --target-dependents <its URN>`",
			lb.ID, spec.OwnerLabel, other)
	}
	return nil
}

// Current reads a load balancer, bypassing the cache. It fails with [ErrGone] if there is none.
func (p *Project) Current(ctx context.Context, id int64) (lb *hcloud.LoadBalancer, err error) {
	err = p.read(ctx, func() error {
		lb, _, err = p.client.LoadBalancer.GetByID(ctx, id)
		return err
	})
	if err == nil && lb == nil {
		err = ErrGone
	}
	return lb, err
}

// An OrphanedLoadBalancer is a load balancer that still exists although the engine believes that it is gone.
type OrphanedLoadBalancer struct {
	*hcloud.LoadBalancer
	// DeletionFailed is true if its latest action is a deletion that failed.
	DeletionFailed bool
	// NeverUsed is true if it is empty and unprotected, and its latest action is its creation or one that failed.
	NeverUsed bool
}

// AfterDeletion waits for the load balancer's latest action, because the hcloud provider returns from a deletion
// without waiting for it. It returns [ErrGone] if the load balancer is then gone, and otherwise describes it.
func (p *Project) AfterDeletion(ctx context.Context, id int64) (orphan OrphanedLoadBalancer, err error) {
	const creation, deletion = "create_load_balancer", "delete_load_balancer"
	last := &hcloud.Action{Command: creation}
	err = p.read(ctx, func() error {
		newest := hcloud.ActionListOpts{Sort: []string{"id:desc"}, ListOpts: hcloud.ListOpts{PerPage: 1}}
		actions, _, err := p.client.LoadBalancer.Action.ListFor(ctx, &hcloud.LoadBalancer{ID: id}, newest)
		if len(actions) == 0 {
			return unlessNotFound(err)
		}
		last, err = actions[0], awaitActions(ctx, p.client, actions[0])
		if _, failed := errors.AsType[hcloud.ActionError](err); failed {
			orphan.DeletionFailed, err = last.Command == deletion, nil
		}
		return err
	})
	if err == nil {
		orphan.LoadBalancer, err = p.Current(ctx, id)
	}
	// If the first action after the creation failed, such as the attach to the network, the load balancer is still
	// unused.
	orphan.NeverUsed = err == nil && spec.Bare(orphan.LoadBalancer) && !orphan.Protection.Delete &&
		(last.Command == creation || last.Status == hcloud.ActionStatusError)
	return orphan, err
}

// CheckPrimaryIP fails if deleting lb would delete the Primary IP with that ID too.
func (p *Project) CheckPrimaryIP(ctx context.Context, lb *hcloud.LoadBalancer, id int64) error {
	if id == 0 || id != lb.PublicNet.IPv4.ID && id != lb.PublicNet.IPv6.ID {
		return nil
	}
	ip, err := p.PrimaryIP(ctx, id)
	if ip != nil && ip.AutoDelete {
		return fmt.Errorf("replacing the load balancer would delete Primary IP %d (%s), which has auto_delete: "+
			"set its autoDelete to false first", id, ip.IP)
	}
	return err
}

// ServiceOn returns the service on a port of lb, or nil. lb may be nil.
func ServiceOn(lb *hcloud.LoadBalancer, port int) *hcloud.LoadBalancerService {
	if lb == nil {
		return nil
	}
	onPort := func(s hcloud.LoadBalancerService) bool { return s.ListenPort == port }
	if i := slices.IndexFunc(lb.Services, onPort); i >= 0 {
		return &lb.Services[i]
	}
	return nil
}
