package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/pulumi/pulumi/sdk/v3/go/common/slice"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
)

const (
	attach = `attach_to_network {"network": $network, "ip": "10.0.1.100"}`
	detach = `detach_from_network {"network": $network}`
	// walled is the label that some firewalls select.
	walled = "walled"
	tcp    = `"protocol": "tcp", "destination_port": 80, "proxyprotocol": false`
)

var notAsked = map[string]string{
	"A server target in another network zone; an IP target outside eu-central": "it needs a server overseas and a dedicated one",
}

// questions begin with the two that matter most, and end with those that spoil a server or the load balancer.
var questions = slices.Concat(
	trafficQuestions, healthQuestions, drainQuestions,
	serviceQuestions, networkQuestions, otherQuestions, lastQuestions,
)

var trafficQuestions = []question{
	{"A target is removed", func(a *asker) string {
		a.serve(serverTarget("$a", false))
		return a.connectionAfter(func() { a.given("remove_target " + serverTarget("$a", false)) })
	}},
	{"Counting targets", func(a *asker) string {
		for tried := range 25 {
			if outcome := a.try("add_target " + selectorTarget(fmt.Sprint("node,other!=", tried), false)); outcome != accepted {
				return fmt.Sprintf("%s after %d selectors of the same two servers%s", outcome, tried, either(tried == 12, ", so a server reached twice counts twice", ""))
			}
		}
		return "an lb11 takes 25 selectors of the same two servers, so a server reached twice counts once"
	}},
	{"An address, service or load balancer goes, a server goes off, or either end leaves the network", func(a *asker) string {
		a.serve(serverTarget("$a", false))
		return a.connectionAfter(func() { a.given(`delete_service {"listen_port": 80}`) })
	}},
	{"Several targets lead to one server over the same route", func(a *asker) string {
		a.serve(selectorTarget("node", false), serverTarget("$a", false))
		return either(a.answers(60)["200 "+nodeNames[0]] < 35, "it takes one turn", "it takes two turns")
	}},
	{"An `http` service has no healthy target", func(a *asker) string {
		a.given(addService("http", `"proxyprotocol": false`))
		a.settle()
		for answer := range a.answers(1) {
			status, _, _ := strings.Cut(answer, " ")
			return cmp.Or(status, "no answer")
		}
		return ""
	}},
}

var serviceQuestions = []question{
	{"`-target-lock`, `TargetLock`", func(a *asker) string {
		return a.during("add_target "+serverTarget("$a", false), func() string { return a.try("add_target " + serverTarget("$b", false)) })
	}},
	{"Another action is running", func(a *asker) string {
		return a.during(`add_service {"listen_port": 1, `+tcp+`}`, func() string { return a.try(`add_service {"listen_port": 2, ` + tcp + `}`) })
	}},
	{"Too many services, targets, certificates or members", func(a *asker) string {
		for port := range 5 {
			a.given(fmt.Sprintf(`add_service {"listen_port": %d, %s}`, port+1, tcp))
		}
		return a.try(`add_service {"listen_port": 6, ` + tcp + `}`)
	}},
	{"https without certificates; a redirect on http; an empty health check path", func(a *asker) string {
		return a.try(`add_service {"protocol": "https"}`, `add_service {"protocol": "http", "http": {"redirect_http": true}}`,
			`add_service {"listen_port": 1, `+tcp+`, `+quick.check("http", `, "http": {"path": ""}`)+`}`)
	}},
	{"A health check without a port", func(a *asker) string {
		portless := strings.Replace(quick.check("tcp", ""), `"port": 80, `, "", 1)
		if outcome := a.try(`add_service {"listen_port": 1, ` + tcp + `, ` + portless + `}`); outcome != accepted {
			return outcome
		}
		a.given(`update_service {"listen_port": 1, "destination_port": 81}`)
		return fmt.Sprint("after a move from port 80 to 81 it probes ", slice.Map(a.loadBalancer().Services, func(s schema.LoadBalancerService) int { return s.HealthCheck.Port }))
	}},
	{"An `http` block on a tcp service", func(a *asker) string {
		return a.try(`add_service {"listen_port": 1, ` + tcp + `, "http": {"sticky_sessions": true}}`)
	}},
}

