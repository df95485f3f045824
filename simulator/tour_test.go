package simulator_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// exchange is a request's route with the reply it got.
type exchange struct {
	route string
	reply *httptest.ResponseRecorder
}

// tour calls every endpoint in an order in which each call succeeds.
type tour struct {
	*world
	exchanges []exchange
	served    map[string]bool
}

func TestEveryEndpointAcceptsAValidRequest(t *testing.T) {
	tr := takeTour(t, 0)
	assert.ElementsMatch(t, simulator.RoutePatterns(), slices.Collect(maps.Keys(tr.served)))
}

func takeTour(t *testing.T, actionTime time.Duration) *tour {
	tr := &tour{world: newWorld(t, simulator.Options{ActionTime: actionTime}), served: map[string]bool{}}
	tr.visitCatalog()
	tr.visitNetworks()
	tr.visitServers()
	tr.visitImages()
	tr.visitPrimaryIPs()
	tr.visitFloatingIPs()
	tr.visitVolumes()
	tr.visitFirewalls()
	tr.visitZones()
	tr.visitLoadBalancers()
	tr.do(http.MethodPost, "/simulator/lift_protection", "")
	return tr
}

// do makes a request that must succeed, after variants that must not, and returns the decoded reply.
func (tr *tour) do(method, path, body string, args ...any) map[string]any {
	tr.t.Helper()
	body = fmt.Sprintf(body, args...)
	bare, _, _ := strings.Cut(path, "?")
	route := simulator.RoutePatternOf(method, bare)
	expect := func(status int, token, path, body string) *httptest.ResponseRecorder {
		reply := tr.send(token, method, path, body)
		require.Equal(tr.t, status/100, reply.Code/100, "%s %s: %s", method, path, reply.Body)
		tr.exchanges = append(tr.exchanges, exchange{route, reply})
		return reply
	}

	expect(http.StatusUnauthorized, "wrong", path, body)
	tr.Inject(simulator.Fault{Code: "unavailable"})
	expect(http.StatusServiceUnavailable, simulator.Token, path, body)
	if _, pattern, _ := strings.Cut(route, " "); strings.Contains(pattern, "*") {
		expect(http.StatusNotFound, simulator.Token, strings.ReplaceAll(pattern, "*", "999"), body)
	}
	if body != "" {
		expect(http.StatusBadRequest, simulator.Token, path, "{")
		expect(http.StatusUnprocessableEntity, simulator.Token, path, "[]")
	}
	reply := expect(http.StatusOK, simulator.Token, path, body)
	tr.served[route] = true

	var decoded map[string]any
	if reply.Code != http.StatusNoContent {
		decoder := json.NewDecoder(strings.NewReader(reply.Body.String()))
		decoder.UseNumber()
		require.NoError(tr.t, decoder.Decode(&decoded))
	}
	return decoded
}

func (tr *tour) get(paths ...string) {
	for _, path := range paths {
		tr.do(http.MethodGet, path, "")
	}
}

// create makes a resource, and returns its path and ID.
func (tr *tour) create(kind, body string, args ...any) (path, id string) {
	id = field(tr.do(http.MethodPost, "/"+kind+"s", body, args...), kind, "id")
	path = "/" + kind + "s/" + id
	tr.do(http.MethodPut, path, `{"labels":{"visited":"yes"}}`)
	assert.Equal(tr.t, "yes", field(tr.do(http.MethodGet, path, ""), kind, "labels", "visited"))
	assert.NotEmpty(tr.t, tr.do(http.MethodGet, "/"+kind+"s?label_selector=visited&sort=name:desc", "")[kind+"s"])
	return path, id
}

// action runs an action, then reads it back in every way, together with the resource that it changed.
func (tr *tour) action(path, name, body string, args ...any) {
	reply := tr.do(http.MethodPost, path+"/actions/"+name, body, args...)
	if several, ok := reply["actions"].([]any); ok {
		reply["action"] = several[0]
	}
	id := field(reply, "action", "id")
	segments := strings.Split(path, "/")
	collection, owner := "/"+segments[1], strings.Join(segments[:3], "/")
	tr.get(path, "/actions?id="+id, "/actions/"+id, collection+"/actions", collection+"/actions/"+id, owner+"/actions")
}

