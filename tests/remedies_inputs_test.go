package tests_test

import (
	"fmt"
	"net"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var remediesForAccess = []remedyCase{
	{
		name: "configure a valid token and endpoint",
		quotes: []string{
			"no Hetzner Cloud API token", "not 64 characters long", "API rejects the token", "If the token is for reading only",
			"cannot reach the Hetzner Cloud API",
		},
		follow: func(r *remedyRun) {
			r.declare(nil)
			for _, token := range []string{"", "cut-off", strings.Repeat("x", 64), simulator.ReadOnlyToken} {
				r.stack.Setenv("HCLOUD_TOKEN", token)
				r.failsWith(r.tryUp())
			}
			r.stack.Setenv("HCLOUD_TOKEN", r.c.token)
			r.stack.Setenv("HCLOUD_ENDPOINT", strings.Replace(r.c.Endpoint(), "http:", "https:", 1))
			r.failsWith(r.tryUp())

			r.stack.Setenv("HCLOUD_ENDPOINT", r.c.Endpoint())
			r.up()
			r.c.assertServesAPI("10.0.1.254")
		},
	},
	{
		name: "wait until Hetzner takes requests again", quotes: []string{"has used up its rate limit"},
		follow: func(r *remedyRun) {
			r.c.Inject(simulator.Fault{Code: "rate_limit_exceeded", Times: -1})
			r.mistake(nil)
			r.c.ClearFaults()
			r.up()
			r.c.assertServesAPI("10.0.1.254")
		},
	},
}

var remedyTwoSubnets = []sceneOption{withSubnets("10.0.1.0/24", "10.0.2.0/24")}

var remediesForNetworks = []remedyCase{
	{
		name: "create the network and a subnet", quotes: []string{"no network with the name or ID", "has no subnet that can hold a load balancer"},
		follow: func(r *remedyRun) {
			in := inputs{"subnetId": nil, "network": "own"}
			r.mistake(in)
			network := &hcloud.Network{ID: r.c.AddNetwork(simulator.Network{Name: "own", IPRange: "172.16.0.0/16"})}
			r.mistake(in)
			r.accepted(r.c.Client().Network.AddSubnet(r.Context(), network, hcloud.NetworkAddSubnetOpts{Subnet: hcloud.NetworkSubnet{
				Type: hcloud.NetworkSubnetTypeCloud, NetworkZone: hcloud.NetworkZoneEUCentral,
				IPRange: &net.IPNet{IP: net.IPv4(172, 16, 1, 0), Mask: net.CIDRMask(24, 32)},
			}}))
			r.up()
			assert.Equal(r, "172.16.1.254", r.api().privateIP())
		},
	},
	{
		name: "give the ID of the stack's own subnet", quotes: []string{"has no subnet that can hold a load balancer"},
		follow: func(r *remedyRun) {
			subnet := ownSubnet(r.c.AddNetwork(simulator.Network{Name: "own", IPRange: "172.16.0.0/16"}), "172.16.1.0/24")
			r.declareAll(resources{"subnet": subnet, "api": r.c.component(inputs{"subnetId": nil, "network": "own"})})
			r.failsWith(r.tryPreview())
			r.declareAll(resources{"subnet": subnet, "api": r.c.component(inputs{"subnetId": "${subnet.id}"})})
			r.up("--skip-preview=false")
			assert.Equal(r, "172.16.1.254", r.api().privateIP())
		},
	},
	{
		name: "use a listed network, and only that", quotes: []string{"no network with the name or ID", "is given beside", "true needs a network"},
		follow: func(r *remedyRun) {
			r.mistake(inputs{"subnetId": nil, "privateTargets": true})
			r.mistake(inputs{"subnetId": nil, "privateTargets": true, "network": "prd"})
			r.mistake(inputs{"privateTargets": true, "network": clusterName})
			r.deploy(inputs{"subnetId": nil, "privateTargets": true, "network": clusterName})
			r.c.assertServesAPI("10.0.1.254")
		},
	},
	{
		name: "use a listed subnet", quotes: []string{"has several subnets", "is the ID of network", "is full: it has no free address"},
		scene: append([]sceneOption{withNodes(0, 0)}, remedyTwoSubnets...),
		follow: func(r *remedyRun) {
			r.mistake(inputs{"subnetId": nil, "network": clusterName})
			r.mistake(inputs{"subnetId": idText(r.c.network)})
			r.mistake(inputs{"excludeIps": []string{"10.0.1.0/24"}})
			r.deploy(inputs{"excludeIps": []string{"10.0.1.0/24"}, "subnetId": r.c.subnet("10.0.2.0/24")})
			assert.Equal(r, "10.0.2.254", r.api().privateIP())
		},
	},
	{
		name: "remove the pin, exclude less and use a listed location", quotes: []string{"is held by", "is full: it has no free address", "is in network zone"},
		follow: func(r *remedyRun) {
			r.c.addStranger("bastion", "10.0.1.254")
			r.mistake(inputs{"privateIp": "10.0.1.254"})
			r.mistake(inputs{"excludeIps": []string{"10.0.1.0/24"}})
			r.mistake(inputs{"location": "ash"})
			r.deploy(inputs{"excludeIps": []string{"10.0.1.0/25"}, "location": "hel1"})
			r.c.assertServesAPI("10.0.1.253")

			r.mistake(inputs{"privateIp": "10.0.1.254"})
			r.deploy(inputs{"privateIp": "10.0.1.200"})
			r.c.assertServesAPI("10.0.1.200")
		},
	},
	{
		name: "free an address", quotes: []string{"is full: it has no free address"},
		scene: []sceneOption{withSubnets("10.0.1.4/30"), withNodes(1, 1)},
		follow: func(r *remedyRun) {
			r.mistake(nil)
			r.c.RemoveServer(r.c.workers[0])
			r.up()
			r.c.assertServesAPI("10.0.1.6")
		},
	},
	{
		name: "use another network, or remove a member", quotes: []string{"is full: it has … members"},
		scene: []sceneOption{withNodes(3, 97)},
		follow: func(r *remedyRun) {
			r.mistake(nil)
			r.deploy(inputs{"subnetId": fmt.Sprint(r.c.addHybridNetwork(), "-10.1.1.0/24")})
			assert.Equal(r, "10.1.1.254", r.api().privateIP())

			r.mistake(nil)
			r.c.RemoveServer(r.c.workers[0])
			r.up()
			r.c.assertServesAPI("10.0.1.254")
		},
	},
}

func (r *remedyRun) attach(server int64) {
	r.Helper()
	network := hcloud.ServerAttachToNetworkOpts{Network: &hcloud.Network{ID: r.c.network}}
	r.accepted(r.c.Client().Server.AttachToNetwork(r.Context(), &hcloud.Server{ID: server}, network))
}

var remediesForTargets = []remedyCase{
	{
		name: "attach the server, by hand or in the stack", quotes: []string{"is outside network"},
		follow: func(r *remedyRun) {
			first, second := r.c.AddServer(simulator.Server{Name: "first"}), r.c.AddServer(simulator.Server{Name: "second"})
			attachment := sandbox.Resource{Type: "hcloud:index/serverNetwork:ServerNetwork", Properties: inputs{"serverId": second, "networkId": r.c.network}}
			api := r.c.component(inputs{"serverIds": idTexts(first, second)})
			r.declareAll(resources{"attachment": attachment, "api": api})
			r.failsWith(r.tryPreview())

			r.attach(first)
			r.declareAll(resources{"attachment": attachment, "api": dependingOn(api, "attachment")})
			assertWarnings(r.T, r.preview(), `"second"`)
			r.up()
			assert.Equal(r, []int64{first, second}, r.api().servers())
		},
	},
	{
		name: "reach the server over the network", quotes: []string{"without a public IPv4 address", "false needs the public interface"},
		follow: func(r *remedyRun) {
			hidden := r.c.AddServer(simulator.Server{Name: "hidden", Network: r.c.network, NoPublicIP: true})
			r.mistake(inputs{"serverIds": idTexts(hidden), "subnetId": nil})
			r.mistake(inputs{"serverIds": idTexts(hidden), "privateTargets": false, "publicInterface": false})
			r.deploy(inputs{"serverIds": idTexts(hidden), "publicInterface": false})
			assert.Equal(r, []string{"private " + idText(hidden)}, r.api().targetRoutes())
		},
	},
	{
		name: "reach the servers in public", quotes: []string{"true needs a network", "false needs the public interface"},
		follow: func(r *remedyRun) {
			r.mistake(inputs{"subnetId": nil, "privateTargets": true})
			r.deploy(inputs{"subnetId": nil})
			r.mistake(inputs{"privateTargets": false, "publicInterface": false})
			r.deploy(inputs{"privateTargets": false})
			assert.Equal(r, []string{"public " + defaultSelector}, r.api().targetRoutes())
		},
	},
	{
		name: "declare fewer, or use the named type", quotes: []string{"and this load balancer would have"},
		scene: []sceneOption{withNodes(13, 0)},
		follow: func(r *remedyRun) {
			twice := inputs{"labelSelectors": []string{defaultSelector, "cluster=prod"}}
			r.mistake(twice)
			r.deploy(nil)
			r.mistake(twice)
			r.deploy(merged(twice, inputs{"type": "lb21"}))
			assert.Len(r, r.api().Targets, 2)
		},
	},
	{
		name: "gate a served port, and fix the server", quotes: []string{"does not serve port", "servers in serverIds are healthy"},
		follow: func(r *remedyRun) {
			gated := func(port int) {
				in := inputs{"ports": []int{port}, "serverIds": idTexts(r.c.controlPlanes...), "timeout": "1s"}
				r.declareAll(resources{"api": r.c.component(nil), "up": gate(in)})
			}
			gated(443)
			r.failsWith(r.tryUp())
			gated(6443)
			r.c.setHealth("unhealthy", r.c.controlPlanes[0])
			r.failsWith(r.tryUp())
			r.c.setHealth("healthy", r.c.controlPlanes[0])
			r.up()
			r.c.assertServesAPI("10.0.1.254")
		},
	},
}