var networkQuestions = []question{
	{"`-address-first`, `AddressFirst`", func(a *asker) string { a.given(attach); return a.try(attach) }},
	{"`-no-progress`, `NoProgress`", func(a *asker) string {
		r, err := a.send(a.ctx, a.expand(attach))
		grows := false
		for a.note(err); a.failure == nil && r.action.Status == "running"; a.note(sleep(a.ctx, a.pause/4)) {
			grows = grows || r.action.Progress > 0
			r, err = a.send(a.ctx, fmt.Sprint("GET /actions/", r.action.ID))
			a.note(err)
		}
		return either(grows, "progress grows", "progress is 0 until the end")
	}},
	{"A change whose action is still running", func(a *asker) string {
		return a.during(attach, func() string { return either(len(a.loadBalancer().PrivateNet) > 0, "shows at once", "shows later") })
	}},
	{"Detaching a load balancer", func(a *asker) string {
		a.given(attach, "add_target "+serverTarget("$a", true), "add_target "+selectorTarget("node="+nodeNames[1], true))
		return fmt.Sprintf("%s, with %d of 2 private targets left", a.try(detach), len(a.loadBalancer().Targets))
	}},
	{"Detaching a load balancer whose public interface is off", func(a *asker) string { a.given(attach, "disable_public_interface"); return a.try(detach) }},
	{"Detaching from a network that it is not in", func(a *asker) string { return a.try(detach) }},
	{"The same target with another `use_private_ip`", func(a *asker) string {
		a.given(attach, "add_target "+serverTarget("$a", true))
		return a.try("add_target " + serverTarget("$a", false))
	}},
	{"Attaching at a reserved address or another member's alias", func(a *asker) string {
		return a.try(`attach_to_network {"network": $network, "ip": "10.0.1.255"}`)
	}},
	{"Attaching in a vswitch subnet, in no subnet, outside `ip_range`, or with an `ip_range` that is not exactly a subnet", func(a *asker) string {
		return a.try(`attach_to_network {"network": $network, "ip": "10.0.9.9"}`, `attach_to_network {"network": $network, "ip_range": "10.0.1.0/25"}`)
	}},
	{"Attaching without an address or range", func(a *asker) string {
		a.vars["spare"] = a.make("network", `"name": "spare", "ip_range": "10.1.0.0/16", "subnets": [`+
			subnet("10.1.2.0/24", "$networkZone")+`, `+subnet("10.1.1.0/24", "$networkZone")+`]`)
		a.given(`attach_to_network {"network": $spare}`)
		return fmt.Sprint(slice.Map(a.loadBalancer().PrivateNet, func(n schema.LoadBalancerPrivateNet) string { return n.IP }))
	}},
	{"A private selector matches a server outside the network", func(a *asker) string {
		a.given(`attach_to_network {"network": $spare}`)
		answer := a.try("add_target " + selectorTarget("node", true))
		for _, target := range a.loadBalancer().Targets {
			answer += fmt.Sprintf(", with %d of the 2 servers", len(target.Targets))
		}
		return answer
	}},
	{"A route's gateway", func(a *asker) string {
		a.given(`POST /networks/$spare/actions/add_route {"destination": "10.9.0.0/24", "gateway": "10.1.1.50"}`)
		return a.try(`attach_to_network {"network": $spare, "ip": "10.1.1.50"}`)
	}},
	{"Attaching across network zones", func(a *asker) string {
		a.vars["overseas"] = a.make("network", `"name": "overseas", "ip_range": "10.2.0.0/16", "subnets": [`+
			subnet("10.2.1.0/24", "$otherNetworkZone")+`]`)
		return a.try(`attach_to_network {"network": $overseas}`)
	}},
	{"Both `location` and `network_zone`", func(a *asker) string {
		return a.tryToMake("load_balancer", `"name": "both", "load_balancer_type": "lb11", `+
			`"location": "$location", "network_zone": "$networkZone"`)
	}},
}

