package model_test

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"
)

// The ways to give the network input.
const (
	byName = "name"
	byID   = "ID"
)

func editNetwork(w *world, d *declaration) { d.networkBy = pickOther(w, d.networkBy, "", byName, byID) }

// nodeSubnets has, for each network, the subnet that the servers are in. In one it is the first, in the other the last.
func (w *world) nodeSubnets() []*subnet { return []*subnet{&w.subnets[0], &w.subnets[3]} }

// mendNetwork expects the subnet that network leads to. It goes back to subnetId where that would be refused as a tie,
// or depends on how far an unfinished run got.
func (w *world) mendNetwork(d *declaration) {
	switch {
	case d.subnet == nil:
		d.networkBy = ""
	case d.networkBy == "" || d.pin != "":
	default:
		if possible := slices.Compact(w.possibleSubnets(d)); len(possible) == 1 && possible[0] != nil {
			d.subnet = possible[0]
		} else {
			d.networkBy = ""
		}
	}
}

// possibleSubnets follows the rule that a subnet is picked once: where the load balancer is, else where most targets are.
func (w *world) possibleSubnets(d *declaration) (possible []*subnet) {
	network, stayed, picked := d.subnet.network, w.settled != nil, true
	earlier := slices.Clone(w.tried)
	if w.settled != nil {
		earlier = append(earlier, *w.settled)
	}
	for _, was := range earlier {
		inNetwork := was.subnet != nil && was.subnet.network == network
		if inNetwork {
			possible = append(possible, was.subnet)
		}
		stayed, picked = stayed && inNetwork, picked && was.networkBy != ""
	}
	if stayed && (picked || w.liveParts().Has(attachmentPart)) {
		return possible
	}
	busiest := w.nodeSubnets()[slices.IndexFunc(w.nodeSubnets(), func(s *subnet) bool { return s.network == network })]
	return append(possible, onlyIf(w.targetsAServer(d), busiest))
}

func (w *world) targetsAServer(d *declaration) bool {
	if len(d.servers) > 0 {
		return true
	}
	return !w.handedOver && slices.ContainsFunc(d.targets(), func(selector string) bool {
		if selector == dedicatedServer {
			return false
		}
		matched, err := w.cloud.Client().Server.AllWithOpts(w.t.Context(), hcloud.ServerListOpts{ListOpts: hcloud.ListOpts{LabelSelector: selector}})
		require.NoError(w.t, err)
		return len(matched) > 0
	})
}
