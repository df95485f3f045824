//go:build examples

package examples

import (
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	productionAPI  = "https://10.0.1.254:6443"
	productionSite = "https://app.example.com"
	serverToken    = "open-sesame"
	agentToken     = "tradesman-entrance"
)

var productionNodes = []string{"cp-1", "cp-2", "cp-3", "worker-1", "worker-2", "worker-3"}

func TestProductionIsFoundedRepairedAndRolled(t *testing.T) {
	t.Parallel()
	s := exampleStack(t, "production", "index.ts")
	zone := s.cloud.AddZone("example.com")
	s.cloud.AddBackend(simulator.Backend{Selector: "group=control-plane", Port: 6443})
	s.cloud.AddBackend(simulator.Backend{Selector: "group=worker", Port: 80})
	s.config("newCluster", "true")
	s.config("zone", "example.com")
	s.config("adminCidrs", "203.0.113.7/32, 2001:db8:7::/48")
	s.config("sshPublicKey", sshPublicKey)
	s.config("drainTime", "1s")
	s.config("serverToken", serverToken, "--secret")
	s.config("agentToken", agentToken, "--secret")

	healthAtCreation := s.healthBeforeEach(http.MethodPost, "/servers")
	s.assertNoWarning(s.deploy())
	require.Len(t, healthAtCreation, 6)
	for range 3 {
		<-healthAtCreation
	}
	assert.Equal(t, healthy("cp-1", "cp-2", "cp-3"), <-healthAtCreation, "when the first worker is made")
	assert.Equal(t, healthy(productionNodes...), s.targetHealth())
	s.cloud.ClearFaults()

	assert.Subset(t, s.outputs(), map[string]any{"url": productionSite, "apiEndpoint": productionAPI})
	require.NoError(t, visitor.Await(t.Context(), s.cloud.DialContext, productionAPI, "prod-cp-1", "prod-cp-2", "prod-cp-3"))
	for _, url := range []string{productionSite, "http://app.example.com"} {
		require.NoError(t, visitor.Await(t.Context(), s.cloud.DialContext, url, "prod-worker-1", "prod-worker-2", "prod-worker-3"))
	}
	s.assertAPIIsPrivate()
	founder, second, worker := s.nodeInit("cp-1"), s.nodeInit("cp-2"), s.nodeInit("worker-1")
	s.assertProductionFiles(founder, second, worker)

	s.config("newCluster", "false")
	assert.Empty(t, s.preview(), "turning newCluster off")
	s.config("newCluster", "true") // From here on, the user has forgotten it.

	s.repairFirstControlPlane()
	testBootDecisions(t, founder, second, worker, s.nodeInit("cp-1"))
	s.rollProductionNodes()
	s.assertOnlySSHIsOpen("203.0.113.7/32", "2001:db8:7::/48")
	s.assertGroupsAreSpread()

	s.destroy()
	assert.Empty(t, s.cloud.Servers())
	assert.Empty(t, s.networkNames())
	assert.Empty(t, s.addressRecords(zone))
}

func (s *stack) assertAPIIsPrivate() {
	s.t.Helper()
	require.Len(s.t, s.cloud.LoadBalancers(), 2)
	for _, lb := range s.cloud.LoadBalancers() {
		for _, ip := range []string{lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP} {
			_, err := s.cloud.DialContext(s.t.Context(), "tcp", net.JoinHostPort(ip, "6443"))
			assert.ErrorIs(s.t, err, syscall.ECONNREFUSED, lb.Name)
		}
	}
}

func (s *stack) nodeInit(node string) cloudInit {
	s.t.Helper()
	return s.cloudInit(s.serversByName()["prod-"+node].ID)
}

