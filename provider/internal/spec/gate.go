package spec

import (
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
	// Any texts. When they change, the gate waits again, for health that is newer than the change. Give it a server's type
	// or image, say, since a resize or a rebuild keeps the server's ID.
	Triggers input.List[string] `pulumi:"triggers"`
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
	if c.text(&gate.LoadBalancerID, hetznerID); !gate.LoadBalancerID.Set {
		c.Reject(&gate.LoadBalancerID.Meta, "is required. Set it to the loadBalancerId output of a ClusterLoadBalancer.")
	}
	c.texts(&gate.ServerIDs, maxTargets, hetznerID)
	sortSet(&gate.ServerIDs)
	limit(c, &gate.Ports, maxServices)
	for i := range gate.Ports.Value {
		c.between(&gate.Ports.Value[i], 1, maxPort)
	}
	sortSet(&gate.Ports)
	limit(c, &gate.Triggers, maxTargets)

	wait := WaitForHealthy{gate.MinTargets, gate.Timeout}
	wait.clean(c, 1)
	wait = wait.withDefaults()
	gate.MinTargets, gate.Timeout = wait.MinTargets, wait.Timeout
	return gate, report
}