var otherQuestions = []question{
	{"Deleting a volume that is attached", func(a *asker) string {
		a.vars["volume"] = a.make("volume", `"name": "near", "size": 10, "location": "$location"`)
		a.given(`POST /volumes/$volume/actions/attach {"server": $a}`)
		return a.try("DELETE /volumes/$volume")
	}},
	{"Attaching a volume in another location; starting a server that has no interface", func(a *asker) string {
		a.vars["volume"] = a.make("volume", `"name": "far", "size": 10, "location": "$otherLocation"`)
		return a.try(`POST /volumes/$volume/actions/attach {"server": $a}`)
	}},
	{"Removing a firewall from a resource that it is not applied to", func(a *asker) string {
		a.vars["firewall"] = a.make("firewall", `"name": "unused"`)
		return a.try(`POST /firewalls/$firewall/actions/remove_from_resources {"remove_from": [` + serverTarget("$a", false) + `]}`)
	}},
	{"Creating a server with firewalls and no public interface", func(a *asker) string {
		return a.tryToMake("server", `"name": "private", "server_type": "$serverType", "image": "ubuntu-24.04", `+
			`"location": "$location", "networks": [$network], `+
			`"public_net": {"enable_ipv4": false, "enable_ipv6": false}, "firewalls": [{"firewall": $firewall}]`)
	}},
	{"Assigning a Floating IP that another server has; unassigning one that is free", func(a *asker) string {
		a.vars["ip"] = a.make("floating_ip", `"type": "ipv6", "server": $a`)
		const actions = "POST /floating_ips/$ip/actions/"
		return a.try(actions+`assign {"server": $b}`, actions+"unassign", actions+"unassign")
	}},
	{"Adding a record that exists; removing or updating one that does not; deleting the SOA record", func(a *asker) string {
		a.vars["zone"] = a.make("zone", fmt.Sprintf(`"name": "%s-%d.com", "mode": "primary"`, label, time.Now().Unix()))
		const set = "POST /zones/$zone/rrsets/www/A/actions/"
		a.given(set + `add_records {"records": [{"value": "198.18.0.1"}]}`)
		return a.try(set+`add_records {"records": [{"value": "198.18.0.1"}]}`, set+`remove_records {"records": [{"value": "198.18.0.2"}]}`,
			"DELETE /zones/$zone/rrsets/@/SOA")
	}},
}

var lastQuestions = []question{
	{"A load balancer gets another type", func(a *asker) string {
		a.serve(serverTarget("$a", false))
		requests := visitor.Start(a.dial, "http://"+a.address(80))
		open := a.connectionAfter(func() { a.given(`change_type {"load_balancer_type": "lb21"}`) })
		return failuresOf(requests) + "; " + open
	}},
	{"A server dies, and its check has not noticed yet", func(a *asker) string {
		a.serve(selectorTarget("node", false))
		a.given(`update_service {"listen_port": 80, `+slow.check("tcp", "")+`}`, "POST /servers/$b/actions/poweroff")
		return either(a.answers(6)[""] > 0, "some requests fail", "no request fails")
	}},
	{"Deleting a server, or detaching it", func(a *asker) string {
		a.given(attach, "add_target "+serverTarget("$b", true))
		return fmt.Sprintf("%s, with %d of 1 private target left", a.try("POST /servers/$b/actions/"+detach), len(a.loadBalancer().Targets))
	}},
	{"A server comes to match the selectors of more than five firewalls", func(a *asker) string {
		for i := range 6 {
			a.make("firewall", fmt.Sprintf(`"name": "selecting-%d", "apply_to": [%s]`, i, selectorTarget(walled, false)))
		}
		return a.try(`PUT /servers/$b {"labels": {"` + label + `": "", "` + walled + `": ""}}`)
	}},
	{"Deleting a Primary IP that is in use", func(a *asker) string {
		server, _, err := a.client.Server.GetByName(a.ctx, nodeNames[0])
		if a.note(err); server == nil {
			return ""
		}
		return a.try(fmt.Sprint("DELETE /primary_ips/", server.PublicNet.IPv6.ID))
	}},
	{"Unassigning a load balancer's Primary IP", func(a *asker) string {
		id := a.loadBalancer().PublicNet.IPv6.ID
		a.given(fmt.Sprintf(`PUT /primary_ips/%d {"labels": {%q: ""}}`, id, label)) // If Hetzner lets it go, the cleanup must find it.
		return a.try(fmt.Sprintf("POST /primary_ips/%d/actions/unassign", id))
	}},
	{"`-slow-deletion`, `SlowDeletion`", func(a *asker) string {
		return a.during("DELETE $lb", func() string {
			return either(a.try("GET $lb") == accepted, "it stays until the action ends", "it is gone at once")
		})
	}},
}
