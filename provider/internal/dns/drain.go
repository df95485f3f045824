package dns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	p "github.com/pulumi/pulumi-go-provider"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// DrainInputs are one member of a pool, and the names that point to it.
type DrainInputs struct {
	Names          Names               `pulumi:"records"`
	TTL            input.Field[int]    `pulumi:"ttl"`
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
}

// Drain is the resource that the engine deletes before a pool's member. It keeps no clock, so a run that follows
// an interrupted one waits in full.
type Drain struct {
	custom.Marker[DrainInputs]
}

type drainStep = custom.Step[DrainInputs, struct{}]

// Owner returns the pool's owner label.
func (Drain) Owner(step drainStep) string { return step.Inputs.Names.Owner.Value }

// Delete waits until no resolver holds the member's addresses. In a destroy the names have gone first, and it does not wait.
func (d Drain) Delete(ctx context.Context, step drainStep) error {
	lb, err := step.Project.Current(ctx, spec.ID(step.Inputs.LoadBalancerID.Value))
	if errors.Is(err, cloud.ErrGone) {
		return nil
	} else if err != nil {
		return err
	}

	step.Project.Forget()
	inUse := false
	for _, part := range step.Inputs.Names.recordSets() {
		set, err := step.Project.RecordSet(ctx, part)
		switch {
		case err != nil:
			return err
		case set == nil || !spec.Owns(spec.Publisher(d.Owner(step)), set.Labels):
		case overlap(cloud.AddressesIn(set), cloud.AddressesOf(lb)):
			return fmt.Errorf("%s still points to load balancer %d, so that stays: run a plain `pulumi up`. "+
				"If that name or its dnsZone is no longer declared, delete its A and AAAA records first", part, lb.ID)
		default:
			inUse = true
		}
	}
	if !inUse {
		return nil
	}
	return awaitTTL(ctx, lb.ID, time.Duration(step.Inputs.TTL.Value)*time.Second)
}

func awaitTTL(ctx context.Context, id int64, ttl time.Duration) error {
	const betweenReports = 10 * time.Second
	for left := ttl; left > 0; left -= betweenReports {
		p.GetLogger(ctx).InfoStatusf("waiting: resolvers may still send clients to load balancer %d, %s left", id, left)
		if err := cloud.Sleep(ctx, min(left, betweenReports)); err != nil {
			return fmt.Errorf("load balancer %d keeps serving, and the next `pulumi up` waits again before it deletes it: %w", id, err)
		}
	}
	return nil
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(address string) bool { return slices.Contains(b, address) })
}
