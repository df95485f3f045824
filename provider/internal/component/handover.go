package component

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/pulumi/pulumi-hcloud/sdk/go/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/memory"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// The hcloud provider deletes a record set whoever has it by then. So when a name passes to another owner, the
// children for its records stay in the state, retained and with every change ignored.

func (b *builder) letGo(ctx *pulumi.Context, part spec.Part, options pulumi.ResourceOption) (*hcloud.ZoneRrset, error) {
	secrecy := input.Mark{Secret: b.secretMemory}
	return hcloud.NewZoneRrset(ctx, b.name+recordSetSuffix(part.Kind), &hcloud.ZoneRrsetArgs{
		Zone:    text(input.Of(part.Zone, secrecy)),
		Name:    text(input.Of(part.Key, secrecy)),
		Type:    pulumi.String(part.Kind),
		Records: hcloud.ZoneRrsetRecordArray{hcloud.ZoneRrsetRecordArgs{Value: pulumi.String("ignored")}},
	}, options, pulumi.RetainOnDelete(true), pulumi.IgnoreChanges([]string{"zone", "name", "ttl", "records", "labels"}))
}

// forgetPassed runs if the state has lost such a child, so that there is nothing to let go of.
func (b *builder) forgetPassed(part spec.Part) hook {
	return func(context.Context, *pulumi.ResourceHookArgs) error {
		if b.ctx.DryRun() {
			return nil
		}
		m := b.plan.Memory
		m.Ledger = m.Ledger.Where(func(e memory.Entry) bool { return !b.plan.Passed.Has(e.Part) })
		return errors.Join(b.rewriteRecord(m), fmt.Errorf("%s has another owner and is no longer in the stack's state, "+
			"which the component has now noted: run `pulumi up` again", part))
	}
}

// offerRetiredNames lets go of the records that the engine would delete, if another component of the stack takes their
// name. That one may come when this one is finished.
func (b *builder) offerRetiredNames() error {
	offered := map[string]spec.Parts{}
	kinds := slice.Map(b.plan.Passed, func(part spec.Part) spec.PartKind { return part.Kind })
	for _, part := range append(b.plan.Retired().Parts().Where(spec.Part.IsRecordSet), b.plan.Ending...) {
		if !slices.Contains(kinds, part.Kind) {
			kinds, offered[part.Hostname()] = append(kinds, part.Kind), append(offered[part.Hostname()], part)
		}
	}
	for hostname, parts := range offered {
		if err := b.project.Claims.Handover(hostname).Offer(func() error { return b.release(parts) }); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) release(parts spec.Parts) error {
	ctx, err := b.detached()
	if err != nil {
		return err
	}
	for _, part := range parts {
		registered, err := b.letGo(ctx, part, pulumi.Composite(pulumi.Parent(b.self), b.aliases(b.name+recordSetSuffix(part.Kind))))
		if err == nil {
			_, err = await[pulumi.URN](ctx, registered.URN())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
