package remedies_test

import (
	"fmt"
	"net"
	"strings"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

var remediesForAccess = []remedyCase{
	{
		name: "configure a valid token and endpoint",
		quotes: []string{
			"no Hetzner Cloud API token", "not 64 characters long", "API rejects the token", "If the token is for reading only",
			"cannot reach the Hetzner Cloud API",
		},
		follow: func(r *remedyRun) {
			r.Declare(nil)
			for _, token := range []string{"", "cut-off", strings.Repeat("x", 64), simulator.ReadOnlyToken} {
				r.Stack.Setenv("HCLOUD_TOKEN", token)
				r.failsWith(r.TryUp())
			}
			r.Stack.Setenv("HCLOUD_TOKEN", r.c.Token)
			r.Stack.Setenv("HCLOUD_ENDPOINT", strings.Replace(r.c.Endpoint(), "http:", "https:", 1))
			r.failsWith(r.TryUp())

			r.Stack.Setenv("HCLOUD_ENDPOINT", r.c.Endpoint())
			r.Up()
			r.c.AssertServesAPI("10.0.1.254")
		},
	},
	{
		name: "wait until Hetzner takes requests again", quotes: []string{"has used up its rate limit"},
		follow: func(r *remedyRun) {
			r.c.Inject(simulator.Fault{Code: "rate_limit_exceeded", Times: -1})
			r.mistake(nil)
			r.c.ClearFaults()
			r.Up()
			r.c.AssertServesAPI("10.0.1.254")
		},
	},
}

var remedyTwoSubnets = []SceneOption{WithSubnets("10.0.1.0/24", "10.0.2.0/24")}

var remediesForNetworks = []remedyCase{
	{
		name: "create the network and a subnet", quotes: []string{"no network with the name or ID", "has no subnet that can hold a load balancer"},
		follow: func(r *remedyRun) {
			in := Inputs{"subnetId": nil, "network": "own"}
			r.mistake(in)
			network := &hcloud.Network{ID: r.c.AddNetwork(simulator.Network{Name: "own", IPRange: "172.16.0.0/16"})}
			r.mistake(in)
			r.accepted(r.c.Client().Network.AddSubnet(r.Context(), network, hcloud.NetworkAddSubnetOpts{Subnet: hcloud.NetworkSubnet{
				Type: hcloud.NetworkSubnetTypeCloud, NetworkZone: hcloud.NetworkZoneEUCentral,
				IPRange: &net.IPNet{IP: net.IPv4(172, 16, 1, 0), Mask: net.CIDRMask(24, 32)},
			}}))
			r.Up()
			assert.Equal(r, "172.16.1.254", r.api().PrivateIP())
		},
	},
	{
		name: "give the ID of the stack's own subnet", quotes: []string{"has no subnet that can hold a load balancer"},
		follow: func(r *remedyRun) {
			subnet := OwnSubnet(r.c.AddNetwork(simulator.Network{Name: "own", IPRange: "172.16.0.0/16"}), "172.16.1.0/24")
			r.DeclareAll(Resources{"subnet": subnet, "api": r.c.Component(Inputs{"subnetId": nil, "network": "own"})})
			r.failsWith(r.TryPreview())
			r.DeclareAll(Resources{"subnet": subnet, "api": r.c.Component(Inputs{"subnetId": "${subnet.id}"})})
			r.Up("--skip-preview=false")
			assert.Equal(r, "172.16.1.254", r.api().PrivateIP())
		},
	},
	{
		name: "use a listed network, and only that", quotes: []string{"no network with the name or ID", "is given beside", "true needs a network"},
		follow: func(r *remedyRun) {
			r.mistake(Inputs{"subnetId": nil, "privateTargets": true})
			r.mistake(Inputs{"subnetId": nil, "privateTargets": true, "network": "prd"})
			r.mistake(Inputs{"privateTargets": true, "network": ClusterName})
			r.deploy(Inputs{"subnetId": nil, "privateTargets": true, "network": ClusterName})
			r.c.AssertServesAPI("10.0.1.254")
		},
	},
	{
		name: "use a listed subnet", quotes: []string{"has several subnets", "is the ID of network", "is full: it has no free address"},
		scene: append([]SceneOption{WithNodes(0, 0)}, remedyTwoSubnets...),
		follow: func(r *remedyRun) {
			r.mistake(Inputs{"subnetId": nil, "network": ClusterName})
			r.mistake(Inputs{"subnetId": IDText(r.c.Network)})
			r.mistake(Inputs{"excludeIps": []string{"10.0.1.0/24"}})
			r.deploy(Inputs{"excludeIps": []string{"10.0.1.0/24"}, "subnetId": r.c.Subnet("10.0.2.0/24")})
			assert.Equal(r, "10.0.2.254", r.api().PrivateIP())
		},
	},
	{
		name: "remove the pin, exclude less and use a listed location", quotes: []string{"is held by", "is full: it has no free address", "is in network zone"},
		follow: func(r *remedyRun) {
			r.c.AddStranger("bastion", "10.0.1.254")
			r.mistake(Inputs{"privateIp": "10.0.1.254"})
			r.mistake(Inputs{"excludeIps": []string{"10.0.1.0/24"}})
			r.mistake(Inputs{"location": "ash"})
			r.deploy(Inputs{"excludeIps": []string{"10.0.1.0/25"}, "location": "hel1"})
			r.c.AssertServesAPI("10.0.1.253")

			r.mistake(Inputs{"privateIp": "10.0.1.254"})
			r.deploy(Inputs{"privateIp": "10.0.1.200"})
			r.c.AssertServesAPI("10.0.1.200")
		},
	},
	{
		name: "free an address", quotes: []string{"is full: it has no free address"},
		scene: []SceneOption{WithSubnets("10.0.1.4/30"), WithNodes(1, 1)},
		follow: func(r *remedyRun) {
			r.mistake(nil)
			r.c.RemoveServer(r.c.Workers[0])
			r.Up()
			r.c.AssertServesAPI("10.0.1.6")
		},
	},
	{
		name: "use another network, or remove a member", quotes: []string{"is full: it has … members"},
		scene: []SceneOption{WithNodes(3, 97)},
		follow: func(r *remedyRun) {
			r.mistake(nil)
			r.deploy(Inputs{"subnetId": fmt.Sprint(r.c.AddHybridNetwork(), "-10.1.1.0/24")})
			assert.Equal(r, "10.1.1.254", r.api().PrivateIP())

			r.mistake(nil)
			r.c.RemoveServer(r.c.Workers[0])
			r.Up()
			r.c.AssertServesAPI("10.0.1.254")
		},
	},
}

func (r *remedyRun) attach(server int64) {
	r.Helper()
	network := hcloud.ServerAttachToNetworkOpts{Network: &hcloud.Network{ID: r.c.Network}}
	r.accepted(r.c.Client().Server.AttachToNetwork(r.Context(), &hcloud.Server{ID: server}, network))
}

var remediesForTargets = []remedyCase{
	{
		name: "attach the server, by hand or in the stack", quotes: []string{"is outside network"},
		follow: func(r *remedyRun) {
			first, second := r.c.AddServer(simulator.Server{Name: "first"}), r.c.AddServer(simulator.Server{Name: "second"})
			attachment := sandbox.Resource{Type: "hcloud:index/serverNetwork:ServerNetwork", Properties: Inputs{"serverId": second, "networkId": r.c.Network}}
			api := r.c.Component(Inputs{"serverIds": IDTexts(first, second)})
			r.DeclareAll(Resources{"attachment": attachment, "api": api})
			r.failsWith(r.TryPreview())

			r.attach(first)
			r.DeclareAll(Resources{"attachment": attachment, "api": DependingOn(api, "attachment")})
			AssertWarnings(r.T, r.Preview(), `"second"`)
			r.Up()
			assert.Equal(r, []int64{first, second}, r.api().Servers())
		},
	},
	{
		name: "reach the server over the network", quotes: []string{"without a public IPv4 address", "false needs the public interface"},
		follow: func(r *remedyRun) {
			hidden := r.c.AddServer(simulator.Server{Name: "hidden", Network: r.c.Network, NoPublicIP: true})
			r.mistake(Inputs{"serverIds": IDTexts(hidden), "subnetId": nil})
			r.mistake(Inputs{"serverIds": IDTexts(hidden), "privateTargets": false, "publicInterface": false})
			r.deploy(Inputs{"serverIds": IDTexts(hidden), "publicInterface": false})
			assert.Equal(r, []string{"private " + IDText(hidden)}, r.api().Routes())
		},
	},
	{
		name: "reach the servers in public", quotes: []string{"true needs a network", "false needs the public interface"},
		follow: func(r *remedyRun) {
			r.mistake(Inputs{"subnetId": nil, "privateTargets": true})
			r.deploy(Inputs{"subnetId": nil})
			r.mistake(Inputs{"privateTargets": false, "publicInterface": false})
			r.deploy(Inputs{"privateTargets": false})
			assert.Equal(r, []string{DefaultSelector}, r.api().Routes())
		},
	},
	{
		name: "declare fewer, or use the named type", quotes: []string{"and this load balancer would have"},
		scene: []SceneOption{WithNodes(13, 0)},
		follow: func(r *remedyRun) {
			twice := Inputs{"labelSelectors": []string{DefaultSelector, "cluster=prod"}}
			r.mistake(twice)
			r.deploy(nil)
			r.mistake(twice)
			r.deploy(Merged(twice, Inputs{"type": "lb21"}))
			assert.Len(r, r.api().Targets, 2)
		},
	},
	{
		name: "gate a served port, and fix the server", quotes: []string{"does not serve port", "servers awaited are healthy"},
		follow: func(r *remedyRun) {
			gated := func(port int) {
				in := Inputs{"ports": []int{port}, "serverIds": IDTexts(r.c.ControlPlanes...), "timeout": "1s"}
				r.DeclareAll(Resources{"api": r.c.Component(nil), "up": Gate(in)})
			}
			gated(443)
			r.failsWith(r.TryUp())
			gated(6443)
			r.c.SetHealthOf("unhealthy", r.c.ControlPlanes[0])
			r.failsWith(r.TryUp())
			r.c.SetHealthOf("healthy", r.c.ControlPlanes[0])
			r.Up()
			r.c.AssertServesAPI("10.0.1.254")
		},
	},
}
