package tests_test

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var remediesForWarnings = []remedyCase{
	{
		name: "correct what is most likely a mistake",
		quotes: []string{
			"matches no server", "which get no traffic", "sends plain HTTP to port", "sends a PROXY header", "cannot be ignored",
			"the Kubernetes API will be public",
		},
		follow: func(r *remedyRun) {
			outsider := r.c.AddServer(simulator.Server{Name: "outsider", Labels: map[string]string{"pool": "new"}})
			r.declareAll(resources{"api": withOptions(r.c.component(inputs{
				"labelSelectors": []string{"node-role.kubernetes.io/control-plane", "pool=new"},
				"services": []inputs{
					{"listenPort": 6443, "protocol": "http", "proxyProtocol": true}, {"listenPort": 80, "protocol": "http", "destinationPort": 443},
				},
			}), inputs{"ignoreChanges": []string{"services"}})})
			r.hears(r.preview())

			r.attach(outsider)
			up := r.deploy(inputs{
				"labelSelectors": []string{defaultSelector, "pool=new"}, "publicInterface": false,
				"services": []inputs{{"listenPort": 6443, "protocol": "tcp"}, {"listenPort": 80, "protocol": "http", "destinationPort": 80}},
			})
			assertWarnings(r.T, up)
			assert.NotContains(r, up.Output, publicAPINote)
			assert.Equal(r, append(r.c.controlPlanes, outsider), r.api().servers())
		},
	},
	{
		name: "enlarge an outgrown type", quotes: []string{"and this load balancer would have"},
		follow: func(r *remedyRun) {
			r.deploy(inputs{"role": "ingress"})
			r.c.addWorkers(26)
			r.hears(r.preview())
			assertWarnings(r.T, r.deploy(inputs{"role": "ingress", "type": "lb21"}))
			assert.Equal(r, r.c.workers, r.c.loadBalancer(ingressName).servers())
		},
	},
	{
		name: "adopt without the role's defaults", quotes: []string{"adopting opens port", "adopting adds"},
		follow: func(r *remedyRun) {
			lb := r.c.addForeign(foreign{
				LoadBalancer: simulator.LoadBalancer{Name: apiName, Network: r.c.network},
				services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(443, 6443)}, servers: r.c.controlPlanes,
			})
			r.declare(inputs{"adopt": apiName})
			r.hears(r.preview())
			up := r.deploy(inputs{"adopt": apiName, "defaultServices": false, "serverIds": idTexts(r.c.controlPlanes...)})
			assert.NotContains(r, warningsOf(up), "adopting")
			assert.Equal(r, lb.ports(), r.api().ports())
			assert.ElementsMatch(r, lb.targetRoutes(), r.api().targetRoutes())
		},
	},
}
