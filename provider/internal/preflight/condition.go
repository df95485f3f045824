package preflight

import (
	"context"
	"slices"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/health"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/stack"
)

// condition says what is wrong with the live load balancer right now. It makes a request only to name a server that is unhealthy.
func (c check) condition(ctx context.Context) error {
	const mostServers = 5
	lb := c.Own.LoadBalancer
	if lb == nil || len(lb.Services) == 0 {
		return nil
	}
	if dead := health.Dead(lb); len(dead) > 0 {
		c.Warn(input.Meta{}, "right now, no target is healthy on port %s of load balancer %d.", input.Enumerate(dead), lb.ID)
	}

	sick := slices.DeleteFunc(health.Standings(lb, nil, nil), func(s health.Standing) bool { return s.Healthy })
	for _, standing := range sick[:min(len(sick), mostServers)] {
		c.Warn(input.Meta{}, "right now, %s is healthy on no port: %s.", c.project.DescribeTarget(ctx, standing.Server), standing.Reasons)
	}
	if len(sick) > mostServers {
		c.Warn(input.Meta{}, "right now, %d more servers are healthy on no port.", len(sick)-mostServers)
	}

	// Other warnings name the leftovers, and what an adoption keeps.
	for _, service := range c.undeclared().Where(spec.Part.IsService).Without(c.Leftovers) {
		ofThisStack := slices.ContainsFunc(c.request.State, func(r stack.Resource) bool { return r.Is(lb.ID, service) })
		if !ofThisStack && !c.Spec.CloudControllerManaged.Value && !c.Spec.Adopt.Set && c.Declared.Known() {
			c.Warn(input.Meta{}, "right now, port %d is open, and nothing in this stack declares it. Add it to services, or close it in Hetzner.", service.Port())
		}
	}
	return nil
}
