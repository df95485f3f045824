//go:build examples

package examples

import (
	"maps"
	"net"
	"net/http"
	"slices"
	"syscall"
	"testing"
	"time"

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

func TestProductionServesAndRollsWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	s := exampleStack(t, "production", "index.ts")
	zone := s.cloud.AddZone("example.com")
	s.cloud.AddBackend(simulator.Backend{Selector: "group=control-plane", Port: 6443})
	s.cloud.AddBackend(simulator.Backend{Selector: "group=worker", Port: 80})
	s.config("zone", "example.com")
	s.config("adminCidrs", "203.0.113.7/32, 2001:db8:7::/48")
	s.config("sshPublicKey", sshPublicKey)
	s.config("drainTime", "1s")
	s.config("serverToken", serverToken, "--secret")
	s.config("agentToken", agentToken, "--secret")

	healthAtCreation := s.healthBeforeEach(http.MethodPost, "/servers")
	s.assertNoWarning(s.deploy())
	require.Len(t, healthAtCreation, 6)
	assert.Empty(t, <-healthAtCreation)
	assert.Equal(t, healthy("cp-1"), <-healthAtCreation)
	assert.Equal(t, healthy("cp-1", "cp-2"), <-healthAtCreation)
	assert.Equal(t, healthy("cp-1", "cp-2", "cp-3"), <-healthAtCreation)
	assert.Equal(t, healthy("cp-1", "cp-2", "cp-3", "worker-1", "worker-2", "worker-3"), s.targetHealth())
	s.cloud.ClearFaults()

	assert.Subset(t, s.outputs(), map[string]any{"url": productionSite, "apiEndpoint": productionAPI})
	require.NoError(t, visitor.Await(t.Context(), s.cloud.DialContext, productionAPI, "prod-cp-1", "prod-cp-2", "prod-cp-3"))
	for _, url := range []string{productionSite, "http://app.example.com"} {
		require.NoError(t, visitor.Await(t.Context(), s.cloud.DialContext, url, "prod-worker-1", "prod-worker-2", "prod-worker-3"))
	}
	s.assertAPIIsPrivate()
	s.assertProductionNodesBoot()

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

func (s *stack) assertProductionNodesBoot() {
	t, servers := s.t, s.serversByName()
	const (
		flags   = " --node-ip 10.0.1.9 --flannel-iface enp7s0"
		forgets = "DELETE " + productionAPI + "/api/v1/nodes/node\n"
		joins   = " --server=" + productionAPI + flags
	)
	founder, second, worker := s.cloudInit(servers["prod-cp-1"].ID), s.cloudInit(servers["prod-cp-2"].ID), s.cloudInit(servers["prod-worker-1"].ID)
	assert.Equal(t, forgets+"v1.34.1+k3s1 server --cluster-init"+flags, founder.installs(t, false))
	assert.Equal(t, forgets+"v1.34.1+k3s1 server"+joins, founder.installs(t, true), "a founder that is made again starts no second cluster")
	assert.Equal(t, forgets+"v1.34.1+k3s1 server"+joins, second.installs(t, false))
	assert.Equal(t, "v1.34.1+k3s1 agent"+joins, worker.installs(t, false))

	config := founder.k3sConfig(t)
	assert.Contains(t, config.SANs, "10.0.1.254")
	assert.Equal(t, []string{serverToken, agentToken}, []string{config.Token, config.AgentToken})
	assert.Equal(t, founder.Files, second.Files)
	assert.Equal(t, k3sConfig{Token: agentToken}, worker.k3sConfig(t))
	assert.NotContains(t, s.cloud.UserData(servers["prod-worker-1"].ID), serverToken)
	assert.NotContains(t, read(t, s.StateFile()), serverToken)
	assert.NotContains(t, read(t, s.StateFile()), agentToken)
}

// rollProductionNodes takes every node to a new version, under requests to both load balancers.
func (s *stack) rollProductionNodes() {
	t, nodes := s.t, []string{"cp-1", "cp-2", "cp-3", "worker-1", "worker-2", "worker-3"}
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
	for _, server := range s.cloud.Servers() {
		assert.Contains(t, s.cloudInit(server.ID).installs(t, true), "v1.34.2+k3s1")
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
