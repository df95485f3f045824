//go:build kubernetes

package kubernetes

import (
	"fmt"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// settings are what the user changes between runs.
type settings struct {
	userData, serverType string
	generations          map[string]int // By node name.
}

// A declaration adds the control planes to a program that has the load balancer "api".
type declaration func(c *cluster, s settings, resources map[string]sandbox.Resource)

func asNodeGroup(c *cluster, s settings, resources map[string]sandbox.Resource) {
	var nodes []inputs
	for _, name := range nodeNames {
		n := inputs{"name": name, "labels": inputs{"node": name}}
		if generation, isSet := s.generations[name]; isSet {
			n["generation"] = generation
		}
		nodes = append(nodes, n)
	}
	resources["control-planes"] = sandbox.Resource{Type: "hcloudx:index:NodeGroup", Properties: inputs{
		"loadBalancerIds": []string{"${api.loadBalancerId}"}, "nodes": nodes, "subnetId": c.subnetID(),
		"serverType": s.serverType, "image": "ubuntu-24.04", "location": "fsn1", "userData": s.userData,
		"drainTime": "1s", "timeout": (2 * patience).String(),
	}}
}

func asPlainResources(c *cluster, s settings, resources map[string]sandbox.Resource) {
	for i, name := range nodeNames {
		resources[name] = sandbox.Resource{Type: "hcloud:index:Server", Properties: inputs{
			"name": name, "labels": inputs{"node": name}, "networks": []inputs{{"networkId": c.network, "ip": fmt.Sprint("10.0.1.", 11+i)}},
			"serverType": s.serverType, "image": "ubuntu-24.04", "location": "fsn1", "userData": s.userData,
		}}
		// The YAML host refuses a server's own ID, which is a string, where hcloud wants a number.
		id := inputs{"fn::invoke": inputs{"function": "hcloud:getServer", "arguments": inputs{"name": "${" + name + ".name}"}, "return": "id"}}
		resources[name+"-target"] = sandbox.Resource{Type: "hcloud:index:LoadBalancerTarget", Properties: inputs{
			"loadBalancerId": c.LoadBalancers()[0].ID, "type": "server", "serverId": id, "usePrivateIp": true,
		}}
	}
}
