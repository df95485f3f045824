package spec

import (
	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// GateArgs are the inputs of a HealthGate.
type GateArgs struct {
	// The ID of any load balancer in the project.
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId" required:"true"`
	// IDs of servers that must each become a target and be healthy on all of `ports`. At most 500.
	ServerIDs input.List[string] `pulumi:"serverIds"`
	// How many targets must be healthy on each port. They need not be the same targets on every port. Defaults to 1.
	MinTargets input.Field[int] `pulumi:"minTargets"`
	// The listen ports to wait for. Defaults to all of the load balancer's. Set this if some servers serve only some
	// ports.
	Ports input.List[int] `pulumi:"ports"`
	// How long to wait, as a duration such as `90s` or `10m`. Defaults to `5m`.
	Timeout input.Field[string] `pulumi:"timeout"`
	// Arbitrary strings. When they change, the gate waits again, and accepts only health checks made after the change.
	// The gate also does so without a trigger when a server in `serverIds` changes.
	Triggers input.List[string] `pulumi:"triggers"`

	Fingerprints Fingerprints `pulumi:"machines" internal:"true"`
}

// GateOutputs are the outputs of a HealthGate.
type GateOutputs struct {
	// The load balancer's ID. A resource that uses this output waits for the gate.
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
}

// ParseGate decodes and validates a HealthGate's inputs, and fills in their defaults.
func ParseGate(inputs property.Map) (GateArgs, *input.Report) {
	gate, report := input.Decode[GateArgs](inputs)
	c := cleaner{report}
	c.loadBalancerID(&gate.LoadBalancerID)
	c.texts(&gate.ServerIDs, maxTargets, hetznerID)
	sortSet(&gate.ServerIDs)
	c.ports(&gate.Ports)
	limit(c, &gate.Triggers, maxTargets)

	wait := WaitForHealthy{gate.MinTargets, gate.Timeout}
	wait.clean(c, 1)
	wait = wait.withDefaults()
	gate.MinTargets, gate.Timeout = wait.MinTargets, wait.Timeout
	return gate, report
}

func (c cleaner) loadBalancerID(id *input.Field[string]) {
	if c.text(id, hetznerID); !id.Set {
		c.Reject(&id.Meta, "is required. Set it to the loadBalancerId output of a ClusterLoadBalancer.")
	}
}

func (c cleaner) ports(ports *input.List[int]) {
	limit(c, ports, maxServices)
	for i := range ports.Value {
		c.between(&ports.Value[i], 1, maxPort)
	}
	sortSet(ports)
}
