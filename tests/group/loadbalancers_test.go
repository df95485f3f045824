package group_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestTwoGroupsShareACombinedLoadBalancer(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		c := NewCluster(t, WithNodes(0, 0), reading, WithProbesEvery(QuickProbes))
		c.AddBackend(simulator.Backend{Selector: "job=api", Port: 6443})
		c.AddBackend(simulator.Backend{Selector: "job=web", Port: 22})
		f := &fleet{Stack: c.NewStack(), api: Inputs{"role": "combined", "defaultTargets": false}, nodes: Nodes("cp", 3)}
		version := func(userData string) {
			f.more = Resources{"workers": c.NodeGroup(Inputs{"nodes": Nodes("worker", 2), "labels": Inputs{"job": "web"}, "userData": userData})}
			f.edit(Inputs{"labels": Inputs{"job": "api"}, "userData": userData})
		}
		healthyOn := func(port, count int) {
			require.Eventually(t, func() bool { return c.LoadBalancer(CombinedName).HealthyOn(port) == count }, time.Minute, 20*time.Millisecond)
		}
		version("v1")
		f.Up() // The workers have no ingress controller yet.
		c.AddBackend(simulator.Backend{Selector: "job=web", Port: 80})
		c.AddBackend(simulator.Backend{Selector: "job=web", Port: 443})
		healthyOn(6443, 3)
		healthyOn(80, 2)
		healthyOn(443, 2)

		version("v2")
		reports := c.VisitDuring(func() { f.Up(withPreview) }, apiURL, c.PublicURL(CombinedName, 80))

		assert.Empty(t, c.FailuresButOn(`server "worker-`, reports[0]))
		assert.Empty(t, c.FailuresButOn(`server "cp-`, reports[1]))
		assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2", "worker-1 v2", "worker-2 v2"}, f.versions())
	})
}

func TestAGroupJoinsASecondLoadBalancerRollsBehindBothAndLeavesOne(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	c, ingress := f.Cluster, Inputs{"role": "ingress", "defaultTargets": false}
	f.more, f.options = Resources{"web": c.Component(ingress)}, Inputs{"dependsOn": []string{"${web}"}}
	f.edit(Inputs{"loadBalancerIds": []string{"${web.loadBalancerId}", "${api.loadBalancerId}"}})
	assert.Empty(t, f.drainsDuring(func() { f.Up(withPreview) }))
	c.AwaitAnswers(c.PublicURL(IngressName, 80), "cp-1", "cp-2", "cp-3")

	f.nodes[0]["serverType"] = "cx33"
	f.losingNothing(func() { assert.Len(t, f.drainsDuring(func() { f.up() }), 2) }, apiURL, c.PublicURL(IngressName, 80))

	f.edit(Inputs{"loadBalancerIds": []string{"${api.loadBalancerId}"}})
	f.AssertFailed(f.TryPreview(), "loadBalancerIds: without cp-", "port 80", "{minTargets: 0}")
	f.more["web"] = c.Component(Merged(ingress, StoppingTraffic))
	f.losingNothing(func() { f.up() })
	assert.Empty(t, c.LoadBalancer(IngressName).Servers())
	f.AssertSettled()
}

func TestAGroupRollsWhileItsPoolMovesAndNoRequestFails(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 0)
	c := f.Cluster
	declare := func(location, userData string) {
		f.DeclareAll(Resources{
			"web": c.Pool(Inputs{"defaultTargets": false, "locations": []string{location}}),
			"workers": c.NodeGroup(Inputs{
				"nodes": Nodes("worker", 2), "userData": userData, "loadBalancerIds": []string{`${web.loadBalancerIds["` + location + `"]}`},
			}),
		})
	}
	declare("fsn1", "v1")
	f.Up()
	f.awaitHealthy(2)
	v := c.VisitByName("http://example.com")

	declare("nbg1", "v2")
	f.Up(withPreview)

	AssertNoneFailed(t, v)
	assert.Len(t, c.LoadBalancers(), 1)
	assert.ElementsMatch(t, f.serverIDs(), c.LoadBalancer("prod-ingress-nbg1").Servers())
	assert.Equal(t, []string{"worker-1 v2", "worker-2 v2"}, f.versions())
	f.AssertSettled()
}

func TestTheLimitsHoldInARunThatAlsoGivesTheNodesANewLoadBalancerOrPort(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]Inputs{
		"a new location": {"location": "nbg1"},
		"a new port":     {"defaultServices": false, "services": []Inputs{{"listenPort": 443, "destinationPort": 6443}}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := servingFleet(t, 3)
			f.powerOff("cp-3")
			f.awaitHealthy(2)
			f.api = Merged(f.api, change)
			f.edit(Inputs{"userData": "v2"})
			assert.Contains(t, notesOf(f.Preview()), "cp-3 (replaced), cp-1 (replaced), cp-2 (replaced)")
			var healthy []int
			f.Cluster.Inject(simulator.Fault{Method: http.MethodDelete, Path: anyServer, Times: -1, After: func() {
				healthy = append(healthy, f.healthy())
			}})

			f.Up()

			assert.Equal(t, []int{2, 2, 2}, healthy)
			f.assertWhole()
		})
	}
}

func TestANodeMovesToAGroupThatIsConstructedLater(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 4)
	before := f.serverIDs()
	f.more = Resources{"spares": DependingOn(f.Cluster.NodeGroup(Inputs{"nodes": f.nodes[3:]}), "nodes")}
	f.nodes = f.nodes[:3]

	f.losingNothing(func() { f.up(withPreview) })

	assert.ElementsMatch(t, before, f.Cluster.LoadBalancer(APIName).Servers())
}

func TestAPreviewCountsOnTheRepairsOfAnEarlierGroup(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	version := func(userData string) {
		f.more = Resources{"third": DependingOn(f.Cluster.NodeGroup(Inputs{"nodes": Nodes("third", 1), "userData": userData}), "nodes")}
		f.edit(Inputs{"userData": userData})
	}
	version("v1")
	f.Up()
	f.powerOff("cp-2")
	f.awaitHealthy(2)
	version("v2")

	f.losingNothing(func() {
		assert.Equal(t, []string{"cp-2 leaves 2", "cp-1 leaves 2", "third-1 leaves 2"}, f.drainsDuring(func() { f.Up(withPreview) }))
	})
}

func TestTheFirstPreviewKnowsWhatTheLoadBalancerWillNotOffer(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 26)
	f.api = Inputs{}
	f.edit(Inputs{
		"subnetId": fmt.Sprint(f.Cluster.AddHybridNetwork(), "-10.1.1.0/24"), "ports": []int{80},
		"labels": Inputs{"cluster": ClusterName, "role": "control-plane"},
	})

	f.AssertFailed(f.TryPreview(), "3 problems", "its type lb11 allows 25", "so it cannot reach the nodes", "ports[0]: none of the load balancers",
		`the selector "`+DefaultSelector+`" of load balancer "`+APIName+`" reaches these nodes too`)
	f.AssertFailed(f.TryUp(), "3 problems")
	assert.Empty(t, f.serverIDs())
}

func TestAProtectedLoadBalancerKeepsItsNodesThroughADestroy(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	f.api["deleteProtection"] = true
	f.up()

	assert.Empty(t, f.Cluster.WritesDuring(func() {
		f.AssertFailed(f.TryDestroy(), "deleteProtection")
		f.AssertFailed(f.TryDestroy("--run-program"), "deleteProtection")
	}))
}
