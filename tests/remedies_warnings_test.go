package tests_test

import (
	"net"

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
	{
		name: "let up replace a record and clear a leftover", quotes: []string{"is deleted and made again", "made by a run that did not finish"},
		follow: func(r *remedyRun) {
			zone := r.c.AddZone("example.com")
			r.deploy(named)
			r.hears(r.preview("--replace", "**::api-dns-a"))
			r.up("--replace", "**::api-dns-a")
			assert.Equal(r, pointingTo([]string{"api"}, r.api()), r.c.records(zone))

			r.declare(merged(named, inputs{"services": listeningOn(8080)}))
			r.upLosingReplies(anyNewService)
			assert.Equal(r, []int{6443, 8080}, r.api().ports())
			r.declare(named)
			r.hears(r.preview())
			r.up()
			r.c.assertServesAPI("10.0.1.254")
		},
	},
	{
		name: "delete or declare what was retained", quotes: []string{"is no longer declared, and is still there"},
		follow: func(r *remedyRun) {
			r.deploy(inputs{"services": listeningOn(8080, 8081)})
			r.retainChildren(serviceType)
			r.deploy(nil)
			r.hears(r.preview())

			r.accepted(r.c.Client().LoadBalancer.DeleteService(r.Context(), &hcloud.LoadBalancer{ID: r.api().ID}, 8081))
			assertWarnings(r.T, r.deploy(inputs{"services": listeningOn(8080)}))
			assert.Equal(r, []int{6443, 8080}, r.api().ports())
		},
	},
	{
		name: "reset reverse DNS that an unfinished destroy has dropped", quotes: []string{"is no longer declared, and is still there"},
		follow: func(r *remedyRun) {
			for _, pointer := range r.deploy(inputs{"hostname": "api.example.com"}).StepsOf("hcloud:index/rdns:Rdns") {
				r.succeeded(r.stack.Run(r.Context(), "state", "delete", "--yes", "--target-dependents", string(pointer.URN)))
			}
			r.deploy(nil)
			r.hears(r.preview())

			lb := r.api()
			for _, ip := range []string{lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP} {
				r.accepted(r.c.Client().RDNS.ChangeDNSPtr(r.Context(), &hcloud.LoadBalancer{ID: lb.ID}, net.ParseIP(ip), nil))
			}
			assertWarnings(r.T, r.deploy(nil))
		},
	},
}
