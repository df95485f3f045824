package simulator_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAnImpossibleScenePanicsAndChangesNothing(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	before := w.snapshot()
	assert.PanicsWithValue(t, `simulator: AddServer: server "cp": 10.0.0.1 is not available (ip_not_available)`, func() {
		w.AddServer(simulator.Server{Name: "cp", Network: w.network.ID, IP: "10.0.0.1"})
	})
	assert.Equal(t, before, w.snapshot())
}

func TestTheProjectSharesNothingWithItsCaller(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	labels := map[string]string{"role": "cp"}
	w.AddServer(simulator.Server{Name: "cp", Labels: labels})
	labels["role"] = "changed"
	w.Servers()[0].Labels["role"] = "changed"
	assert.Equal(t, "cp", w.Servers()[0].Labels["role"])
}

func TestADeprecatedTypeSaysSo(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.DeprecateLoadBalancerType("lb21")
	types, err := w.api.LoadBalancerType.All(t.Context())
	require.NoError(t, err)
	assert.False(t, types[0].IsDeprecated())
	assert.True(t, types[1].IsDeprecated())
}

func TestASnapshotRestoresTheProject(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	node := w.addNode("node")
	w.AddZone("example.com")
	w.SetHealth(node, 443, "unknown", "")
	w.attach()
	w.act("add_service", `{"protocol":"https","http":{"certificates":[%d]}}`, w.AddCertificate("site"))
	w.act("add_target", privateNodes)
	w.act("add_target", oneAddress, "10.0.9.2")
	w.act("change_dns_ptr", `{"ip":%q,"dns_ptr":"a.example.com"}`, w.balancer().PublicNet.IPv6.IP)

	restored := &world{Cloud: simulator.New(simulator.Options{}), t: t}
	require.NoError(t, restored.Restore([]byte(w.snapshot())))
	assert.Equal(t, w.LoadBalancers(), restored.LoadBalancers())
	assert.Equal(t, w.Servers(), restored.Servers())
	assert.Equal(t, w.AddZone("example.org"), restored.AddZone("example.org"), "IDs carry on where they were")

	saved := w.snapshot()
	w.RemoveServer(w.addNode("visitor"))
	assert.Equal(t, saved, w.snapshot())

	for _, damaged := range []string{
		`{`, `{"version":2}`, `{"version":1,"volumes":[]}`, `{"version":1,"servers":[null]}`,
		strings.Replace(saved, fmt.Sprint(w.network.ID), "7", 1),
	} {
		require.Error(t, w.Restore([]byte(damaged)))
		assert.Equal(t, saved, w.snapshot())
	}
}

func TestASceneFileNamesItsNetworks(t *testing.T) {
	cloud := simulator.New(simulator.Options{})
	require.NoError(t, cloud.LoadScene([]byte(`{
		"networks": [{"name": "cluster", "ipRange": "10.0.0.0/16", "subnets": [{"ipRange": "10.0.1.0/24"}]}],
		"servers": [{"name": "cp", "network": "cluster", "ip": "10.0.1.5", "noPublicIp": true}],
		"loadBalancers": [{"name": "old", "network": "cluster", "type": "lb21"}],
		"zones": ["example.com"],
		"dedicatedServers": ["203.0.113.7"]
	}`)))
	assert.Equal(t, "10.0.1.5", cloud.Servers()[0].PrivateNet[0].IP)
	assert.Equal(t, "10.0.1.1", cloud.LoadBalancers()[0].PrivateNet[0].IP)

	for scene, want := range map[string]string{
		`{"servers": [{"name": "a", "network": "nope"}]}`: `server "a": no network is named "nope"`,
		`{"servers": [{"name": "a", "ip": "10.0.1.9"}]}`:  `server "a" has a private address but no network`,
		`{"servers": [{"title": "a"}]}`:                   `unknown field "title"`,
		`{"zones": ["example.com"]}`:                      `already used`,
		`{} {}`:                                           `unexpected data`,
	} {
		assert.ErrorContains(t, cloud.LoadScene([]byte(scene)), want)
	}
}
