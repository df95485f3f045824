package simulator_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	publicNodes  = `{"type":"label_selector","label_selector":{"selector":"role=node"}}`
	privateNodes = `{"type":"label_selector","label_selector":{"selector":"role=node"},"use_private_ip":true}`
	oneServer    = `{"type":"server","server":{"id":%d},"use_private_ip":%t}`
	oneAddress   = `{"type":"ip","ip":{"ip":%q}}`
)

func TestCreatingALoadBalancer(t *testing.T) {
	w := newWorld(t, simulator.Options{LoadBalancerQuota: 2})
	v6, remote := w.AddPrimaryIP("ipv6", "fsn1"), w.AddPrimaryIP("ipv4", "hel1")
	for _, c := range []struct{ fields, want string }{
		{`"name":"api"`, "uniqueness_error"},
		{`"name":" web"`, "invalid_input"},
		{`"name":"web","network_zone":"eu-central"`, "invalid_input"},
		{`"name":"web","labels":{"hetzner.cloud/a":"b"}`, "invalid_input"},
		{`"name":"web","public_interface":false`, "load_balancer_not_attached_to_network"},
		{`"name":"web","services":[{"protocol":"http"},{"protocol":"http"}]`, "source_port_already_used"},
		{fmt.Sprintf(`"name":"web","public_net":{"ipv4":%d}`, v6), "primary_ip_version_mismatch"},
		{fmt.Sprintf(`"name":"web","public_net":{"ipv4":%d}`, remote), "primary_ip_location_mismatch"},
		{fmt.Sprintf(`"name":"web","public_net":{"ipv4":%d}`, w.balancer().PublicNet.IPv4.ID), "primary_ip_assigned"},
		{fmt.Sprintf(`"name":"web","public_net":{"ipv6":%d}`, v6), ""},
		{`"name":"third"`, "resource_limit_exceeded"},
	} {
		got := w.try(http.MethodPost, "/load_balancers", `{"load_balancer_type":"lb11","location":"fsn1",`+c.fields+`}`)
		assert.Equal(t, c.want, got, c.fields)
	}

	web := w.LoadBalancers()[1]
	assert.Equal(t, v6, web.PublicNet.IPv6.ID)
	assert.Equal(t, "must_be_unassigned", w.try(http.MethodDelete, fmt.Sprint("/primary_ips/", v6), ""))
	assert.Empty(t, w.try(http.MethodDelete, fmt.Sprint("/load_balancers/", web.ID), ""))
	assert.Empty(t, w.try(http.MethodDelete, fmt.Sprint("/primary_ips/", v6), ""), "a given address outlives it")
	assert.Equal(t, "not_found", w.try(http.MethodGet, fmt.Sprint("/primary_ips/", web.PublicNet.IPv4.ID), ""))
}

func TestDeletionFreesNameAndAddressAtOnce(t *testing.T) {
	w := newWorld(t, simulator.Options{ActionTime: time.Hour})
	w.attach()
	w.act("change_protection", `{"delete":true}`)
	_, _, err := w.api.LoadBalancer.DeleteWithResult(t.Context(), w.lb)
	requireCode(t, "protected", err)

	w.act("change_protection", `{"delete":false}`)
	result, response, err := w.api.LoadBalancer.DeleteWithResult(t.Context(), w.lb)
	require.NoError(t, err)
	assert.Equal(t, http.StatusCreated, response.StatusCode)
	assert.Equal(t, hcloud.ActionStatusRunning, result.Action.Status)
	assert.NotEqual(t, w.lb.ID, w.AddLoadBalancer(simulator.LoadBalancer{Name: "api", Network: w.network.ID, IP: "10.0.1.1"}))
}

func TestServiceDefaultsSurviveAPartialUpdate(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.act("add_service", `{"protocol":"http"}`)
	w.act("update_service", `{"listen_port":80,"destination_port":8080,"http":{"sticky_sessions":true}}`)
	assert.Equal(t, []schema.LoadBalancerService{{
		Protocol: "http", ListenPort: 80, DestinationPort: 8080,
		HTTP: &schema.LoadBalancerServiceHTTP{
			CookieName: "HCLBSTICKY", CookieLifetime: 300, TimeoutIdle: 50, StickySessions: true, Certificates: []int64{},
		},
		HealthCheck: &schema.LoadBalancerServiceHealthCheck{
			Protocol: "http", Port: 80, Interval: 15, Timeout: 10, Retries: 3,
			HTTP: &schema.LoadBalancerServiceHealthCheckHTTP{Path: "/", StatusCodes: []string{"2??", "3??"}},
		},
	}}, w.balancer().Services)

	w.act("update_service", `{"listen_port":80,"health_check":{"protocol":"tcp","http":{"path":""}}}`)
	assert.Nil(t, w.balancer().Services[0].HealthCheck.HTTP)
}