func (tr *tour) remove(paths ...string) {
	for _, path := range paths {
		tr.do(http.MethodDelete, path, "")
		assert.Equal(tr.t, "not_found", tr.try(http.MethodGet, path, ""))
	}
}

func field(value any, keys ...string) string {
	for _, key := range keys {
		value = value.(map[string]any)[key]
	}
	return fmt.Sprint(value)
}

func (tr *tour) visitCatalog() {
	tr.DeprecateLoadBalancerType("lb31")
	tr.get("/locations", "/locations/3", "/server_types", "/server_types/108", "/images", "/images/161547269",
		"/load_balancer_types", "/load_balancer_types/3", "/server_types/1", "/isos", "/isos/8637")
}

func (tr *tour) visitNetworks() {
	network, _ := tr.create("network", `{"name":"other","ip_range":"172.16.0.0/16"}`)
	tr.action(network, "add_subnet", `{"type":"cloud","network_zone":"eu-central"}`)
	tr.action(network, "add_subnet", `{"type":"vswitch","network_zone":"eu-central","vswitch_id":77}`)
	tr.action(network, "add_route", `{"destination":"0.0.0.0/0","gateway":"172.16.0.2"}`)
	tr.action(network, "delete_route", `{"destination":"0.0.0.0/0","gateway":"172.16.0.2"}`)
	tr.action(network, "delete_subnet", `{"ip_range":"172.16.1.0/24"}`)
	tr.action(network, "change_ip_range", `{"ip_range":"172.16.0.0/15"}`)
	tr.action(network, "change_protection", `{"delete":false}`)
	tr.remove(network)
}

func (tr *tour) visitServers() {
	key, _ := tr.create("ssh_key", `{"name":"admin","public_key":"ssh-ed25519 c2ltdWxhdGVk"}`)
	group, groupID := tr.create("placement_group", `{"name":"spread","type":"spread"}`)
	server, _ := tr.create("server",
		`{"name":"cp","server_type":"cpx12","image":"debian-12","ssh_keys":["admin"],"placement_group":%s}`, groupID)
	address := field(tr.do(http.MethodGet, server, ""), "server", "public_net", "ipv6", "ip")
	tr.action(server, "change_dns_ptr", `{"ip":"%s5","dns_ptr":"cp.example.com"}`, strings.TrimSuffix(address, "/64"))
	tr.action(server, "attach_to_network", `{"network":%d}`, tr.network.ID)
	tr.action(server, "change_alias_ips", `{"network":%d,"alias_ips":["10.0.1.9"]}`, tr.network.ID)
	tr.get(fmt.Sprintf("/networks/%d/members", tr.network.ID), "/networks")
	tr.action(server, "detach_from_network", `{"network":%d}`, tr.network.ID)
	tr.action(server, "shutdown", "")
	tr.action(server, "poweron", "")
	tr.action(server, "attach_iso", `{"iso":"windows-2022-english.iso"}`)
	tr.action(server, "enable_rescue", `{"type":"linux64"}`)
	tr.action(server, "reboot", "")
	tr.action(server, "disable_rescue", "")
	tr.action(server, "detach_iso", "")
	tr.action(server, "reset", "")
	tr.action(server, "rebuild", `{"image":"rocky-10"}`)
	tr.action(server, "poweroff", "")
	tr.action(server, "remove_from_placement_group", "")
	tr.action(server, "add_to_placement_group", `{"placement_group":%s}`, groupID)
	tr.action(server, "poweroff", "")
	tr.action(server, "change_type", `{"server_type":"cpx22"}`)
	tr.action(server, "change_protection", `{"delete":false,"rebuild":false}`)
	tr.remove(server, group, key)
}

func (tr *tour) visitImages() {
	server := fmt.Sprint("/servers/", tr.addNode("builder"))
	tr.action(server, "enable_backup", "")
	tr.action(server, "create_image", `{"type":"backup"}`)
	id := field(tr.do(http.MethodPost, server+"/actions/create_image", `{"labels":{"os":"talos"}}`), "image", "id")
	image := "/images/" + id
	tr.do(http.MethodPut, image, `{"description":"Talos"}`)
	tr.action(image, "change_protection", `{"delete":false}`)
	tr.action(server, "rebuild", `{"image":%q}`, id)
	tr.get("/images?type=snapshot&type=backup&sort=created:desc")
	tr.remove(image)
	tr.action(server, "disable_backup", "")
	tr.remove(server)
}

