package spec

import (
	"slices"

	"github.com/pulumi/pulumi/sdk/v3/go/property"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
)

// GateArgs are the inputs of a HealthGate.
type GateArgs struct {
	// The ID of any load balancer in the project.
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId" required:"true"`
	// IDs of servers that must each become a target, and be healthy on every port that counts. At most 500.
	ServerIDs input.List[string] `pulumi:"serverIds"`
	// How many targets must be healthy on each port. They may differ from port to port. Defaults to 1.
	MinTargets input.Field[int] `pulumi:"minTargets"`
	// The listen ports that count. Defaults to all of the load balancer's. Name them when servers differ in what they serve.
	Ports input.List[int] `pulumi:"ports"`
	// How long to wait, as a duration such as `90s` or `10m`. Defaults to `5m`.
	Timeout input.Field[string] `pulumi:"timeout"`
	// Any texts. When they change, the gate waits again, for health that is newer than the change. It does that by itself
	// when a server in `serverIds` is resized or rebuilt.
	Triggers input.List[string] `pulumi:"triggers"`

	Machines Machines `pulumi:"machines" internal:"true"`
}

// A Machine is an awaited server that the stack makes.
type Machine struct {
	ID           input.Field[string] `pulumi:"id"`
	TypeAndImage input.Field[string] `pulumi:"typeAndImage"`
}

// Machines are in the order of their URNs.
type Machines []Machine

// Changed reports whether one of the servers has been resized or rebuilt since before, or may be.
func (m Machines) Changed(before Machines) bool {
	return slices.ContainsFunc(m, func(now Machine) bool {
		return slices.ContainsFunc(before, func(was Machine) bool {
			return Is(now.ID, was.ID.Value) && !Is(now.TypeAndImage, was.TypeAndImage.Value)
		})
	})
}

// GateOutputs are the outputs of a HealthGate.
type GateOutputs struct {
	// The load balancer's ID. Whatever uses it waits for the gate.
	LoadBalancerID input.Field[string] `pulumi:"loadBalancerId"`
}

// ParseGate reads a HealthGate's inputs, and returns them clean and with their defaults.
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