func TestServiceRules(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	certificate := w.AddCertificate("site", "example.com")
	for _, c := range []struct{ body, want string }{
		{`{"protocol":"tcp","listen_port":22}`, "invalid_input"},
		{`{"protocol":"https"}`, "invalid_input"},
		{`{"protocol":"https","http":{"certificates":[1]}}`, "invalid_input"},
		{`{"protocol":"http","http":{"redirect_http":true}}`, "invalid_input"},
		{`{"protocol":"http","http":{"timeout_idle":301}}`, "invalid_input"},
		{`{"protocol":"http","health_check":{"protocol":"https"}}`, "invalid_input"},
		{`{"protocol":"http","health_check":{"interval":5,"timeout":6}}`, "invalid_input"},
		{`{"protocol":"http","health_check":{"http":{"path":""}}}`, "invalid_input"},
		{fmt.Sprintf(`{"protocol":"https","http":{"certificates":[%d],"redirect_http":true}}`, certificate), ""},
		{`{"protocol":"http"}`, "source_port_already_used"},
	} {
		assert.Equal(t, c.want, w.tryAction("add_service", "%s", c.body), c.body)
	}
	assert.Equal(t, "invalid_input", w.tryAction("update_service", `{"listen_port":443,"http":{"cookie_name":""}}`))
	assert.Equal(t, "not_found", w.tryAction("delete_service", `{"listen_port":80}`))
	assert.Equal(t, "resource_in_use", w.try(http.MethodDelete, fmt.Sprint("/certificates/", certificate), ""))
}

func TestTypeLimits(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	for port := 1; port <= 5; port++ {
		w.act("add_service", `{"protocol":"http","listen_port":%d}`, port)
	}
	assert.Equal(t, "resource_limit_exceeded", w.tryAction("add_service", `{"protocol":"http"}`))

	w.act("add_target", publicNodes)
	for i := range 26 {
		w.addNode(fmt.Sprint("node-", i))
	}
	assert.Len(t, w.balancer().Targets[0].Targets, 25, "a server beyond the limit is left out")
	w.act("remove_target", publicNodes)
	assert.Equal(t, "resource_limit_exceeded", w.tryAction("add_target", publicNodes))

	w.act("change_type", `{"load_balancer_type":"lb21"}`)
	w.act("add_target", publicNodes)
	assert.Equal(t, "invalid_load_balancer_type", w.tryAction("change_type", `{"load_balancer_type":"lb11"}`))
}

func TestTargetRules(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.AddDedicatedServer("203.0.113.7")
	inside := w.AddServer(simulator.Server{Name: "inside", Network: w.network.ID, NoPublicIP: true})
	outside := w.AddServer(simulator.Server{Name: "outside"})

	assert.Equal(t, "load_balancer_not_attached_to_network", w.tryAction("add_target", privateNodes))
	assert.Equal(t, "load_balancer_not_attached_to_network", w.tryAction("disable_public_interface", ""))
	w.attach()
	assert.Equal(t, "resolve_cloud_private_targets_error", w.tryAction("add_target", oneServer, outside, true))
	assert.Equal(t, "resolve_cloud_public_targets_error", w.tryAction("add_target", oneServer, inside, false))
	assert.Equal(t, "ip_not_owned", w.tryAction("add_target", oneAddress, "203.0.113.8"))
	assert.Equal(t, "ip_not_in_vswitch_subnet", w.tryAction("add_target", oneAddress, "10.0.0.2"))
	assert.Equal(t, "load_balancer_target_not_found", w.tryAction("remove_target", publicNodes))

	w.act("add_target", oneServer, inside, true)
	assert.Equal(t, "target_already_defined", w.tryAction("add_target", oneServer, inside, false))
	w.act("add_target", oneAddress, "203.0.113.7")
	assert.Equal(t, "targets_without_use_private_ip", w.tryAction("disable_public_interface", ""))
	w.act("remove_target", oneAddress, "203.0.113.7")
	w.act("disable_public_interface", "")
	assert.Equal(t, "load_balancer_public_interface_disabled", w.tryAction("add_target", publicNodes))

	w.RemoveServer(inside)
	assert.Empty(t, w.balancer().Targets)
}

func TestDetachingRemovesPrivateTargets(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	node := w.addNode("node")
	stray := w.AddServer(simulator.Server{Name: "stray", Labels: map[string]string{"role": "node"}})
	w.attach()
	w.act("add_target", privateNodes)
	w.act("add_target", oneServer, node, true)
	w.act("add_target", oneAddress, "10.0.9.2")
	w.act("add_target", oneServer, stray, false)
	require.Len(t, w.balancer().Targets[0].Targets, 1, "a private selector leaves out servers outside the network")

	w.act("detach_from_network", `{"network":%d}`, w.network.ID)
	targets := w.balancer().Targets
	require.Len(t, targets, 1)
	assert.Equal(t, stray, targets[0].Server.ID)
}

func TestHealth(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	node := w.addNode("node")
	w.act("add_service", `{"protocol":"http"}`)
	w.act("add_service", `{"protocol":"http","listen_port":81}`)
	w.act("add_target", publicNodes)
	w.SetHealth(node, 81, "unhealthy", "unexpected_http_status")
	assert.Equal(t, []schema.LoadBalancerTargetHealthStatus{
		{ListenPort: 80, Status: "healthy"},
		{ListenPort: 81, Status: "unhealthy", Detail: new("unexpected_http_status"), HTTPStatusCode: new(503)},
	}, w.balancer().Targets[0].Targets[0].HealthStatus)

	w.SetHealth(node, 0, "unknown", "")
	assert.Equal(t, []schema.LoadBalancerTargetHealthStatus{{ListenPort: 80, Status: "unknown"}, {ListenPort: 81, Status: "unknown"}},
		w.balancer().Targets[0].Targets[0].HealthStatus)
}