func (tr *tour) visitFloatingIPs() {
	node := tr.addNode("floater")
	six, _ := tr.create("floating_ip", `{"type":"ipv6","home_location":"nbg1","description":"spare"}`)
	four, _ := tr.create("floating_ip", `{"type":"ipv4","name":"front","server":%d}`, node)
	address := field(tr.do(http.MethodGet, four, ""), "floating_ip", "ip")
	tr.action(four, "change_dns_ptr", `{"ip":%q,"dns_ptr":"front.example.com"}`, address)
	tr.action(four, "unassign", "")
	tr.action(six, "assign", `{"server":%d}`, node)
	tr.action(six, "change_protection", `{"delete":false}`)
	tr.get("/servers")
	tr.remove(fmt.Sprint("/servers/", node), four, six)
}

func (tr *tour) visitVolumes() {
	node := tr.addNode("store")
	spare, _ := tr.create("volume", `{"name":"spare","size":10,"location":"fsn1"}`)
	data, _ := tr.create("volume", `{"name":"data","size":10,"server":%d,"format":"ext4","automount":true}`, node)
	tr.action(data, "resize", `{"size":20}`)
	tr.action(data, "change_protection", `{"delete":false}`)
	tr.action(data, "detach", "")
	tr.action(spare, "attach", `{"server":%d}`, node)
	tr.get("/servers")
	tr.remove(fmt.Sprint("/servers/", node), data, spare)
}

func (tr *tour) visitFirewalls() {
	node := tr.addNode("guarded")
	server := fmt.Sprintf(`{"type":"server","server":{"id":%d}}`, node)
	firewall, _ := tr.create("firewall", `{"name":"nodes","apply_to":[%s],
		"rules":[{"direction":"in","protocol":"tcp","port":"22","source_ips":["::/0"],"description":"ssh"}]}`, server)
	tr.action(firewall, "apply_to_resources", `{"apply_to":[%s]}`, publicNodes)
	tr.action(firewall, "set_rules", `{"rules":[{"direction":"out","protocol":"icmp","destination_ips":["0.0.0.0/0"]}]}`)
	tr.get("/servers")
	tr.action(firewall, "remove_from_resources", `{"remove_from":[%s,%s]}`, server, publicNodes)
	tr.remove(firewall, fmt.Sprint("/servers/", node))
}

func (tr *tour) visitPrimaryIPs() {
	ip, _ := tr.create("primary_ip", `{"name":"kept","type":"ipv4","location":"fsn1"}`)
	address := field(tr.do(http.MethodGet, ip, ""), "primary_ip", "ip")
	tr.action(ip, "change_dns_ptr", `{"ip":%q,"dns_ptr":"kept.example.com"}`, address)
	tr.action(ip, "change_protection", `{"delete":false}`)
	server, serverID := tr.create("server",
		`{"name":"bare","server_type":"cx23","image":"debian-13","start_after_create":false,"public_net":{"enable_ipv4":false,"enable_ipv6":false}}`)
	tr.action(ip, "assign", `{"assignee_type":"server","assignee_id":%s}`, serverID)
	tr.create("primary_ip", `{"name":"six","type":"ipv6","assignee_type":"server","assignee_id":%s}`, serverID)
	tr.get("/primary_ips")
	tr.action(ip, "unassign", "")
	tr.remove(ip, server)
}

