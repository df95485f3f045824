package component

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// constructGate returns when the wait is over, so that whatever depends on the gate waits too.
// A gate is a component because only that can see the hcloud provider.
func constructGate(f *frame) (property.Map, error) {
	gate, report := spec.ParseGate(f.request.Inputs)
	if err := f.begin(report); err != nil {
		return property.Map{}, err
	}
	request := f.preflightRequest()
	request.DependenciesPending = f.ctx.DryRun() && len(f.upstream) > 0
	// A gate that has been passed holds up nothing, so the live checks run only before a wait.
	check := func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
		if err := preflight.Gate(ctx, request, gate, report); err != nil {
			return err
		}
		return f.show(report)
	}
	if report.Err() != nil {
		if f.project != nil {
			return property.Map{}, check(f.ctx.Context(), nil)
		}
		return property.Map{}, report.Err()
	}

	var err error
	if gate.Machines, err = f.machines("serverIds"); err != nil {
		return property.Map{}, err
	}
	c := f.newChild("-wait", &child{beforeCreate: check, beforeUpdate: check})
	if err := f.addInternal(health.WaitToken, c, f.withConnection(gate), pulumi.IgnoreChanges(f.request.IgnoreChanges)); err != nil {
		return property.Map{}, err
	}
	return input.Encode(spec.GateOutputs{LoadBalancerID: gate.LoadBalancerID}), f.awaitChildren()
}
