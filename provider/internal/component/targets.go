package component

import (
	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

var targetKeys = map[spec.TargetKind]string{
	spec.SelectorTarget: "selector", spec.ServerTarget: "server", spec.IPTarget: "ip",
}

// addTargets registers hcloud's resources for the targets that the address child has added, so that the state shows
// them. Hetzner answers each creation with "already defined", which hcloud's resource takes for success.
func (b *builder) addTargets() error {
	for i, target := range b.spec.Targets {
		kind, value := target.Value.Kind, text(input.Of(target.Value.Value, target.Mark))
		args := &hcloud.LoadBalancerTargetArgs{LoadBalancerId: numericID(b.lb.ID()), Type: pulumi.String(kind)}
		key := spec.Digest(target.Value.Canonical())
		private := flag(input.Of(target.Value.Private, b.spec.PrivateTargets.Mark))
		switch kind {
		case spec.SelectorTarget:
			args.LabelSelector, args.UsePrivateIp = value, private
		case spec.ServerTarget:
			args.ServerId, args.UsePrivateIp, key = numericID(value), private, target.Value.Value
		default:
			args.Ip = value
		}
		ch := b.newChild("-"+targetKeys[kind]+"-"+childKey(key, target.Mark, i), &child{part: target.Value.Part()})
		registered, err := hcloud.NewLoadBalancerTarget(b.ctx, ch.name, args, b.options(ch,
			after(&b.address),
			b.deletedWithLoadBalancer(),
			b.takingOver(ch.part),
			// A successor that came first would adopt this very target, and lose it with its predecessor.
			pulumi.DeleteBeforeReplace(true),
			// The address child changes the route. Doing it again here would interrupt traffic twice.
			pulumi.IgnoreChanges([]string{"usePrivateIp"}),
		))
		// The rate limit's headers show what a child spends only once it has.
		if err = b.add(ch, registered, err); err == nil && !b.ctx.DryRun() && b.project.NearRateLimit() {
			err = b.awaitChildren()
		}
		if err != nil {
			return err
		}
	}
	return nil
}
