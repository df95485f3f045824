package simulator_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	onServer = `{"type":"server","server":{"id":%d}}`
	onNodes  = publicNodes
)

func TestFirewallRules(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	firewall, _ := w.create("firewall", `{"name":"nodes"}`)
	const from = `"direction":"in","source_ips":["0.0.0.0/0"],`
	for rule, want := range map[string]string{
		from + `"protocol":"tcp","port":"80"`:                              "",
		from + `"protocol":"udp","port":"any"`:                             "",
		from + `"protocol":"tcp","port":"30000-32767"`:                     "",
		from + `"protocol":"gre"`:                                          "",
		from + `"protocol":"tcp"`:                                          "invalid_input",
		from + `"protocol":"tcp","port":"90-80"`:                           "invalid_input",
		from + `"protocol":"tcp","port":"65536"`:                           "invalid_input",
		from + `"protocol":"icmp","port":"80"`:                             "invalid_input",
		from + `"protocol":"sctp"`:                                         "invalid_input",
		from + `"protocol":"icmp","destination_ips":["::/0"]`:              "invalid_input",
		`"direction":"out","protocol":"icmp"`:                              "invalid_input",
		`"direction":"in","protocol":"icmp","source_ips":["192.0.2.1"]`:    "invalid_input",
		`"direction":"in","protocol":"icmp","source_ips":["192.0.2.1/24"]`: "invalid_input",
	} {
		assert.Equal(t, want, w.post(firewall+"/actions/set_rules", `{"rules":[{%s}]}`, rule), rule)
	}

	times := func(n int, text string) string { return strings.Repeat(text+",", n-1) + text }
	rules := func(count, ranges int) string {
		return times(count, `{"direction":"in","protocol":"icmp","source_ips":[`+times(ranges, `"::/0"`)+`]}`)
	}
	assert.Empty(t, w.post(firewall+"/actions/set_rules", `{"rules":[%s]}`, rules(50, 10)))
	assert.Equal(t, "invalid_input", w.post(firewall+"/actions/set_rules", `{"rules":[%s]}`, rules(51, 1)))
	assert.Equal(t, "invalid_input", w.post(firewall+"/actions/set_rules", `{"rules":[%s]}`, rules(1, 101)))
	assert.Equal(t, "resource_limit_exceeded", w.post(firewall+"/actions/set_rules", `{"rules":[%s]}`, rules(6, 100)))
}

func TestApplyingAFirewall(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	node := w.addNode("node")
	hidden := w.AddServer(simulator.Server{Name: "hidden", Network: w.network.ID, NoPublicIP: true, Labels: map[string]string{"role": "node"}})
	firewall, id := w.create("firewall", `{"name":"nodes","apply_to":[%s]}`, onNodes)
	apply := func(scope string, args ...any) string {
		return w.post(firewall+"/actions/apply_to_resources", `{"apply_to":[`+scope+`]}`, args...)
	}
	remove := func(scope string, args ...any) string {
		return w.post(firewall+"/actions/remove_from_resources", `{"remove_from":[`+scope+`]}`, args...)
	}
	assert.Equal(t, []schema.ServerFirewall{{ID: id, Status: "applied"}}, w.Servers()[0].PublicNet.Firewalls)
	assert.Empty(t, w.Servers()[1].PublicNet.Firewalls, "a selector passes over a private server")

	assert.Equal(t, "firewall_already_applied", apply(onNodes))
	assert.Equal(t, "private_net_only_server", apply(onServer, hidden))
	assert.Equal(t, "firewall_resource_not_found", apply(onServer, 7))
	assert.Equal(t, "firewall_managed_by_label_selector", remove(onServer, node))
	assert.Equal(t, "firewall_resource_not_found", remove(onServer, hidden))
	assert.Equal(t, "server_already_added", w.post("/firewalls", `{"name":"b","apply_to":[`+onServer+","+onServer+`]}`, node, node))
	assert.Equal(t, "resource_in_use", w.try(http.MethodDelete, firewall, ""))

	for i := range 4 {
		w.create("firewall", `{"name":"more-%d","apply_to":[`+onServer+`]}`, i, node)
	}
	assert.Equal(t, "resource_limit_exceeded", w.post("/firewalls", `{"name":"sixth","apply_to":[%s]}`, onNodes))
	assert.Empty(t, apply(onServer, node), "a firewall that is applied both ways counts once")

	require.Empty(t, remove(onNodes))
	w.RemoveServer(node)
	assert.Empty(t, w.try(http.MethodDelete, firewall, ""))
}

func TestAFirewallActionThatFailsChangesNothing(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	firewall, _ := w.create("firewall", `{"name":"nodes"}`)
	before := w.snapshot()
	w.Inject(simulator.Fault{FailAction: true, Times: 2})
	for path, body := range map[string]string{
		"/firewalls":                             `{"name":"other"}`,
		firewall + "/actions/apply_to_resources": `{"apply_to":[` + onNodes + `]}`,
	} {
		assert.Contains(t, w.send(simulator.Token, http.MethodPost, path, body).Body.String(), `"status":"error"`)
	}
	assert.Equal(t, before, w.snapshot())
}

func TestAFirewallStopsPublicTargetsOnly(t *testing.T) {
	s := newSite(t, "a").builtIn()
	firewall, _ := s.create("firewall", `{"name":"closed","apply_to":[%s]}`, onNodes)
	s.serve(tcpOn80)

	s.act("remove_target", privateNodes)
	s.act("add_target", publicNodes)
	s.await("a", "unhealthy layer4_timeout")

	own := s.balancer().PublicNet.IPv4.IP + "/32"
	for _, c := range []struct{ protocol, port, source, want string }{
		{"tcp", "80", own, "healthy"},
		{"udp", "80", own, "unhealthy layer4_timeout"},
		{"tcp", "1-1024", "0.0.0.0/0", "healthy"},
		{"tcp", "81-90", own, "unhealthy layer4_timeout"},
		{"tcp", "any", own, "healthy"},
		{"tcp", "80", "192.0.2.0/24", "unhealthy layer4_timeout"},
	} {
		rule := fmt.Sprintf(`{"direction":"in","protocol":%q,"port":%q,"source_ips":[%q]}`, c.protocol, c.port, c.source)
		require.Empty(t, s.post(firewall+"/actions/set_rules", `{"rules":[%s]}`, rule))
		s.await("a", c.want)
	}
}