func (s *stack) assertProductionFiles(founder, second, worker cloudInit) {
	t, servers := s.t, s.serversByName()
	config := founder.k3sConfig(t)
	assert.Contains(t, config.SANs, "10.0.1.254")
	assert.False(t, config.ClusterInit, "only the boot script may decide to found")
	assert.Equal(t, []string{serverToken, agentToken}, []string{config.Token, config.AgentToken})
	assert.Equal(t, founder.Files, second.Files)
	assert.Equal(t, k3sConfig{Token: agentToken}, worker.k3sConfig(t))
	assert.NotContains(t, s.cloud.UserData(servers["prod-worker-1"].ID), serverToken)
	assert.NotContains(t, read(t, s.StateFile()), serverToken)
	assert.NotContains(t, read(t, s.StateFile()), agentToken)
	for _, file := range slices.Concat(founder.Files, worker.Files) {
		if strings.Contains(file.Content, serverToken) || strings.Contains(file.Content, agentToken) {
			assert.Equal(t, "0600", file.Permissions, file.Path)
		}
	}
}

// repairFirstControlPlane switches the founder off, and replaces it by a new generation.
func (s *stack) repairFirstControlPlane() {
	t, before := s.t, s.serversByName()
	_, _, err := s.cloud.Client().Server.Poweroff(t.Context(), &hcloud.Server{ID: before["prod-cp-1"].ID})
	require.NoError(t, err)
	isDown := func() bool { return slices.Contains(s.targetHealth(), "prod-cp-1 unhealthy") }
	require.Eventually(t, isDown, time.Minute, 50*time.Millisecond)

	s.config("generations.cp-1", "1", "--path")
	s.apply("up")
	for name, server := range s.serversByName() {
		assert.Equal(t, name == "prod-cp-1", server.ID != before[name].ID, "whether %s is replaced", name)
	}
	assert.Equal(t, healthy(productionNodes...), s.targetHealth())
}

// rollProductionNodes takes every node to a new version, under requests to both load balancers.
func (s *stack) rollProductionNodes() {
	t, nodes := s.t, productionNodes
	s.config("k3sVersion", "v1.34.2+k3s1")
	s.cloud.SetActionTime(100 * time.Millisecond)
	healthAtDeletion := s.healthBeforeEach(http.MethodDelete, "/servers/*")

	api, site := visitor.Start(s.cloud.DialContext, productionAPI), visitor.Start(s.cloud.DialContext, productionSite)
	t.Cleanup(func() { api.Stop(); site.Stop() })
	s.assertNoWarning(s.apply("up"))
	for _, report := range []visitor.Report{api.Stop(), site.Stop()} {
		t.Log(report)
		assert.Empty(t, report.Failures)
	}
	s.cloud.ClearFaults()
	s.cloud.SetActionTime(0)

	require.Len(t, healthAtDeletion, len(nodes))
	for i, name := range nodes {
		assert.Equal(t, healthy(slices.Concat(nodes[:i], nodes[i+1:])...), <-healthAtDeletion, "when %s is deleted", name)
	}
	for _, node := range nodes {
		actions, failure := s.nodeInit(node).boot(t, machine{apiStatus: http.StatusOK})
		assert.Empty(t, failure, node)
		assert.Regexp(t, `install v1\.34\.2\+k3s1 \w+ --server=`, actions, node)
	}
	assert.Contains(t, s.outputs()["openTunnel"], "6443:10.0.1.254:6443 root@"+s.serversByName()["prod-cp-1"].PublicNet.IPv4.IP)
	assert.Empty(t, s.preview(), "the preview after the roll")

	s.config("resting", "worker-3")
	s.apply("up")
	assert.Equal(t, healthy(nodes[:5]...), s.targetHealth())
}

func (s *stack) assertGroupsAreSpread() {
	s.t.Helper()
	members := map[int64][]string{}
	for _, server := range s.cloud.Servers() {
		require.NotNil(s.t, server.PlacementGroup, server.Name)
		members[server.PlacementGroup.ID] = append(members[server.PlacementGroup.ID], server.Labels["group"])
	}
	assert.ElementsMatch(s.t, [][]string{{"control-plane", "control-plane", "control-plane"}, {"worker", "worker", "worker"}},
		slices.Collect(maps.Values(members)))
}

func (s *stack) serversByName() map[string]schema.Server {
	servers := map[string]schema.Server{}
	for _, server := range s.cloud.Servers() {
		servers[server.Name] = server
	}
	return servers
}

// healthy describes nodes of the production example as [stack.targetHealth] does.
func healthy(nodes ...string) (all []string) {
	for _, node := range nodes {
		all = append(all, "prod-"+node+" healthy")
	}
	return all
}
