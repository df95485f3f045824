package component

import (
	"context"

	"github.com/pulumi/pulumi/sdk/v3/go/property"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/gate"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/preflight"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// constructGate returns when the wait is over, so that whatever depends on the gate waits too.
// A gate is a component because only that can see the hcloud provider.
func constructGate(c *component) (property.Map, error) {
	args, report := spec.ParseGate(c.request.Inputs)
	if err := c.begin(report); err != nil {
		return property.Map{}, err
	}
	request := c.planRequest()
	request.DependenciesPending = c.ctx.DryRun() && len(c.upstream) > 0
	// A gate that has been passed holds up nothing, so the live checks run only before a wait.
	check := func(ctx context.Context, _ *pulumi.ResourceHookArgs) error {
		if err := preflight.Gate(ctx, c.run, request, args, report); err != nil {
			return err
		}
		return c.show(report)
	}
	if report.Err() != nil {
		if c.project != nil {
			return property.Map{}, check(c.ctx.Context(), nil)
		}
		return property.Map{}, report.Err()
	}

	var err error
	if args.Fingerprints, err = c.fingerprints("serverIds"); err != nil {
		return property.Map{}, err
	}
	ch := c.newChild("-wait", &child{beforeCreate: check, beforeUpdate: check})
	ignored := pulumi.IgnoreChanges(c.request.IgnoreChanges)
	if err := c.addInternal(gate.Token, ch, c.withConnection(args), ignored); err != nil {
		return property.Map{}, err
	}
	return input.Encode(spec.GateOutputs{LoadBalancerID: args.LoadBalancerID}), c.awaitChildren()
}
