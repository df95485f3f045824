//go:build kubernetes

package kubernetes

import (
	"net/http"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANodeGroupKeepsEtcdsMajorityAndEveryWrite(t *testing.T) {
	q := newQuorumTest(t, asNodeGroup)

	before := q.serversByName()
	q.requireSafe("roll", q.roll)
	for name, server := range q.serversByName() {
		assert.NotEqual(t, before[name].ID, server.ID, "the roll replaces %s", name)
	}

	before = q.serversByName()
	q.requireSafe("resize", q.resize)
	for name, server := range q.serversByName() {
		assert.Equal(t, before[name].ID, server.ID, "the resize keeps %s", name)
		assert.Equal(t, q.settings.serverType, server.ServerType.Name)
	}

	var dead string
	q.requireSafe("repair", func() { dead = q.crashAndRepair() })
	for name, server := range q.serversByName() {
		assert.Equal(t, name == dead, server.ID != before[name].ID, "whether the repair replaces %s", name)
	}
}

// This is the control: it shows that the test above can fail.
func TestPlainServersAndTargetsLoseEtcdsMajority(t *testing.T) {
	q := newQuorumTest(t, asPlainResources)

	worst := q.observe("roll", q.roll)
	assert.False(t, worst.hasMajority(), "at worst, %s", worst)
}

// quorumTest is a stack with three control planes that serve, and a client of theirs.
type quorumTest struct {
	*controlPlane
	writer   *writer
	declare  declaration
	settings settings
}

func newQuorumTest(t *testing.T, declare declaration) *quorumTest {
	t.Helper()
	c := newCluster(t)
	c.stack.Setenv("HCLOUDX_HEALTH_PERIOD", (4 * probeInterval).String()) // It outlasts the three probes that fail a check.
	cp := newControlPlane(c, c.deploy(apiWithoutTargets))
	q := &quorumTest{
		controlPlane: cp, writer: newWriter(cp), declare: declare,
		settings: settings{userData: "version 1", serverType: "cpx22", generations: map[string]int{}},
	}
	q.apply()
	q.awaitServing()
	return q
}

var apiWithoutTargets = map[string]inputs{"api": {"defaultTargets": false}}

func (q *quorumTest) apply() {
	q.t.Helper()
	program := q.loadBalancers(apiWithoutTargets)
	q.declare(q.cluster, q.settings, program.Resources)
	q.up(program)
}

func (q *quorumTest) roll() {
	q.settings.userData = "version 2"
	q.apply()
}

func (q *quorumTest) resize() {
	q.settings.serverType = "cpx32"
	q.apply()
}

// crashAndRepair returns the name of the node that died.
func (q *quorumTest) crashAndRepair() string {
	dead := q.crashLeader()
	require.Eventually(q.t, func() bool { return !q.healthyNodes()[dead] }, patience, pause, "%s is still healthy", dead)
	q.settings.generations[dead]++
	q.apply()
	return dead
}

// observe makes a change while the client writes. It logs the figures, and returns etcd's worst moment.
func (q *quorumTest) observe(phase string, change func()) (worst headcount) {
	q.t.Helper()
	started := time.Now()
	writes := q.writer.writeDuring(phase, func() { worst = q.worstHeadcountDuring(change) })
	q.t.Logf("The %s took %.0f s. %s. At worst, %s.", phase, time.Since(started).Seconds(), writes, worst)
	causes := map[string]int{}
	for _, err := range writes.failures {
		causes[err.Error()]++
	}
	for cause, count := range causes {
		q.t.Logf("%d failed with: %s", count, cause)
	}
	return worst
}

// requireSafe fails if a change costs etcd its majority, a member, or a write that was acknowledged.
func (q *quorumTest) requireSafe(phase string, change func()) {
	q.t.Helper()
	earlierWrites := len(q.writer.acknowledged)
	worst := q.observe(phase, change)
	require.True(q.t, worst.hasMajority(), "at one moment of the %s, %s", phase, worst)
	require.Equal(q.t, headcount{up: 3, members: 3}, q.headcount(), "when the %s has ended", phase)
	require.Greater(q.t, len(q.writer.acknowledged), earlierWrites, "no write was acknowledged in the %s", phase)

	q.awaitServing()
	for _, n := range q.nodes {
		require.Empty(q.t, q.writer.missingFrom(q.awaitConfigMaps(n)), "%s lacks acknowledged writes after the %s", n.name, phase)
	}
}

// awaitServing returns once every API server answers, and the load balancer agrees.
func (q *quorumTest) awaitServing() {
	q.t.Helper()
	for _, n := range q.nodes {
		q.awaitConfigMaps(n)
	}
	require.Eventually(q.t, func() bool { return len(q.healthyNodes()) == len(q.nodes) }, patience, pause, "a node is not healthy")
}

// awaitConfigMaps reads from one API server. It repeats the read, which fails during a start or an election.
func (q *quorumTest) awaitConfigMaps(n node) []configMap {
	q.t.Helper()
	direct := jsonClient{
		transport: &http.Transport{TLSClientConfig: q.credentials.clientTLS()},
		url:       "https://" + n.apiAddress, token: q.credentials.adminToken, timeout: patience,
	}
	var list struct{ Items []configMap }
	require.EventuallyWithT(q.t, func(t *assert.CollectT) {
		assert.NoError(t, direct.call(q.t.Context(), http.MethodGet, configMaps, nil, &list))
	}, patience, pause, "the API server of %s does not answer", n.name)
	return list.Items
}

// healthyNodes has the names of the servers that the load balancer reports as healthy.
func (q *quorumTest) healthyNodes() map[string]bool {
	healthy := map[string]bool{}
	targets := q.LoadBalancers()[0].Targets
	for _, server := range q.Servers() {
		for _, target := range targets {
			if target.Server.ID == server.ID && target.HealthStatus[0].Status == "healthy" {
				healthy[server.Name] = true
			}
		}
	}
	return healthy
}

func (q *quorumTest) serversByName() map[string]schema.Server {
	servers := map[string]schema.Server{}
	for _, server := range q.Servers() {
		servers[server.Name] = server
	}
	return servers
}
