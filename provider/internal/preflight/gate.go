package preflight

import (
	"context"
	"errors"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/cloud"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/run"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// Gate refuses a HealthGate whose condition could never be met.
func Gate(ctx context.Context, shared *run.Run, request plan.Request, gate spec.GateArgs, report *input.Report) error {
	if !gate.LoadBalancerID.Known() {
		return nil
	}
	c := newCheck(shared, request, nil, report)
	lb, err := c.loadBalancerWithID(ctx, gate.LoadBalancerID)
	if lb == nil {
		return err
	}
	c.awaitedPorts(lb, gate.Ports)
	if wanted, most := gate.MinTargets, lb.LoadBalancerType.MaxTargets; wanted.Known() && wanted.Value > most {
		c.RefuseIf(!request.DependenciesPending, wanted.Meta,
			"%d is more than the %d targets that %s can have. Lower it, or use a larger type.",
			wanted.Value, most, lb.LoadBalancerType.Name)
	}
	for _, id := range gate.ServerIDs.Value {
		if !id.Known() {
			continue
		}
		if server, err := c.project.Server(ctx, spec.ID(id.Value)); err != nil {
			return err
		} else if server == nil {
			c.Refuse(id.Meta, "the project has no server with ID %s. Remove it from the list, or correct it.", id.Value)
		}
	}
	return nil
}

// NoSuchLoadBalancer is the format of the refusal of an ID.
const NoSuchLoadBalancer = "the project has no load balancer with ID %s. Use the loadBalancerId output of a " +
	"ClusterLoadBalancer, and check that both have the same hcloud provider."

func (c check) loadBalancerWithID(ctx context.Context, id input.Field[string]) (*hcloud.LoadBalancer, error) {
	lb, err := c.project.Current(ctx, spec.ID(id.Value))
	if errors.Is(err, cloud.ErrGone) {
		c.Refuse(id.Meta, NoSuchLoadBalancer, id.Value)
		return nil, nil
	}
	return lb, err
}

// awaitedPorts refuses a port that lb will not serve after this run, going by its component's plan if it has one.
// Otherwise it only warns while dependencies are pending, since one of those may add the service.
func (c check) awaitedPorts(lb *hcloud.LoadBalancer, ports input.List[int]) {
	announced, _ := c.run.Announcements.Get(lb.ID)
	added := announced.Declared.Value.Without(spec.PartsOf(lb))
	served := slices.Concat(spec.PartsOf(lb), added).Without(announced.Leaving).Where(spec.Part.IsService)
	for _, port := range ports.Value {
		if port.Known() && !served.Has(spec.ServiceOn(port.Value)) {
			c.RefuseIf(!c.request.DependenciesPending || announced.Declared.Known(), port.Meta,
				"load balancer %d does not serve port %d. Use one that it serves (%s), or add a service.",
				lb.ID, port.Value, input.EnumerateOrNone(slice.Map(served, func(p spec.Part) string { return p.Key })))
		}
	}
}
