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
		`{`, `{"version":2}`, `{"version":1,"teapots":[]}`, `{"version":1,"servers":[null]}`,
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

func TestAMalformedSceneNamesTheFieldAndTheReason(t *testing.T) {
	// No scene here has a server, so that nothing could be dialed even if one were accepted.
	backend := func(fields string) string { return `{"backends": [{"selector": "a", "port": 80}, {` + fields + `}]}` }
	for scene, want := range map[string]string{
		backend(`"port": 80`):                                             `backends[1].selector: "" is not a label selector`,
		backend(`"selector": "a=b=c", "port": 80`):                        `backends[1].selector: "a=b=c" is not a label selector`,
		backend(`"selector": "a"`):                                        `backends[1].port: 0 is not a port`,
		backend(`"selector": "a", "port": 65616`):                         `backends[1].port: 65616 is not a port`,
		backend(`"selector": "a", "port": "80"`):                          `backends[1].port: must be a whole number, not a JSON string`,
		backend(`"selector": "a", "port": 80, "address": "192.0.2.1:80"`): `backends[1].address: "192.0.2.1:80" is not a loopback address`,
		backend(`"selector": "a", "port": 80, "address": "a.invalid:80"`): `backends[1].address: "a.invalid:80" is not a loopback address`,
		backend(`"selector": "a", "port": 80, "address": "127.0.0.1"`):    `backends[1].address: "127.0.0.1" is not a loopback address with a port`,
		backend(`"selector": "a", "port": 80, "address": "127.0.0.1:0"`):  `backends[1].address: "127.0.0.1:0" is not a loopback address with a port`,
		backend(`"host": "a"`):                                            `backends[1]: unknown field "host"`,
		`{"backends": {}}`:                                                `backends: must be an array, not a JSON object`,
		`{"loadBalancers": [{"name": "a", "labels": []}]}`:                `loadBalancers[0].labels: must be an object, not a JSON array`,
		`{"zones": [7]}`:                                                  `zones[0]: must be a string, not a JSON number`,
		"{\n\"zones\": [,]}":                                              `line 2: invalid character ','`,
		`{"zones": [`:                                                     `the JSON ends before its object is complete`,
		`{}}`:                                                             `unexpected data after byte 2`,
	} {
		assert.ErrorContains(t, simulator.New(simulator.Options{}).LoadScene([]byte(scene)), want)
	}
	assert.Panics(t, func() { simulator.New(simulator.Options{}).AddBackend(simulator.Backend{Selector: "a"}) })
}
