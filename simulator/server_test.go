package simulator_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const newServer = `{"name":"new","server_type":"cx23","image":"debian-13",`

func TestVolumeRules(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	node, remote := w.addNode("node"), w.AddServer(simulator.Server{Name: "remote", Location: "hel1"})
	for _, fields := range []string{
		`"name":"a b","size":10,"location":"fsn1"`,
		`"name":"a","size":9,"location":"fsn1"`,
		`"name":"a","size":10`,
		`"name":"a","size":10,"location":"fsn1","format":"zfs"`,
		`"name":"a","size":10,"location":"fsn1","automount":true`,
		fmt.Sprintf(`"name":"a","size":10,"location":"fsn1","server":%d`, remote),
	} {
		assert.Equal(t, "invalid_input", w.post("/volumes", "{%s}", fields), fields)
	}

	volume, id := w.create("volume", `{"name":"data","size":20,"server":%d}`, node)
	assert.Equal(t, []int64{id}, w.Servers()[0].Volumes)
	assert.Equal(t, "volume_already_attached", w.post(volume+"/actions/attach", `{"server":%d}`, node))
	assert.Equal(t, "volume_already_attached", w.post("/servers", newServer+`"volumes":[%d]}`, id))
	assert.Equal(t, "service_error", w.try(http.MethodDelete, volume, ""))
	assert.Equal(t, "invalid_input", w.post(volume+"/actions/resize", `{"size":20}`))
	for i := range 15 {
		w.create("volume", `{"name":"more-%d","size":10,"server":%d}`, i, node)
	}
	assert.Equal(t, "resource_limit_exceeded", w.post("/volumes", `{"name":"last","size":10,"server":%d}`, node))

	require.Empty(t, w.post(volume+"/actions/detach", ""))
	assert.Equal(t, "invalid_input", w.post(volume+"/actions/attach", `{"server":%d}`, remote))
}

func TestFloatingIPRules(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	node, remote := w.addNode("node"), w.AddServer(simulator.Server{Name: "remote", Location: "hel1"})
	assert.Equal(t, "invalid_input", w.post("/floating_ips", `{"type":"ipv4"}`))
	assert.Equal(t, "not_found", w.post("/floating_ips", `{"type":"ipv4","server":7}`))

	ip, id := w.create("floating_ip", `{"type":"ipv4","name":"front","server":%d}`, node)
	assert.Equal(t, "uniqueness_error", w.post("/floating_ips", `{"type":"ipv6","name":"front","home_location":1}`))
	assert.Equal(t, "must_be_unassigned", w.try(http.MethodDelete, ip, ""))
	assert.Equal(t, "invalid_input", w.post(ip+"/actions/change_dns_ptr", `{"ip":%q,"dns_ptr":"a.example.com"}`, w.Servers()[0].PublicNet.IPv4.IP))

	require.Empty(t, w.post(ip+"/actions/assign", `{"server":%d}`, remote))
	assert.Empty(t, w.Servers()[0].PublicNet.FloatingIPs)
	assert.Equal(t, []int64{id}, w.Servers()[1].PublicNet.FloatingIPs)
}

func TestPrimaryIPAssignment(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	node := w.addNode("node")
	server, own := fmt.Sprint("/servers/", node), w.Servers()[0].PublicNet.IPv4.ID
	spare, remote, taken := w.AddPrimaryIP("ipv4", "fsn1"), w.AddPrimaryIP("ipv4", "hel1"), w.balancer().PublicNet.IPv4.ID
	assign := func(id int64) string {
		return w.post(fmt.Sprintf("/primary_ips/%d/actions/assign", id), `{"assignee_type":"server","assignee_id":%d}`, node)
	}
	unassign := func(id int64) string { return w.post(fmt.Sprintf("/primary_ips/%d/actions/unassign", id), "") }

	assert.Equal(t, "server_not_stopped", assign(spare))
	assert.Equal(t, "server_not_stopped", unassign(own))
	require.Empty(t, w.post(server+"/actions/poweroff", ""))
	assert.Equal(t, "server_has_ipv4", assign(spare))
	assert.Equal(t, "server_has_ipv6", w.post("/primary_ips", `{"name":"six","type":"ipv6","assignee_type":"server","assignee_id":%d}`, node))
	assert.Equal(t, "unsupported_error", unassign(taken))
	assert.Equal(t, "invalid_input", w.post(fmt.Sprintf("/primary_ips/%d/actions/change_protection", own), `{"delete":true}`))

	w.act("add_target", oneServer, node, false)
	assert.Equal(t, "server_is_load_balancer_target", unassign(own))
	w.act("remove_target", oneServer, node, false)
	require.Empty(t, unassign(own))
	assert.Equal(t, "primary_ip_already_assigned", assign(taken))
	assert.Equal(t, "primary_ip_location_mismatch", assign(remote))
	require.Empty(t, assign(spare))
	assert.Equal(t, spare, w.Servers()[0].PublicNet.IPv4.ID)
}

