package preflight

import (
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// roomForTrial checks that the type has a slot for the temporary service of a trial. The retired services count too,
// since they are removed only at the end of the run.
func (c check) roomForTrial(ctx context.Context) error {
	need, lbType := c.Capacity.Need, c.Capacity.Type
	need.Services += len(c.Retired.Where(spec.Part.IsService)) + 1
	if need.Services <= lbType.MaxServices || c.Spec.WaitForHealthy.Value.MinTargets.Unknown {
		return nil
	}
	var ports []int
	programChanged := false
	for _, service := range c.Spec.Listeners {
		if len(c.TrialsOf(service)) > 0 {
			port := service.ListenPort.Value
			recorded := c.request.State.Service(c.request.URNs, port)
			ports = append(ports, port)
			programChanged = programChanged || len(service.Trials(recorded.Service(), nil)) > 0
		}
	}
	if len(ports) == 0 {
		return nil
	}
	remedy := "No type has room for it, so remove a service in a run before this one."
	larger, err := c.typeFor(ctx, need)
	if larger != nil {
		remedy = c.setTypeTo(larger) + " for this run."
	}
	// If the service was only changed by hand, just warn: the engine does not revert it unless the run refreshes.
	c.RefuseIf(programChanged, c.Spec.Type.Meta, "%s has no room for the temporary service on which the change "+
		"to port %s is tried. "+remedy+" To make the change untried, set waitForHealthy to {minTargets: 0}.",
		lbType.Name, input.Enumerate(ports))
	return err
}
