package privateaddress

import (
	"context"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// preview gives the address if it is certain, so that what uses it shows no change, and says what
// the update will cost.
func (u *update) preview(ctx context.Context) (State, error) {
	want, state := u.Inputs, u.State
	state.LoadBalancerID, state.IP = want.LoadBalancerID, input.Of("", input.Mark{Unknown: true})
	if want.SubnetID.Unknown || want.PrivateIP.Unknown {
		if u.State.IP.Value != "" {
			u.Report.Warn(input.Meta{}, "the subnet or the pin is not known yet. If it changes, the load balancer is "+
				"detached and attached again, which interrupts traffic. A pin must lie in the new subnet.")
		}
		return state, nil
	}
	if u.Project == nil {
		if preferred := u.preferred(); preferred.IsValid() || !want.SubnetID.Set {
			state.IP = input.Of(text(preferred))
		}
		return state, nil
	}

	lb, err := u.Project.LoadBalancer(ctx, u.id)
	if err != nil {
		return state, err
	}
	chosen, err := u.choose(ctx, lb)
	if err != nil {
		return state, err
	}
	if chosen.certain {
		state.IP = input.Of(text(chosen.addr))
	} else {
		u.explain(chosen, "is expected to be")
	}
	if lb != nil {
		u.warnOfInterruptions(lb, chosen)
	}
	return state, nil
}

// explain says why a new address was chosen.
func (u *update) explain(chosen choice, verb string) {
	want := u.Inputs
	switch {
	case want.ExcludeIPs.Unknown || want.Role.Unknown || want.SubnetID.Secret || want.ExcludeIPs.Secret:
	case want.Role.Value == spec.Ingress:
		u.Report.Note(input.Meta{}, "the private address "+verb+" %s: the highest free one in %s, with the top one "+
			"left to the API load balancer while there is another.", chosen.addr, u.subnet.Range)
	default:
		u.Report.Note(input.Meta{}, "the private address "+verb+" %s: the highest free one in %s.", chosen.addr, u.subnet.Range)
	}
}

func (u *update) warnOfInterruptions(lb *hcloud.LoadBalancer, chosen choice) {
	switch want, rerouted := u.Inputs, u.reroutes(lb); {
	case len(lb.PrivateNet) > 0 && !attachedAt(lb, u.subnet, chosen.addr):
		at := want.SubnetID.Meta
		if want.PrivateIP.Set {
			at = want.PrivateIP.Meta
		}
		u.Report.Warn(at, "the load balancer is detached from its private address, which interrupts traffic until "+
			"its targets are back and healthy. Whatever uses the old address must be updated.")
	case len(rerouted) > 0:
		at, route := input.Meta{Path: "privateTargets"}, "the network"
		switch {
		case !rerouted[0].Private:
			route = "their public addresses"
		case len(lb.PrivateNet) == 0:
			at = want.SubnetID.Meta
		case !want.PublicInterface.Value:
			at = want.PublicInterface.Meta
		}
		u.Report.Warn(at, "the targets are removed and added again to reach them over "+route+", "+
			"which interrupts traffic until they are healthy: %s.", input.Enumerate(rerouted))
	}
	if want := u.Inputs; lb.PublicNet.Enabled && spec.Is(want.PublicInterface, false) {
		u.Report.Warn(want.PublicInterface.Meta, "false interrupts all traffic to the public addresses. "+
			"They stay assigned, and answer again once it is true.")
	}
}
