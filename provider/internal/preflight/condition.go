package preflight

import (
	"context"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// currentProblems warns of what is wrong with the live load balancer right now. It makes API requests only to name
// unhealthy servers.
func (c check) currentProblems(ctx context.Context) error {
	const maxListed = 5
	lb := c.Own.LoadBalancer
	if lb == nil || len(lb.Services) == 0 {
		return nil
	}
	if dead := health.Dead(lb); len(dead) > 0 {
		c.Warn(input.Meta{}, "right now, no target is healthy on port %s of load balancer %d.",
			input.Enumerate(dead), lb.ID)
	}

	unhealthy := slices.DeleteFunc(health.OfTargets(lb, nil), health.TargetHealth.Healthy)
	for _, target := range unhealthy[:min(len(unhealthy), maxListed)] {
		c.Warn(input.Meta{}, "right now, %s is healthy on no port: %s.",
			c.run.Secrets.Redact(c.project.DescribeTarget(ctx, target.Server)), target.Reasons)
	}
	if len(unhealthy) > maxListed {
		c.Warn(input.Meta{}, "right now, %d more servers are healthy on no port.", len(unhealthy)-maxListed)
	}

	// Warn of open ports that nothing declares. Leftovers, and the ports that an adoption keeps, have their own
	// warnings.
	for _, service := range c.Undeclared().Where(spec.Part.IsService).Without(c.Leftovers) {
		ofThisStack := slices.ContainsFunc(c.request.State, func(r stack.Resource) bool { return r.Is(lb.ID, service) })
		if !ofThisStack && !c.Spec.CloudControllerManaged.Value && !c.Spec.Adopt.Set && c.Declared.Known() {
			c.Warn(input.Meta{}, "right now, port %d is open, and nothing in this stack declares it. "+
				"Add it to services, or close it in Hetzner.", service.Port())
		}
	}
	return nil
}
