package simulator_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestWhichAddressALoadBalancerGets(t *testing.T) {
	for name, c := range map[string]struct{ request, want string }{
		"last subnet by range":        {``, "10.0.1.1"},
		"lowest free in a subnet":     {`,"ip_range":"10.0.0.0/24"`, "10.0.0.4"},
		"last host":                   {`,"ip":"10.0.0.254"`, "10.0.0.254"},
		"the network's gateway":       {`,"ip":"10.0.0.1"`, "ip_not_available"},
		"a subnet's network address":  {`,"ip":"10.0.1.0"`, "ip_not_available"},
		"a subnet's broadcast":        {`,"ip":"10.0.1.255"`, "ip_not_available"},
		"a server's address":          {`,"ip":"10.0.0.2"`, "ip_not_available"},
		"a server's alias":            {`,"ip":"10.0.0.3"`, "ip_not_available"},
		"in no subnet":                {`,"ip":"10.0.5.5"`, "invalid_input"},
		"in the vswitch subnet":       {`,"ip":"10.0.9.5"`, "invalid_input"},
		"outside the requested range": {`,"ip":"10.0.1.5","ip_range":"10.0.0.0/24"`, "invalid_input"},
		"part of a subnet":            {`,"ip_range":"10.0.0.0/25"`, "invalid_input"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, simulator.Options{})
			w.AddServer(simulator.Server{Name: "cp", Network: w.network.ID, AliasIPs: []string{"10.0.0.3"}})
			got := w.tryAction("attach_to_network", `{"network":%d%s}`, w.network.ID, c.request)
			if got == "" {
				got = w.balancer().PrivateNet[0].IP
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestANetworkWithNoRoomRefusesAMember(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	tiny := w.AddNetwork(simulator.Network{Name: "tiny", IPRange: "10.1.0.0/24", Subnets: []simulator.Subnet{{IPRange: "10.1.0.0/30"}}})
	far := w.AddNetwork(simulator.Network{Name: "far", IPRange: "10.2.0.0/24", Subnets: []simulator.Subnet{{Zone: "us-east"}}})
	w.AddServer(simulator.Server{Name: "only", Network: tiny})
	for i := range 100 {
		w.addNode(fmt.Sprint("node-", i))
	}
	assert.Equal(t, "no_subnet_available", w.tryAction("attach_to_network", `{"network":%d}`, tiny))
	assert.Equal(t, "no_subnet_available", w.tryAction("attach_to_network", `{"network":%d}`, far))
	assert.Equal(t, "resource_limit_exceeded", w.tryAction("attach_to_network", `{"network":%d}`, w.network.ID))
}

func TestMembers(t *testing.T) {
	w := newWorld(t, simulator.Options{ActionTime: time.Hour})
	server := w.AddServer(simulator.Server{Name: "cp", Network: w.network.ID, AliasIPs: []string{"10.0.1.7"}})
	w.attach()
	members := func(opts hcloud.NetworkMemberListOpts) (lines []string) {
		found, _, err := w.api.Network.ListMembers(t.Context(), w.network, opts)
		require.NoError(t, err)
		for _, m := range found {
			lines = append(lines, fmt.Sprintf("%s %d %s %s %s %s", m.Type, m.ID, m.IP, m.AliasIPs, m.Subnet, m.Status))
		}
		return lines
	}

	want := []string{
		fmt.Sprintf("server %d 10.0.0.2 [10.0.1.7] 10.0.0.0/24 ok", server),
		fmt.Sprintf("load_balancer %d 10.0.1.1 [] 10.0.1.0/24 attaching", w.lb.ID),
	}
	assert.Equal(t, want, members(hcloud.NetworkMemberListOpts{Sort: []string{"ip"}}))
	assert.Equal(t, want[:1], members(hcloud.NetworkMemberListOpts{Type: []hcloud.NetworkMemberType{"server"}}))
}

func TestNetworkRules(t *testing.T) {
	const cloud = `{"type":"cloud","network_zone":"eu-central",`
	w := newWorld(t, simulator.Options{})
	w.attach()
	for _, c := range []struct{ action, body, want string }{
		{"add_subnet", cloud + `"ip_range":"10.0.1.128/25"}`, "invalid_input"},
		{"add_subnet", cloud + `"ip_range":"10.1.0.0/24"}`, "invalid_input"},
		{"add_subnet", cloud + `"ip_range":"10.0.3.0/31"}`, "invalid_input"},
		{"add_subnet", `{"type":"cloud","network_zone":"us-east"}`, "invalid_input"},
		{"add_route", `{"destination":"10.0.1.0/25","gateway":"10.0.0.2"}`, "invalid_input"},
		{"add_route", `{"destination":"10.244.0.0/24","gateway":"10.0.0.1"}`, "invalid_input"},
		{"add_route", `{"destination":"10.244.0.0/24","gateway":"10.0.9.2"}`, "invalid_input"},
		{"add_route", `{"destination":"0.0.0.0/0","gateway":"10.0.0.2"}`, ""},
		{"add_route", `{"destination":"10.0.3.0/24","gateway":"10.0.0.2"}`, ""},
		{"add_subnet", cloud + `"ip_range":"10.0.3.0/24"}`, "invalid_input"},
		{"add_subnet", cloud + `"ip_range":"10.0.4.0/24"}`, ""},
		{"delete_subnet", `{"ip_range":"10.0.1.0/24"}`, "service_error"},
		{"change_ip_range", `{"ip_range":"10.0.0.0/20"}`, "invalid_input"},
	} {
		assert.Equal(t, c.want, w.try(http.MethodPost, fmt.Sprintf("/networks/%d/actions/%s", w.network.ID, c.action), c.body), c.body)
	}

	network, _, err := w.api.Network.GetByName(t.Context(), "cluster")
	require.NoError(t, err)
	assert.Equal(t, "10.0.0.1", network.Subnets[0].Gateway.String(), "a cloud subnet shows the network's gateway")
	assert.Equal(t, "10.0.9.1", network.Subnets[2].Gateway.String(), "a vswitch subnet has its own")
}

func TestDeletingANetworkDetachesItsMembers(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.addNode("cp")
	w.attach()
	_, err := w.api.Network.Delete(t.Context(), w.network)
	require.NoError(t, err)
	assert.Empty(t, w.balancer().PrivateNet)
	assert.Empty(t, w.Servers()[0].PrivateNet)
}

func TestAServerKeepsItsUserDataAndNetworks(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	result, _, err := w.api.Server.Create(t.Context(), hcloud.ServerCreateOpts{
		Name: "cp", ServerType: &hcloud.ServerType{Name: "cax11"}, Image: &hcloud.Image{Name: "ubuntu-24.04"},
		UserData: "#cloud-config", Networks: []*hcloud.Network{w.network}, PublicNet: &hcloud.ServerCreatePublicNet{},
	})
	require.NoError(t, err)
	server := result.Server
	assert.Equal(t, "#cloud-config", w.UserData(server.ID))
	assert.Equal(t, hcloud.ArchitectureARM, server.Image.Architecture)
	assert.True(t, server.PublicNet.IPv4.IsUnspecified())
	assert.Equal(t, "10.0.1.1", server.PrivateNet[0].IP.String())

	actions := fmt.Sprintf("/servers/%d/actions/", server.ID)
	aliases := func(list string) string {
		return w.try(http.MethodPost, actions+"change_alias_ips", fmt.Sprintf(`{"network":%d,"alias_ips":[%s]}`, w.network.ID, list))
	}
	assert.Empty(t, aliases(`"10.0.1.5","10.0.1.6"`))
	assert.Empty(t, aliases(`"10.0.1.6"`))
	assert.Equal(t, "ip_not_available", aliases(`"10.0.1.1"`))
	assert.Equal(t, []string{"10.0.1.6"}, w.Servers()[0].PrivateNet[0].AliasIPs)
	assert.Equal(t, "server_already_attached",
		w.try(http.MethodPost, actions+"attach_to_network", fmt.Sprintf(`{"network":%d}`, w.network.ID)))
}
