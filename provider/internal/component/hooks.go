package component

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/settings"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// hooks run just before the engine creates or updates a child. Only then is it certain what the
// state holds, and that the run is not one that skips the child. None is a delete hook, which
// would make `pulumi destroy` need the program.
type hooks struct {
	admit, makeRoom, clearLeftover, finish []*pulumi.ResourceHook
}

func (h hooks) beforeWriting() pulumi.ResourceOption {
	return pulumi.ResourceHooks(&pulumi.ResourceHookBinding{BeforeCreate: h.makeRoom, BeforeUpdate: h.makeRoom})
}

func (b *builder) registerHooks(made *parts) error {
	var errs []error
	register := func(name string, inPreview bool, run func(context.Context, *pulumi.ResourceHookArgs) error) []*pulumi.ResourceHook {
		hook, err := b.ctx.RegisterResourceHook(name+" "+b.name+" "+spec.Digest(b.urn), func(args *pulumi.ResourceHookArgs) error {
			if err := run(b.ctx.Context(), args); err != nil {
				return errors.New(b.report.Redact(err.Error()))
			}
			return nil
		}, &pulumi.ResourceHookOptions{OnDryRun: inPreview})
		errs = append(errs, err)
		return []*pulumi.ResourceHook{hook}
	}

	removeObstacles := sync.OnceValue(func() error {
		return b.project.Remove(b.ctx.Context(), b.findings.KeptID(), b.findings.Obstacles)
	})
	regainRoom := sync.OnceValue(func() error { return b.regainRoom(b.ctx.Context(), made) })
	made.hooks = hooks{
		admit: register("admit", b.findings.Own.Proof == record.Presumed && !b.findings.Replaced, b.admit),
		makeRoom: register("make room for", false, func(_ context.Context, child *pulumi.ResourceHookArgs) error {
			switch {
			case child.Type.Name() != "LoadBalancer":
				return errors.Join(removeObstacles(), regainRoom())
			case spec.ID(string(child.ID)) == b.findings.KeptID():
				return removeObstacles()
			default:
				return nil
			}
		}),
		clearLeftover: register("clear leftovers of", false, b.clearLeftover),
		finish:        register("finish updates of", true, b.finish),
	}
	begin := register("begin a part of", false, func(_ context.Context, child *pulumi.ResourceHookArgs) error {
		b.underway.Store(child.URN, true)
		return nil
	})
	end := register("end a part of", false, func(_ context.Context, child *pulumi.ResourceHookArgs) error {
		b.underway.Delete(child.URN)
		return nil
	})
	b.watch = pulumi.ResourceHookBinding{BeforeCreate: begin, AfterCreate: end, BeforeUpdate: begin, AfterUpdate: end}
	return errors.Join(errs...)
}

// admit runs before a load balancer is created. One that preflight took for the component's own
// and that still exists is then known not to be in the state.
func (b *builder) admit(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
	own := b.findings.Own
	if own.LoadBalancer == nil {
		return nil
	}
	lb, err := b.project.Current(ctx, own.ID)
	refusal := b.report.Branch()
	switch {
	case errors.Is(err, cloud.ErrGone):
	case err != nil:
		return err
	case own.Proof == record.Presumed:
		preflight.RefuseName(refusal, b.spec.Name, lb)
	case own.Proof == record.Labelled && cloud.Bare(lb):
		// The reply to its creation was lost. Importing it over a half-done replacement would confuse the engine.
		return b.project.DeleteLoadBalancer(ctx, lb)
	default:
		refusal.Refuse(b.spec.Adopt.Meta, `%s in %s was made by this component, but is missing from the stack's state. `+
			`Set adopt to "%d" to take it back, or delete it.`, cloud.DescribeLoadBalancer(lb), lb.Location.Name, lb.ID)
	}
	return refusal.Err()
}

// clearLeftover deletes what an earlier run made without learning of it, so that it can be made again.
func (b *builder) clearLeftover(ctx context.Context, child *pulumi.ResourceHookArgs) error {
	wanted := settings.From[struct {
		ListenPort int           `pulumi:"listenPort"`
		Name       string        `pulumi:"name"`
		Zone       string        `pulumi:"zone"`
		Type       spec.NameKind `pulumi:"type"`
	}](child.NewInputs)
	switch child.Type.Name() {
	case "LoadBalancerService":
		leftover := spec.Inventory{Ports: []int{wanted.ListenPort}}
		return b.project.Remove(ctx, b.findings.KeptID(), leftover.Within(spec.InventoryOf(b.findings.Kept())))
	case "ManagedCertificate":
		key := strings.TrimPrefix(wanted.Name, spec.CertificateName(b.memory.Owner, ""))
		return b.project.DeleteNames(ctx, b.memory.Owner, spec.Name{Kind: spec.Certificate, Key: key})
	default:
		return b.project.DeleteNames(ctx, b.memory.Owner, spec.Name{Kind: wanted.Type, Key: wanted.Name, Zone: wanted.Zone})
	}
}
