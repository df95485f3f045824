package model_test

import (
	"net"
	"net/http"
	"slices"
	"sync"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// editOutside may act as a person at the console or an autoscaler, and reports whether it did.
func (w *world) editOutside() bool {
	own, exists := w.own()
	if !exists || !w.chance(3) {
		return false
	}
	ctx, client := w.t.Context(), &w.cloud.Client().LoadBalancer
	lb, _, err := client.GetByID(ctx, own.ID)
	require.NoError(w.t, err)

	kind := pick(w, "target removed", "service removed", "detached", "deleted", "server added", "server removed", "relabelled")
	switch {
	case kind == "target removed" && len(lb.Targets) > 0:
		w.removeTarget(lb, pick(w, lb.Targets...))
	case kind == "service removed":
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
	case kind == "relabelled":
		lb.Labels["edited"] = "by-hand"
		_, _, err = client.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Name: "renamed by hand", Labels: lb.Labels})
	default:
		return false
	}
	require.NoError(w.t, err)
	w.note("outside: %s", kind)
	w.tally.add("outside: " + kind)
	w.strangers = w.describeStrangers()
	return true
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

const (
	failedAction = "failed action"
	lostReply    = "lost reply"
	staleRead    = "stale read"
	killed       = "killed"
	interrupted  = "interrupted"
	// unrecorded is a kill between an update or removal and its record, which chance alone seldom hits.
	unrecorded = "killed at an update or removal"
)

// upUnderFault runs `up`, and returns the kind of fault that struck it, if any.
func (w *world) upUnderFault(flags []string) (sandbox.Result, string) {
	started := make(chan *sandbox.Command, 1)
	kill := sync.OnceFunc(func() { _ = (<-started).Kill() }) // The run may be ending anyway.
	kind := pick(w, "conflict", "locked", "rate_limit_exceeded", "server_error", "unavailable",
		failedAction, failedAction, lostReply, lostReply, staleRead, killed, unrecorded, unrecorded, interrupted)
	fault := simulator.Fault{Method: pick(w, http.MethodPost, http.MethodPost, http.MethodPost, ""), Skip: pick(w, 0, 0, 0, 1, 1, 2, 3, 5)}
	if fault.Method == "" {
		fault.Skip = w.random.IntN(14)
	}
	switch kind {
	case failedAction:
		fault.Method, fault.FailAction = http.MethodPost, true
	case lostReply:
		fault.LoseReply = true
	case staleRead:
		fault = simulator.Fault{Path: "/load_balancers/*/actions/attach_to_network", StaleReads: 2}
	case killed:
		fault.After = kill
	case unrecorded:
		fault = simulator.Fault{Method: http.MethodPut, After: kill}
		for _, action := range []string{
			"update_service", "change_type", "change_algorithm", "change_protection", "change_dns_ptr", "remove_target", "delete_service",
		} {
			w.cloud.Inject(simulator.Fault{Path: "/load_balancers/*/actions/" + action, After: kill})
		}
		w.cloud.Inject(simulator.Fault{Path: "/zones/*/rrsets/*/*/actions/set_records", After: kill})
	case interrupted:
		fault.After = func() { _ = (<-started).Interrupt() }
	default:
		fault.Code, fault.Times = kind, pick(w, 1, 1, 2)
	}

	struck := w.cloud.FaultsStruck()
	w.cloud.ClearRequests()
	w.cloud.Inject(fault)
	command, err := w.stack.Start(w.t.Context(), sandbox.Unattended("up", flags...)...)
	require.NoError(w.t, err)
	started <- command
	result := command.Wait()
	w.cloud.ClearFaults()
	if w.cloud.FaultsStruck() == struck {
		return result, ""
	}

	w.note("fault: %s after %d %s requests; the writes were:", kind, fault.Skip, fault.Method)
	for _, write := range w.cloud.Writes() {
		w.note("  %d %s %s", write.Status, write.Method, write.Path)
	}
	w.tally.add("fault: " + kind)
	if kind == killed || kind == unrecorded {
		require.NoError(w.t, w.stack.Run(w.t.Context(), "cancel", "--yes").Err)
	}
	return result, kind
}

// providerKeepsWhatFailed reports whether the state has a load balancer whose action
// failed. The hcloud provider keeps it even if it was never made, and its next error asks for a refresh.
func (w *world) providerKeepsWhatFailed() bool {
	state, err := w.stack.State()
	require.NoError(w.t, err)
	for _, resource := range state.Resources {
		if len(resource.InitErrors) > 0 && resource.Type.Name() == "LoadBalancer" {
			w.tally.add("retries that needed a refresh")
			return true
		}
	}
	return false
}