func TestAServerNeedsAnInterfaceToStart(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	const private = newServer + `"start_after_create":false,"public_net":{"enable_ipv4":false,"enable_ipv6":false}`
	_, firewall := w.create("firewall", `{"name":"nodes"}`)
	assert.Equal(t, "private_net_only_server", w.post("/servers", private+`,"firewalls":[{"firewall":%d}]}`, firewall))
	server, _ := w.create("server", private+"}")
	assert.Equal(t, "invalid_input", w.post(server+"/actions/poweron", ""))
	require.Empty(t, w.post(server+"/actions/attach_to_network", `{"network":%d}`, w.network.ID))
	assert.Empty(t, w.post(server+"/actions/poweron", ""))
}

func TestDeletingAServerLetsGoOfWhatItHolds(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	before := w.snapshot()
	firewall, firewallID := w.create("firewall", `{"name":"nodes"}`)
	volume, volumeID := w.create("volume", `{"name":"data","size":10,"location":"fsn1"}`)
	server, id := w.create("server", newServer+`"firewalls":[{"firewall":%d}],"volumes":[%d]}`, firewallID, volumeID)
	ip, _ := w.create("floating_ip", `{"type":"ipv6","server":%d}`, id)
	require.Empty(t, w.post(server+"/actions/enable_backup", ""))
	require.Empty(t, w.post(server+"/actions/create_image", `{"type":"backup"}`))
	assert.Equal(t, "resource_in_use", w.try(http.MethodDelete, firewall, ""))

	held := w.Servers()
	require.NoError(t, w.Restore([]byte(w.snapshot())))
	assert.Equal(t, held, w.Servers())

	for _, path := range []string{server, firewall, volume, ip} {
		assert.Empty(t, w.try(http.MethodDelete, path, ""), path)
	}
	assert.Equal(t, before, w.snapshot())
}

func TestBackups(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	server := fmt.Sprint("/servers/", w.addNode("node"))
	images := func(imageType hcloud.ImageType) []*hcloud.Image {
		all, err := w.api.Image.AllWithOpts(t.Context(), hcloud.ImageListOpts{Type: []hcloud.ImageType{imageType}})
		require.NoError(t, err)
		return all
	}
	assert.Equal(t, "invalid_input", w.post(server+"/actions/create_image", `{"type":"backup"}`))
	require.Empty(t, w.post(server+"/actions/enable_backup", ""))
	assert.NotNil(t, w.Servers()[0].BackupWindow)
	for i := range 8 {
		require.Empty(t, w.post(server+"/actions/create_image", `{"type":"backup","description":"day %d"}`, i))
	}
	backups := images(hcloud.ImageTypeBackup)
	require.Len(t, backups, 7)
	assert.Equal(t, "day 1", backups[0].Description)

	kept := fmt.Sprint("/images/", backups[0].ID)
	assert.Equal(t, "unsupported_error", w.post(kept+"/actions/change_protection", `{"delete":true}`))
	require.Empty(t, w.try(http.MethodPut, kept, `{"type":"snapshot"}`))
	require.Empty(t, w.post(server+"/actions/disable_backup", ""))
	assert.Nil(t, w.Servers()[0].BackupWindow)
	assert.Empty(t, images(hcloud.ImageTypeBackup))
	assert.Len(t, images(hcloud.ImageTypeSnapshot), 1)
}

