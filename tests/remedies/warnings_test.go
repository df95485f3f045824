package remedies_test

import (
	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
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
			r.DeclareAll(Resources{"api": WithOptions(r.c.Component(Inputs{
				"labelSelectors": []string{"node-role.kubernetes.io/control-plane", "pool=new"},
				"services": []Inputs{
					{"listenPort": 6443, "protocol": "http", "proxyProtocol": true}, {"listenPort": 80, "protocol": "http", "destinationPort": 443},
				},
			}), Inputs{"ignoreChanges": []string{"services"}})})
			r.hears(r.Preview())

			r.attach(outsider)
			up := r.deploy(Inputs{
				"labelSelectors": []string{DefaultSelector, "pool=new"}, "publicInterface": false,
				"services": []Inputs{{"listenPort": 6443, "protocol": "tcp"}, {"listenPort": 80, "protocol": "http", "destinationPort": 80}},
			})
			AssertWarnings(r.T, up)
			assert.NotContains(r, up.Output, PublicAPINote)
			assert.Equal(r, append(r.c.ControlPlanes, outsider), r.api().Servers())
		},
	},
	{
		name: "enlarge an outgrown type", quotes: []string{"and this load balancer would have"},
		follow: func(r *remedyRun) {
			r.deploy(Inputs{"role": "ingress"})
			r.c.AddWorkers(26)
			r.hears(r.Preview())
			AssertWarnings(r.T, r.deploy(Inputs{"role": "ingress", "type": "lb21"}))
			assert.Equal(r, r.c.Workers, r.c.LoadBalancer(IngressName).Servers())
		},
	},
	{
		name: "adopt without the role's defaults", quotes: []string{"adopting opens port", "adopting adds"},
		follow: func(r *remedyRun) {
			lb := r.c.AddForeign(Foreign{
				LoadBalancer: simulator.LoadBalancer{Name: APIName, Network: r.c.Network},
				Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(443, 6443)}, Servers: r.c.ControlPlanes,
			})
			r.Declare(Inputs{"adopt": APIName})
			r.hears(r.Preview())
			up := r.deploy(Inputs{"adopt": APIName, "defaultServices": false, "serverIds": IDTexts(r.c.ControlPlanes...)})
			assert.NotContains(r, WarningsOf(up), "adopting")
			assert.Equal(r, lb.Ports(), r.api().Ports())
			assert.ElementsMatch(r, lb.Routes(), r.api().Routes())
		},
	},
}
