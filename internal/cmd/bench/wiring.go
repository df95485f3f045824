package main

import (
	"fmt"
	"maps"

	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

type resources = map[string]sandbox.Resource

// A wiring is one way to declare servers and put them behind a load balancer.
type wiring struct {
	key, title string
	// behind returns what one hand-written server needs. The next server waits for the resource called "done", if there
	// is one. behind is nil for a NodeGroup, which makes its own servers.
	behind func(server string, t tier, p pace) resources
}

var (
	nodeGroup = wiring{"group", "`NodeGroup`", nil}
	chain     = wiring{"chain", "Chain of `NodeTarget`s", func(server string, t tier, p pace) resources {
		return resources{"done": {Type: "hcloudx:index:NodeTarget", Properties: object{
			"loadBalancerId": t.reference(), "serverId": "${" + server + ".id}", "drainTime": p.drainTime.String(),
		}}}
	}}
	gates = wiring{"gates", "hcloud targets, each with a `HealthGate`", func(server string, t tier, _ pace) resources {
		return resources{"target": plainTarget(server, t), "done": {
			Type: "hcloudx:index:HealthGate", Options: object{"dependsOn": []string{"${" + server + "-target}"}},
			Properties: object{"loadBalancerId": t.reference(), "serverIds": []string{"${" + server + ".id}"}},
		}}
	}}
	plain = wiring{"plain", "Plain resources", func(server string, t tier, _ pace) resources {
		return resources{"target": plainTarget(server, t)}
	}}
)

// plainTarget looks its server up, since the YAML host refuses a string ID where hcloud wants a number.
func plainTarget(server string, t tier) sandbox.Resource {
	id := object{"fn::invoke": object{
		"function": "hcloud:getServer", "arguments": object{"name": "${" + server + ".name}"}, "return": "id",
	}}
	return sandbox.Resource{Type: "hcloud:LoadBalancerTarget", Properties: object{
		"type": "server", "usePrivateIp": true, "serverId": id, "loadBalancerId": t.loadBalancerID,
	}}
}

// A tier is the control planes or the workers, with their load balancer.
type tier struct {
	name, role string
	port, size int
	// loadBalancerID is known once the load balancer has been made.
	loadBalancerID int64
}

func (t tier) reference() string { return "${" + t.name + ".loadBalancerId}" }

func (t tier) nodeNames() (names []string) {
	for i := range t.size {
		names = append(names, fmt.Sprint(t.name, "-", i+1))
	}
	return names
}

// A version is the part of the program that changes from one run of the engine to the next.
type version struct {
	userData, serverType string
	// unchained leaves out each server's dependsOn the one before it.
	unchained bool
}

func (f *fleet) loadBalancers() resources {
	all := resources{}
	for _, t := range f.tiers {
		all[t.name] = sandbox.Resource{Type: sandbox.ComponentType, Properties: object{
			"clusterName": "prod", "name": t.name, "role": t.role, "subnetId": f.subnetID(), "type": "lb21",
			"defaultTargets": false, "defaultServices": false,
			"services": []object{{"listenPort": t.port, "healthCheck": object{"retries": f.pace.retries}}},
		}}
	}
	return all
}

// program declares the load balancers and the nodes. One chain runs through both tiers, but each tier is its own group.
func (f *fleet) program(v version) sandbox.Program {
	all := f.loadBalancers()
	var previous []string
	for _, t := range f.tiers {
		if f.wiring.behind == nil {
			all[t.name+"-nodes"] = f.group(t, v)
			continue
		}
		for _, name := range t.nodeNames() {
			all[name] = f.server(name, t, v, previous)
			for suffix, r := range f.wiring.behind(name, t, f.pace) {
				if all[name+"-"+suffix] = r; suffix == "done" && !v.unchained {
					previous = []string{"${" + name + "-done}"}
				}
			}
		}
	}
	return sandbox.Program{Resources: all}
}

func (f *fleet) group(t tier, v version) sandbox.Resource {
	return sandbox.Resource{Type: "hcloudx:index:NodeGroup", Properties: v.serverInputs(t, object{
		"loadBalancerIds": []string{t.reference()}, "subnetId": f.subnetID(), "drainTime": f.pace.drainTime.String(),
		"nodes": slice.Map(t.nodeNames(), func(name string) object { return object{"name": name} }),
	})}
}

// server joins the network in the same way as a group's server does.
func (f *fleet) server(name string, t tier, v version, after []string) sandbox.Resource {
	return sandbox.Resource{
		Type: "hcloud:Server", Options: object{"dependsOn": append([]string{"${" + t.name + "}"}, after...)},
		Properties: v.serverInputs(t, object{
			"name": name, "networks": []object{{"subnetId": f.subnetID(), "aliasIps": []string{}}},
		}),
	}
}

func (v version) serverInputs(t tier, more object) object {
	inputs := object{
		"serverType": v.serverType, "userData": v.userData, "image": "debian-13", "location": "fsn1",
		"labels": object{"tier": t.name},
	}
	maps.Copy(inputs, more)
	return inputs
}