func TestServersStartFromImagesThatFit(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	require.NoError(t, w.LoadScene([]byte(`{"images": [{"architecture": "arm", "labels": {"os": "talos"}}]}`)))
	found, err := w.api.Image.AllWithOpts(t.Context(), hcloud.ImageListOpts{ListOpts: hcloud.ListOpts{LabelSelector: "os=talos"}})
	require.NoError(t, err)
	require.Len(t, found, 1)
	talos := found[0].ID

	const from = `{"name":%q,"server_type":%q,"image":%d}`
	assert.Equal(t, "invalid_input", w.post("/servers", from, "a", "cx23", talos), "another architecture")
	assert.Equal(t, "invalid_input", w.post("/servers", from, "a", "cx11", w.AddImage(simulator.Image{})), "a retired type")
	large, _ := w.create("server", from, "large", "cax41", talos)
	assert.Equal(t, talos, w.Servers()[0].Image.ID)

	made, _, err := w.api.Server.CreateImage(t.Context(), &hcloud.Server{ID: w.Servers()[0].ID}, nil)
	require.NoError(t, err)
	assert.Equal(t, "invalid_input", w.post("/servers", from, "small", "cax11", made.Image.ID), "a smaller disk")
	assert.Equal(t, "invalid_input", w.post(large+"/actions/attach_iso", `{"iso":"8637"}`))

	assert.Equal(t, "forbidden", w.try(http.MethodDelete, "/images/161547269", ""))
	require.Empty(t, w.try(http.MethodDelete, fmt.Sprint("/images/", talos), ""))
	assert.Nil(t, w.Servers()[0].Image)
}

func TestTheRescueSystemLastsForOneBoot(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	server := fmt.Sprint("/servers/", w.addNode("node"))
	require.Empty(t, w.post(server+"/actions/enable_rescue", ""))
	assert.True(t, w.Servers()[0].RescueEnabled)
	require.Empty(t, w.post(server+"/actions/reset", ""))
	assert.False(t, w.Servers()[0].RescueEnabled)
}

func TestJoiningAPlacementGroup(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	server := fmt.Sprint("/servers/", w.addNode("node"))
	_, group := w.create("placement_group", `{"name":"spread","type":"spread"}`)
	join := func(id int64) string {
		return w.post(server+"/actions/add_to_placement_group", `{"placement_group":%d}`, id)
	}
	assert.Equal(t, "server_not_stopped", join(group))
	require.Empty(t, w.post(server+"/actions/poweroff", ""))
	assert.Equal(t, "not_found", join(0))
	require.Empty(t, join(group))
	assert.Equal(t, "already_in_placement_group", join(group))
}

func TestLiftingProtection(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	volume, _ := w.create("volume", `{"name":"data","size":10,"location":"fsn1"}`)
	floatingIP, _ := w.create("floating_ip", `{"type":"ipv4","home_location":"fsn1"}`)
	zone, _ := w.create("zone", `{"name":"example.com","mode":"primary","rrsets":[{"name":"a","type":"A","records":[{"value":"192.0.2.1"}]}]}`)
	paths := []string{
		volume, floatingIP, zone + "/rrsets/a/A", zone,
		fmt.Sprint("/servers/", w.addNode("node")), fmt.Sprint("/load_balancers/", w.lb.ID), fmt.Sprint("/networks/", w.network.ID),
		fmt.Sprint("/primary_ips/", w.AddPrimaryIP("ipv4", "")), fmt.Sprint("/images/", w.AddImage(simulator.Image{})),
	}
	for _, path := range paths {
		require.Empty(t, w.post(path+"/actions/change_protection", `{"delete":true,"rebuild":true,"change":true}`), path)
		assert.Equal(t, "protected", w.try(http.MethodDelete, path, ""), path)
	}
	require.Empty(t, w.post("/simulator/lift_protection", ""))
	for _, path := range paths {
		assert.Empty(t, w.try(http.MethodDelete, path, ""), path)
	}
}
