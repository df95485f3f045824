package model_test

import (
	"net"
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// editOutside may act as a person at the console or an autoscaler.
func (w *world) editOutside() {
	own, exists := w.own()
	if !exists {
		return
	}
	ctx, client := w.t.Context(), &w.cloud.Client().LoadBalancer
	lb, _, err := client.GetByID(ctx, own.ID)
	require.NoError(w.t, err)

	kind := pick(w, "target removed", "service removed", "detached", "deleted", "server added", "server removed", "protected")
	switch {
	case kind == "target removed" && len(lb.Targets) > 0:
		w.removeTarget(lb, pick(w, lb.Targets...))
	case kind == "service removed" && len(lb.Services) > 0:
		w.must(client.DeleteService(ctx, lb, slices.Min(portsOf(own))))
	case kind == "detached" && len(lb.PrivateNet) > 0:
		w.must(client.DetachFromNetwork(ctx, lb, hcloud.LoadBalancerDetachFromNetworkOpts{Network: lb.PrivateNet[0].Network}))
		w.maybeTakeAddress(lb)
	case kind == "deleted":
		w.must(client.ChangeProtection(ctx, lb, hcloud.LoadBalancerChangeProtectionOpts{Delete: new(false)}))
		_, _, err = client.DeleteWithResult(ctx, lb)
		w.maybeTakeAddress(lb)
	case kind == "server added" && len(w.nodes) < 8:
		w.addNode()
	case kind == "server removed" && len(w.nodes) > 2:
		w.cloud.RemoveServer(w.nodes[0])
		w.nodes = w.nodes[1:]
	case kind == "protected":
		w.must(client.ChangeProtection(ctx, lb, hcloud.LoadBalancerChangeProtectionOpts{Delete: new(true)}))
	default:
		return
	}
	require.NoError(w.t, err)
	w.note("outside: %s", kind)
	w.tally.add("outside: " + kind)
	w.strangers = w.describeStrangers()
	w.oweRefresh("an edit from outside")
}

func (w *world) removeTarget(lb *hcloud.LoadBalancer, target hcloud.LoadBalancerTarget) {
	ctx, client := w.t.Context(), &w.cloud.Client().LoadBalancer
	switch target.Type {
	case hcloud.LoadBalancerTargetTypeServer:
		w.must(client.RemoveServerTarget(ctx, lb, target.Server.Server))
	case hcloud.LoadBalancerTargetTypeLabelSelector:
		w.must(client.RemoveLabelSelectorTarget(ctx, lb, target.LabelSelector.Selector))
	default:
		w.must(client.RemoveIPTarget(ctx, lb, net.ParseIP(target.IP.IP)))
	}
}

func (w *world) maybeTakeAddress(was *hcloud.LoadBalancer) {
	if len(was.PrivateNet) > 0 && w.chance(2) {
		attached := was.PrivateNet[0]
		w.cloud.AddServer(simulator.Server{Name: w.uniqueName("squatter"), Network: attached.Network.ID, IP: attached.IP.String()})
		w.note("outside: a stranger takes %s", attached.IP)
		w.tally.add("outside: stranger on the address")
	}
}
