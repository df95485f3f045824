package privateaddress

import (
	"context"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/input"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/record"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

// preview returns the state that the update would store. The address is a known value whenever it is certain, so that
// the resources which use it show no change.
func (u *update) preview(ctx context.Context) (record.Address, error) {
	want, state := u.Inputs, u.State
	state.LoadBalancerID, state.IP = want.LoadBalancerID, input.Of("", input.Mark{Unknown: true})
	if want.SubnetID.Unknown || want.PrivateIP.Unknown {
		return state, nil
	}
	if u.Project == nil {
		if preferred := u.preferred(); preferred.IsValid() || !want.SubnetID.Set {
			state.IP = input.Of(formatAddr(preferred))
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
		state.IP = input.Of(formatAddr(chosen.addr))
	} else {
		u.explain(chosen, "is expected to be")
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
		u.Report.Note(input.Meta{}, "the private address "+verb+" %s: the highest free one in %s.",
			chosen.addr, u.subnet.Range)
	}
}
