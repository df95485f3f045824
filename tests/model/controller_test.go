package model_test

import (
	"slices"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/tests/model/harm"
)

const (
	controllerLabel   = "hcloud-ccm/service-uid"
	controllerService = "ingress-service"
)

// handOver leaves services and targets to the cloud controller for the whole life.
func (w *world) handOver() {
	w.handedOver = true
	w.declared.subnet = pick(w, nil, &w.subnets[0], &w.subnets[0])
	w.declared.protected, w.declared.route = w.chance(2), pick(w, "", "", harm.Private, harm.Public)
	w.tally.add("lives: handed to the controller")
}

// mendHandover drops the inputs that the controller owns. The route to its targets is set in the controller, so that stays.
func (w *world) mendHandover(d *declaration) {
	if !w.handedOver {
		return
	}
	d.role, d.dedicated, d.waiting, d.selectors, d.servers = ingress, false, false, nil, nil
	clear(d.services)
	if was := w.settled; was != nil && (d.subnet == nil) != (was.subnet == nil) {
		d.subnet, d.pin = was.subnet, was.pin
	}
	if was := w.settled; was != nil {
		d.route, d.private = was.route, d.private && was.route != harm.Public
	}
}

// serveAsController does what hcloud-cloud-controller-manager does for a Service on port 80. No refresh is owed for it.
func (w *world) serveAsController() {
	own, exists := w.own()
	if !w.handedOver || !exists {
		return
	}
	ctx, client, lb, live := w.t.Context(), &w.cloud.Client().LoadBalancer, &hcloud.LoadBalancer{ID: own.ID}, w.liveParts()
	own.Labels[controllerLabel] = controllerService
	_, _, err := client.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Labels: own.Labels})
	require.NoError(w.t, err)
	if !slices.Contains(portsOf(own), 80) {
		w.must(client.AddService(ctx, lb, hcloud.LoadBalancerAddServiceOpts{Protocol: "tcp", ListenPort: new(80), DestinationPort: new(30080)}))
	}
	for _, id := range w.nodes[:2] {
		if !live.Has(harm.Target.Of(id)) {
			target := hcloud.LoadBalancerAddServerTargetOpts{Server: &hcloud.Server{ID: id}, UsePrivateIP: new(w.declared.reachesPrivately())}
			w.must(client.AddServerTarget(ctx, lb, target))
		}
	}
	if w.servedID != own.ID {
		w.servedID = own.ID
		w.note("the controller serves it from now on")
	}
}
