package model_test

import (
	"cmp"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	adoptedName = "legacy"
	// undeclaredPort is a service of the adopted load balancer that no declaration mentions.
	undeclaredPort = 60000
)

// addAdoptee makes the life start from another tool's load balancer.
func (w *world) addAdoptee() {
	const address = "10.0.1.50"
	w.adoptedID = w.cloud.AddLoadBalancer(simulator.LoadBalancer{Name: adoptedName, Network: w.subnets[0].network, IP: address})
	ctx, client, lb := w.t.Context(), &w.cloud.Client().LoadBalancer, &hcloud.LoadBalancer{ID: w.adoptedID}
	for _, port := range []int{6443, undeclaredPort} {
		check := &hcloud.LoadBalancerAddServiceOptsHealthCheck{
			Protocol: "tcp", Port: &port, Interval: new(quickInterval * time.Second), Timeout: new(time.Second), Retries: new(1),
		}
		w.must(client.AddService(ctx, lb, hcloud.LoadBalancerAddServiceOpts{Protocol: "tcp", ListenPort: &port, DestinationPort: &port, HealthCheck: check}))
	}
	if w.adoptedPublic = w.chance(3); w.adoptedPublic {
		w.tally.add("lives: adopted with a public target")
	}
	w.must(client.AddLabelSelectorTarget(ctx, lb, hcloud.LoadBalancerAddLabelSelectorTargetOpts{
		Selector: controlPlanes, UsePrivateIP: new(!w.adoptedPublic),
	}))
	w.addresses, w.adopting = []string{address}, true
	w.adoptee, w.declared.protected = w.liveParts(), w.chance(2)
	w.note("the component adopts %v", w.adoptee)
	w.tally.add("lives: adopted")
}

// mendAdoption leaves for later what the run that adopts would refuse, or keep as undeclared.
func (w *world) mendAdoption(d *declaration) {
	if w.adoptedID != 0 {
		d.subnet = cmp.Or(d.subnet, &w.subnets[0])
	}
	if w.adopting {
		d.subnet, d.pin, d.location = &w.subnets[0], "", ""
		d.role, d.dedicated, d.selectors, d.servers = onlyIf(d.role == combined, combined), false, nil, nil
	}
}

// undeclaredServices last as long as the adopted load balancer does.
func (w *world) undeclaredServices() map[int]service {
	lb, exists := w.own()
	return onlyIf(exists && lb.ID == w.adoptedID, map[int]service{undeclaredPort: {}})
}
