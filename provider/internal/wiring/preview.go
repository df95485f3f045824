package wiring

import (
	"context"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// preview gives the address if it is settled, so that what uses it shows no change, and says what
// the update will cost.
func (w *wiring) preview(ctx context.Context) (State, error) {
	want, state := w.Inputs, w.State
	state.IP = input.Of("", input.Mark{Unknown: true})
	if want.SubnetID.Unknown || want.PrivateIP.Unknown {
		if w.State.IP.Value != "" {
			w.Report.Warn(input.Meta{}, "the subnet or the pin is not known yet. If it changes, the load balancer is "+
				"detached and attached again, which interrupts traffic.")
		}
		return state, nil
	}
	if w.Project == nil {
		if preferred := w.preferred(); preferred.IsValid() || !want.SubnetID.Set {
			state.IP = input.Of(text(preferred))
		}
		return state, nil
	}

	lb, err := w.Project.LoadBalancer(ctx, spec.ID(want.LoadBalancerID.Value))
	if err != nil {
		return state, err
	}
	chosen, err := w.choose(ctx, lb)
	if err != nil {
		return state, err
	}
	if chosen.settled {
		state.IP = input.Of(text(chosen.addr))
	} else {
		w.explain(chosen, "is expected to be")
	}
	if lb != nil {
		w.warnOfInterruptions(lb, chosen)
	}
	return state, nil
}

// explain says why a new address was chosen.
func (w *wiring) explain(chosen choice, verb string) {
	want := w.Inputs
	switch {
	case want.ExcludeIPs.Unknown || want.Role.Unknown || want.SubnetID.Secret || want.ExcludeIPs.Secret:
	case want.Role.Value == spec.Ingress:
		w.Report.Note(input.Meta{}, "the private address "+verb+" %s: the highest free one in %s, with the top one "+
			"left to the API load balancer while there is another.", chosen.addr, w.subnet.Range)
	default:
		w.Report.Note(input.Meta{}, "the private address "+verb+" %s: the highest free one in %s.", chosen.addr, w.subnet.Range)
	}
}

func (w *wiring) warnOfInterruptions(lb *hcloud.LoadBalancer, chosen choice) {
	want, live := w.Inputs, spec.TargetsOf(lb)
	rerouted := slices.ContainsFunc(want.Targets.Value, func(t spec.Target) bool { return t.In(live) && !slices.Contains(live, t) })
	switch {
	case len(lb.PrivateNet) > 0 && !attachedAt(lb, w.subnet, chosen.addr):
		at := want.SubnetID.Meta
		if want.PrivateIP.Set {
			at = want.PrivateIP.Meta
		}
		w.Report.Warn(at, "the load balancer is detached from its private address, which interrupts traffic until "+
			"its targets are back and healthy. Whatever uses the old address must be updated.")
	case rerouted:
		w.Report.Warn(want.SubnetID.Meta, "the targets are removed and added again to reach them over the network, "+
			"which interrupts traffic until they are healthy.")
	}
	if lb.PublicNet.Enabled && spec.Is(want.PublicInterface, false) {
		w.Report.Warn(want.PublicInterface.Meta, "false interrupts all traffic to the public addresses. "+
			"They stay assigned, and answer again once it is true.")
	}
}
