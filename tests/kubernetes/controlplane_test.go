//go:build kubernetes

package kubernetes

import (
	"context"
	"fmt"
	"net/http"
	"path/filepath"
	"sync"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var nodeNames = []string{"cp-1", "cp-2", "cp-3"}

// controlPlane runs a machine for each simulated server, and starts and stops it with that server.
// A server must have one of nodeNames, both as its name and as its label "node".
type controlPlane struct {
	*cluster
	endpoint    string
	credentials credentials
	nodes       []node
	disks       string // The folder that holds the machines' data folders.

	// mu is held while a machine starts or stops, and while etcd's members are counted.
	mu       sync.Mutex
	machines map[int64]*machine // By server ID.
	founded  map[string]bool    // The names that have had a server.
	worst    headcount
	closed   bool
}

func newControlPlane(c *cluster, api outputs) *controlPlane {
	c.t.Helper()
	cp := &controlPlane{
		cluster: c, endpoint: api.endpoint, credentials: newCredentials(c.t, api.certSans), disks: c.t.TempDir(),
		machines: map[int64]*machine{}, founded: map[string]bool{},
	}
	addresses := freeAddresses(c.t, 3*len(nodeNames))
	for i, name := range nodeNames {
		apiAddress, client, peer := addresses[3*i], addresses[3*i+1], addresses[3*i+2]
		cp.nodes = append(cp.nodes, node{name: name, apiAddress: apiAddress, peerURL: "http://" + peer, etcd: newEtcdClient("http://" + client)})
		c.AddBackend(simulator.Backend{Selector: "node=" + name, Port: apiPort, Address: apiAddress})
	}

	// These hooks run before the simulator replies, so no stop is missed, however short. The first that matches wins.
	hook := func(method, path string, how error) {
		c.Inject(simulator.Fault{Method: method, Path: path, Times: -1, After: func() { cp.followServers(how) }})
	}
	hook(http.MethodPost, "/servers/*/actions/shutdown", errShutDown)
	hook(http.MethodPost, "/servers/*/actions/*", errPowerCut)
	hook(http.MethodPost, "/servers", errPowerCut)
	hook(http.MethodDelete, "/servers/*", errPowerCut)
	c.t.Cleanup(cp.close)
	return cp
}

// followServers stops the machines whose server is off or gone, and starts those whose server has been turned on.
func (cp *controlPlane) followServers(how error) {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	if cp.closed {
		return
	}
	servers := map[int64]schema.Server{}
	for _, s := range cp.Servers() {
		servers[s.ID] = s
	}
	for id, m := range cp.machines {
		s, exists := servers[id]
		if m.on && s.Status != "running" {
			m.on = false
			cp.stop(m, how)
		}
		if !exists {
			m.eraseDisk()
			delete(cp.machines, id)
		}
	}
	for _, n := range cp.nodes {
		for _, s := range servers {
			if s.Name == n.name && s.Status == "running" {
				cp.turnOn(n, s.ID)
			}
		}
	}
}

func (cp *controlPlane) turnOn(n node, serverID int64) {
	m := cp.machines[serverID]
	if m == nil {
		m = &machine{
			node: n, t: cp.t, credentials: cp.credentials, nodes: cp.nodes,
			dataDir: filepath.Join(cp.disks, fmt.Sprint(serverID)), founder: !cp.founded[n.name],
		}
		cp.machines[serverID], cp.founded[n.name] = m, true
	}
	if !m.on {
		cp.t.Logf("%s starts", m.name)
		m.on = true
		m.start()
	}
}

func (cp *controlPlane) stop(m *machine, how error) {
	m.stop(how)
	cp.t.Logf("%s is %s: %s", m.name, how, cp.countMembers())
}

// crashLeader kills the processes of etcd's leader, and returns its node's name. Hetzner still shows its server as running.
func (cp *controlPlane) crashLeader() (name string) {
	cp.t.Helper()
	require.Eventually(cp.t, func() bool {
		cp.mu.Lock()
		defer cp.mu.Unlock()
		for _, m := range cp.machines {
			if status, err := m.etcd.status(context.Background()); err == nil && status.Leader == status.Header.MemberID {
				name = m.name
				cp.stop(m, errPowerCut)
				return true
			}
		}
		return false
	}, patience, pause, "etcd has no leader")
	return name
}

func (cp *controlPlane) close() {
	cp.mu.Lock()
	defer cp.mu.Unlock()
	cp.closed = true
	for _, m := range cp.machines {
		m.stop(errPowerCut)
	}
}
