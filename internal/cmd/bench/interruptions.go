package main

import (
	"context"
	"fmt"
	"maps"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	spareRange = "10.0.2.0/24"
	// crowd is a pool's size. Two of them do not fit the 25 targets of an lb11.
	crowd = 13
)

// An interruption is a change of docs/changes.md that costs requests.
type interruption struct {
	name string
	// from and to are the inputs before and after, over those of [project.ingress].
	from, to object
	// actions are those that Hetzner needs in a row, from the one that stops traffic to the one that lets probes begin.
	actions []string

	// subnets, if set, are the ranges before and after of a subnet that the stack itself makes.
	subnets [2]string
	// privateURL, if set, is requested in place of the public address, which the change loses.
	privateURL string
	// afterUp is what someone else must do before traffic flows again.
	afterUp func(context.Context, project) error
}

func interruptions(p project) []interruption {
	ownSubnet := object{"subnetId": "${subnet.id}"}
	move := []string{"detach_from_network", "attach_to_network", "add_target"}
	redirect := service(443, object{
		"protocol": "https", "certificateIds": []string{fmt.Sprint(p.certificate)}, "http": object{"redirectHttp": true},
	})
	noRedirect := maps.Clone(redirect)
	delete(noRedirect, "http")

	return []interruption{
		{
			name: "New targets, with no room for both and `minTargets: 0`", actions: []string{"remove_target", "add_target"},
			to: object{"labelSelectors": []string{"pool=b"}, "waitForHealthy": object{"minTargets": 0}},
		},
		{name: "`protocol`", to: object{"services": []object{service(80, object{"protocol": "http"})}}, actions: []string{"delete_service", "add_service"}},
		{
			name: "A service on port 80 in place of a redirect", actions: []string{"update_service", "add_service"},
			from: object{"services": []object{redirect}}, to: object{"services": []object{service(80, nil), noRedirect}},
		},
		{name: "`privateIp`", to: object{"privateIp": "10.0.1.100"}, actions: move},
		{name: "`subnetId`", to: object{"subnetId": fmt.Sprintf("%d-%s", p.network, spareRange)}, actions: move},
		{
			name: "The subnet is deleted before its replacement", from: ownSubnet, to: ownSubnet, subnets: [2]string{"10.0.4.0/24", "10.0.4.0/23"},
			actions: []string{"detach_from_network", "delete_subnet", "add_subnet", "attach_to_network", "add_target"},
		},
		{name: "`subnetId` added", from: object{"subnetId": nil}, actions: []string{"remove_target", "add_target"}},
		{name: "`subnetId` removed", to: object{"subnetId": nil}, actions: []string{"detach_from_network", "add_target"}},
		{
			name: "`location`", to: object{"location": "nbg1"}, privateURL: "http://10.0.1.253",
			actions: []string{"delete_load_balancer", "create_load_balancer", "attach_to_network", "add_target"},
		},
		{
			name: "`cloudControllerManaged` on", to: object{"cloudControllerManaged": true, "services": nil, "labelSelectors": nil, "defaultServices": nil},
			afterUp: syncAsController, actions: []string{"delete_service", "add_service"},
		},
	}
}

// newServingProject has two pools of servers that answer on ports 80 and 443, a spare subnet and a certificate.
// A deleted load balancer keeps its name and address until its action ends, so that every action counts.
func newServingProject() project {
	p := project{Cloud: simulator.Start(simulator.Options{SlowDeletion: true, NoProgress: true})}
	p.network = p.AddNetwork(simulator.Network{
		Name: "prod", IPRange: "10.0.0.0/16", Subnets: []simulator.Subnet{{IPRange: subnetRange}, {IPRange: spareRange}},
	})
	for _, pool := range []string{"a", "b"} {
		for i := range crowd {
			p.AddServer(simulator.Server{Name: fmt.Sprint(pool, "-", i), Network: p.network, Labels: map[string]string{"pool": pool}})
		}
	}
	p.certificate = p.AddCertificate("web")
	p.AddBackend(simulator.Backend{Selector: "pool", Port: 80})
	p.AddBackend(simulator.Backend{Selector: "pool", Port: 443})
	return p
}

func service(port int, more object) object {
	s := object{"listenPort": port, "healthCheck": object{"interval": probeInterval.Seconds(), "retries": probesToPass}}
	maps.Copy(s, more)
	return s
}

// ingress is a program that serves pool a on port 80, unless the inputs say otherwise. nil leaves one out.
func (p project) ingress(inputs object, ownSubnet string) sandbox.Program {
	properties := object{
		"clusterName": "prod", "role": "ingress", "subnetId": p.subnetID(), "labelSelectors": []string{"pool=a"},
		"defaultServices": false, "services": []object{service(80, nil)},
	}
	maps.Copy(properties, inputs)
	maps.DeleteFunc(properties, func(_ string, value any) bool { return value == nil })
	all := map[string]sandbox.Resource{"web": {Type: sandbox.ComponentType, Properties: properties}}
	if ownSubnet != "" {
		all["subnet"] = sandbox.Resource{
			Type: "hcloud:NetworkSubnet", Options: object{"deleteBeforeReplace": true},
			Properties: object{"networkId": p.network, "type": "cloud", "networkZone": "eu-central", "ipRange": ownSubnet},
		}
	}
	return sandbox.Program{Resources: all}
}

// syncAsController stands for a cloud controller that loses no time: it adds a service and a target together.
func syncAsController(ctx context.Context, p project) error {
	api, lb := p.Client().LoadBalancer, &hcloud.LoadBalancer{ID: p.LoadBalancers()[0].ID}
	_, _, err := api.AddService(ctx, lb, hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolTCP, ListenPort: new(80), DestinationPort: new(80),
		HealthCheck: &hcloud.LoadBalancerAddServiceOptsHealthCheck{
			Protocol: hcloud.LoadBalancerServiceProtocolTCP, Port: new(80),
			Interval: new(probeInterval), Timeout: new(probeInterval), Retries: new(probesToPass),
		},
	})
	if err == nil {
		_, _, err = api.AddServerTarget(ctx, lb, hcloud.LoadBalancerAddServerTargetOpts{
			Server: &hcloud.Server{ID: p.Servers()[0].ID}, UsePrivateIP: new(true),
		})
	}
	return err
}
