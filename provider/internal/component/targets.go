package component

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/custom"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// The address child adds a target, all of them side by side, and hcloud's resource then records it: by an import where that is
// safe, and otherwise by a write that Hetzner refuses as done. A few new targets of a serving load balancer are left to hcloud's resources.

// fewTargets is how many of those may be added in a row, which is the only way that works if each locks the load balancer.
const fewTargets = 10

// noteLedger runs before the record's update, and so sees the ledger of earlier runs.
func (b *builder) noteLedger(_ context.Context, update *pulumi.ResourceHookArgs) error {
	b.earlierParts = decode[record.State](update.OldOutputs).Memory.Upgraded().Ledger.Owned()
	return nil
}

// leftToChildren returns the targets that the address child does not add.
func (b *builder) leftToChildren() spec.Parts {
	lb := b.plan.Kept()
	if lb == nil || !b.record.begun.Load() || b.lbChild.created.Load() || b.lock.created.Load() || len(b.plan.Obstacles) > 0 {
		return nil
	}
	subnet, _ := b.spec.Subnet()
	stays := cloud.AddressIn(lb, subnet).IsValid() || !b.spec.SubnetID.Set && len(lb.PrivateNet) == 0
	added := b.plan.Declared.Value.Where(spec.Part.IsTarget).Without(b.plan.Live).Without(b.earlierParts)
	if !stays || len(added) > fewTargets {
		return nil
	}
	return added
}

// addressTargets are those that the address child sees to.
func (b *builder) addressTargets() input.Field[[]spec.Target] {
	s, left := b.spec, b.leftToChildren()
	targets := slices.DeleteFunc(s.KnownTargets(), func(target spec.Target) bool { return left.Has(target.Part()) })
	return input.Of(targets, input.Mark{Secret: input.Flatten(input.Of(s.Targets)).Secret}, s.PrivateTargets.Mark)
}

var targetKeys = map[spec.TargetKind]string{spec.SelectorTarget: "selector", spec.ServerTarget: "server", spec.IPTarget: "ip"}

func (b *builder) targets() error {
	left := b.leftToChildren()
	// Those that are added go first: their lock would also fail a child that only records a target.
	for _, adds := range []bool{true, false} {
		for i, target := range b.spec.Targets {
			if left.Has(target.Value.Part()) != adds {
				continue
			}
			c, err := b.target(target, i)
			switch {
			case err != nil, b.ctx.DryRun():
			case adds:
				err = b.awaitTarget(c, target.Value)
			case b.project.ShortOfRequests(): // The rate limit's headers show what a child spends only once it has.
				_, err = await[pulumi.ID](b.ctx, c.resource.ID())
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builder) target(target input.Field[spec.Target], position int) (*child, error) {
	kind, value := target.Value.Kind, text(input.Of(target.Value.Value, target.Mark))
	args := &hcloud.LoadBalancerTargetArgs{LoadBalancerId: numericID(b.lb.ID()), Type: pulumi.String(kind)}
	key, private := spec.Digest(target.Value.Canonical()), flag(input.Of(target.Value.Private, b.spec.PrivateTargets.Mark))
	switch kind {
	case spec.SelectorTarget:
		args.LabelSelector, args.UsePrivateIp = value, private
	case spec.ServerTarget:
		args.ServerId, args.UsePrivateIp, key = numericID(value), private, target.Value.Value
	default:
		args.Ip = value
	}
	c := b.newChild("-"+targetKeys[kind]+"-"+childKey(key, target.Mark, position), &child{part: target.Value.Part()})
	imported, err := b.importAddressed(fmt.Sprintf("%s__%s__%s", b.lbID.Value, kind, target.Value.Value), input.Join(target.Mark, b.spec.PrivateTargets.Mark))
	if err != nil {
		return nil, err
	}
	registered, err := hcloud.NewLoadBalancerTarget(b.ctx, c.name, args, b.options(c,
		imported,
		after(b.address.resource),
		b.skippedInDestroy(true),
		// A successor that came first would adopt this very target, and lose it with its predecessor.
		pulumi.DeleteBeforeReplace(true),
		// The address child changes the route. Doing it again here would interrupt traffic twice.
		pulumi.IgnoreChanges([]string{"usePrivateIp"}),
	))
	return c, b.add(c, registered, err)
}

// awaitTarget adds the target itself if the engine has found nothing to create. The state holds a child still
// if a run removed its target and died.
func (b *builder) awaitTarget(c *child, target spec.Target) error {
	id, err := await[pulumi.ID](b.ctx, c.resource.ID())
	if err != nil || id.Value == "" || c.created.Load() {
		return err
	}
	ctx := b.ctx.Context()
	err = b.project.Edit(ctx, b.plan.Memory.Owner, spec.ID(b.lbID.Value), func(lb *cloud.Editor) error {
		if target.In(spec.TargetsOf(lb.LoadBalancer)) {
			return nil
		}
		return errors.Join(lb.StartTarget(ctx, target), lb.Wait(ctx))
	})
	c.written.Store(err == nil)
	return custom.Redact(b.report, err)
}

// childKey is key, or a placeholder if a preview does not know that. The placeholder never reaches the state.
func childKey(key string, from input.Mark, position int) string {
	if from.Unknown {
		return fmt.Sprintf("unknown-%d", position+1)
	}
	return key
}
