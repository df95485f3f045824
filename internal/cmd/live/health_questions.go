package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
)

// noNode is a name that no node answers with.
const noNode = "nobody"

// healthQuestions must get the right answer whether a new target starts as unknown or as healthy.
var healthQuestions = []question{
	{"`-hopeful-health`, `HopefulHealth`", func(a *asker) string {
		a.given(addService("tcp", `"proxyprotocol": false, `+slow.passing(noNode)))
		requests := visitor.Start(a.dial, "http://"+a.address(80))
		readings := a.watch("add_target " + serverTarget("$a", false))
		answered := slices.Contains(requests.Stop().Servers(), nodeNames[0])
		hoped := slices.ContainsFunc(readings, func(h health) bool { return h.statuses() == healthy })
		return fmt.Sprintf("a dead new target is %s, and gets %s",
			either(hoped, "reported healthy", "never reported healthy"), either(answered, "traffic", "no traffic"))
	}},
	{"A target is added beside others", func(a *asker) string {
		before := a.passAndFail()
		requests := visitor.Start(a.dial, "http://"+a.address(80))
		changes := before.changesIn(a.watch("add_target " + serverTarget("$b", false)))
		return cmp.Or(strings.Join(changes, ", "), "the others keep their health") + "; " + failuresOf(requests)
	}},
	{"A service is updated", func(a *asker) string {
		before := a.passAndFail()
		changes := before.changesIn(a.watch(`update_service {"listen_port": 80, "destination_port": 6443}`,
			`update_service {"listen_port": 81, "destination_port": 6443}`))
		return cmp.Or(strings.Join(changes, ", "), "its targets keep their health")
	}},
	{"A target or service is removed and added again", func(a *asker) string {
		before := a.passAndFail()
		a.given("remove_target " + serverTarget("$a", false))
		changes := before.changesIn(a.watch("add_target " + serverTarget("$a", false)))
		return either(len(changes) > 0, "its health starts afresh", "it keeps its health")
	}},
	{"A target turns unhealthy", func(a *asker) string {
		// The node fails by itself, since an update of the check might be what cuts the connection.
		a.serveWith(quick.check("http", `, "http": {"domain": "live", "path": "/health"}`), serverTarget("$a", false))
		return a.connectionAfter(func() {
			_, err := a.get("http://" + a.address(80) + "/fail")
			a.note(err)
			a.awaitStatuses(quick, unhealthy)
		})
	}},
	{"A `tcp` service has no healthy target", func(a *asker) string {
		a.given(addService("tcp", `"proxyprotocol": false, `+quick.passing(noNode)),
			"add_target "+serverTarget("$a", false))
		a.awaitStatuses(quick, unhealthy)
		a.settle()
		return a.fateOfConnection(80)
	}},
	{"A service listens on port 65535, forwards to port 4, and checks another port", func(a *asker) string {
		outcome := a.try(`add_service {"protocol": "tcp", "listen_port": 65535, "destination_port": 4, ` +
			`"proxyprotocol": false, ` + quick.passing(nodeNames[0]) + `}`)
		if outcome != accepted {
			return outcome
		}
		a.given("add_target " + selectorTarget("node", false))
		a.settle()
		// Only a probe of the check's port can tell the two nodes apart.
		verdicts := a.awaitHealth(quick, health.decided)
		probed := verdicts[probe{a.vars["a"], 65535}] == healthy && verdicts[probe{a.vars["b"], 65535}] == unhealthy
		return fmt.Sprintf("it is accepted, %s, and forwards %s",
			either(probed, "probes the check's port", "reports a sound and a dead target as "+verdicts.statuses()),
			either(a.fateOfConnection(65535) == forwarded, "requests", "nothing"))
	}},
	{"A service uses the PROXY protocol", func(a *asker) string {
		check := quick.check("http", `, "http": {"domain": "live", "path": "/"}`)
		return "a server that does not expect it is " + a.verdictOf(`"proxyprotocol": true, `+check)
	}},
	{"A health check without a domain", func(a *asker) string {
		check := quick.check("http", `, "http": {"domain": null, "path": "/needs-host"}`)
		return "a server that needs a Host header is " + a.verdictOf(`"proxyprotocol": false, `+check)
	}},
	{"A health check with `tls`", func(a *asker) string {
		check := quick.check("http", `, "http": {"domain": null, "path": "/", "tls": true}`)
		check = strings.Replace(check, "80", "6443", 1)
		return "a server with a self-signed certificate is " + a.verdictOf(`"proxyprotocol": false, `+check)
	}},
}

// passAndFail makes the first node healthy on port 80 and unhealthy on port 81. Whatever status a reset of its health
// leads to, it shows on one of the two.
func (a *asker) passAndFail() health {
	a.given(addService("tcp", `"proxyprotocol": false, `+patient.passing(nodeNames[0])),
		`add_service {"listen_port": 81, `+tcp+`, `+patient.passing(noNode)+`}`,
		"add_target "+serverTarget("$a", false))
	return a.awaitStatuses(patient, healthy, unhealthy)
}

// verdictOf returns what a quick health check makes of a sound server.
func (a *asker) verdictOf(service string) string {
	a.given(addService("tcp", service), "add_target "+serverTarget("$a", false))
	a.settle()
	return a.awaitHealth(quick, health.decided).statuses()
}