func (tr *tour) visitZones() {
	certificate, _ := tr.create("certificate", `{"name":"site","type":"managed","domain_names":["*.example.org"]}`)
	secondary, _ := tr.create("zone", `{"name":"example.net","mode":"secondary","primary_nameservers":[{"address":"192.0.2.1"}]}`)
	zone, _ := tr.create("zone", `{"name":"example.org","mode":"primary"}`)
	tr.action(certificate, "retry", "")
	tr.action(secondary, "change_primary_nameservers",
		`{"primary_nameservers":[{"address":"192.0.2.2","tsig_algorithm":"hmac-sha256","tsig_key":"c2VjcmV0"}]}`)
	tr.action(zone, "import_zonefile", `{"zonefile":%q}`, field(tr.do(http.MethodGet, zone+"/zonefile", ""), "zonefile"))
	tr.action(zone, "change_ttl", `{"ttl":600}`)
	tr.action(zone, "change_protection", `{"delete":false}`)

	tr.do(http.MethodPost, zone+"/rrsets", `{"name":"api","type":"A","records":[{"value":"192.0.2.1"}]}`)
	rrset := zone + "/rrsets/api/A"
	tr.do(http.MethodPut, rrset, `{"labels":{"a":"b"}}`)
	tr.action(rrset, "set_records", `{"records":[{"value":"192.0.2.2","comment":"moved"}]}`)
	tr.action(rrset, "add_records", `{"records":[{"value":"192.0.2.3"}]}`)
	tr.action(rrset, "update_records", `{"records":[{"value":"192.0.2.3","comment":"new"}]}`)
	tr.action(rrset, "remove_records", `{"records":[{"value":"192.0.2.2"}]}`)
	tr.action(rrset, "change_ttl", `{"ttl":60}`)
	tr.action(rrset, "change_protection", `{"change":false}`)
	tr.get(zone + "/rrsets")
	tr.remove(rrset, zone, secondary, certificate)
}

func (tr *tour) visitLoadBalancers() {
	node := tr.addNode("node")
	tr.AddServer(simulator.Server{Name: "hidden", Network: tr.network.ID, NoPublicIP: true})
	tr.SetHealth(node, 443, "unhealthy", "unexpected_http_status")
	chain, key := newKeyPair(tr.t, "example.com")
	certificate, certificateID := tr.create("certificate", `{"name":"own","certificate":%q,"private_key":%q}`, chain, key)
	lb, _ := tr.create("load_balancer",
		`{"name":"web","load_balancer_type":1,"network_zone":"eu-central","services":[{"protocol":"http"}]}`)
	address := field(tr.do(http.MethodGet, lb, ""), "load_balancer", "public_net", "ipv6", "ip")

	tr.action(lb, "change_dns_ptr", `{"ip":%q,"dns_ptr":"web.example.com"}`, address)
	tr.action(lb, "add_service", `{"protocol":"tcp","listen_port":22,"destination_port":22}`)
	tr.action(lb, "add_service", `{"protocol":"https","http":{"certificates":[%s]}}`, certificateID)
	tr.action(lb, "update_service", `{"listen_port":22,"proxyprotocol":true}`)
	tr.action(lb, "attach_to_network", `{"network":%d}`, tr.network.ID)
	tr.action(lb, "add_target", `{"type":"server","server":{"id":%d},"use_private_ip":true}`, node)
	tr.action(lb, "add_target", `{"type":"label_selector","label_selector":{"selector":"role"},"use_private_ip":true}`)
	tr.action(lb, "add_target", `{"type":"label_selector","label_selector":{"selector":"none"},"use_private_ip":true}`)
	tr.action(lb, "add_target", `{"type":"ip","ip":{"ip":"10.0.9.2"}}`)
	tr.get("/servers", certificate)
	tr.action(lb, "disable_public_interface", "")
	tr.action(lb, "enable_public_interface", "")
	tr.action(lb, "change_algorithm", `{"type":"least_connections"}`)
	tr.action(lb, "change_type", `{"load_balancer_type":"lb31"}`)
	tr.action(lb, "change_protection", `{"delete":false}`)
	tr.action(lb, "remove_target", `{"type":"ip","ip":{"ip":"10.0.9.2"}}`)
	tr.action(lb, "delete_service", `{"listen_port":22}`)
	tr.action(lb, "detach_from_network", `{"network":%d}`, tr.network.ID)
	tr.remove(lb, certificate)
}

func newKeyPair(t *testing.T, domain string) (chain, key string) {
	t.Helper()
	public, private, err := ed25519.GenerateKey(rand.Reader)
	require.NoError(t, err)
	leaf := &x509.Certificate{DNSNames: []string{domain}, NotBefore: time.Now(), NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, leaf, leaf, public, private)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(private)
	require.NoError(t, err)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}
