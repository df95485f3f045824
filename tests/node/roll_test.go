package node_test

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestARollCutsNoRequestOfFiveSeconds(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		server Inputs
		fewest int
	}{
		"named servers are deleted first":   {nil, 2},
		"auto-named servers are made first": {Inputs{"name": nil}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFleet(t, 3)
			c, backend := f.Cluster, httptest.NewTLSServer(visitor.Slow(5*time.Second))
			t.Cleanup(backend.Close)
			c.AddBackend(simulator.Backend{Selector: "node", Port: 6443, Address: backend.Listener.Addr().String()})
			f.server, f.node["drainTime"] = Merged(f.server, tc.server), "8s"
			AssertWarnings(t, f.up())
			var healthy []int
			c.Inject(simulator.Fault{Method: http.MethodDelete, Path: "/servers/*", Times: -1, After: func() {
				healthy = append(healthy, healthyTargets(c.LoadBalancer(APIName)))
			}})

			v := visitor.StartOverlapping(c.DialContext, apiURL+visitor.SlowPath, 250*time.Millisecond)
			f.server["userData"] = "v2"
			up := f.up("--skip-preview=false")

			AssertNoneFailed(t, v)
			assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, f.versions())
			assert.Equal(t, slices.Repeat([]int{tc.fewest}, 3), healthy)
			assert.Contains(t, up.Output, "the server may still be answering requests, 8s left")
			assert.NotRegexp(t, `(created|deleted|updated) .*waiting: `, up.Output, "a finished row is cleared")
			assert.Len(t, f.targets(), 3)
			f.AssertSettled()
		})
	}
}

func TestARollToAVersionThatNeverAnswersStopsAtTheFirstServer(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		c := NewCluster(t, WithNodes(0, 0), reading, WithRealPace())
		c.ListenOn(6443)
		f := fleetIn(c, 3)
		f.up()
		f.silence("dead")
		f.only = map[string]Inputs{}
		for _, name := range []string{"cp-1", "cp-2", "cp-3"} {
			f.only[name] = Inputs{"userData": "v2", "labels": Inputs{"node": name, "dead": "true"}}
		}
		f.node["timeout"] = "10s"

		f.AssertFailed(f.tryUp(), `server "cp-1"`, "port 6443 is unhealthy", "The roll stops here")

		f.losingNothing(func() { f.AssertFailed(f.tryUp(), "The roll stops here") })
		assert.Equal(t, []string{"cp-1 v2", "cp-2 v1", "cp-3 v1"}, f.versions())
	})
}

func TestARollIsRefusedWhileAnotherNodeIsDown(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.up()
	f.silence("node=cp-3")
	f.awaitHealthy(2)
	f.server["userData"] = "v2"
	f.declare()

	f.AssertRefused("2 other targets must be healthy and 1 are", `server "cp-3"`, "replace it in a run that changes no other server")

	// The sick one may always go.
	f.server["userData"], f.only = "v1", map[string]Inputs{"cp-3": {"userData": "v2"}}
	f.Cluster.Inject(simulator.Fault{Method: http.MethodDelete, Path: "/servers/*", After: func() { f.revive("node=cp-3") }})
	f.losingNothing(func() {
		f.up("--skip-preview=false")
		f.server["userData"] = "v2"
		f.up()
	})
	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, f.versions())
}

func TestARevertIsRefusedWhileTheNodeThatARollDeletedIsMissing(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.up()
	f.server["userData"] = "v2"
	f.declare()
	f.UpRefusedAt(simulator.Fault{Method: http.MethodPost, Path: "/servers", Skip: 1})
	require.Equal(t, []string{"cp-1 v2", "cp-3 v1"}, f.versions())

	f.server["userData"] = "v1"
	f.declare()
	f.AssertRefused("2 other targets must be healthy and 1 are", "etcd needs a majority")

	f.losingNothing(func() {
		f.only = map[string]Inputs{"cp-1": {"userData": "v2"}, "cp-2": {"userData": "v2"}}
		f.up()
		f.only = nil
		f.up()
	})
	assert.Equal(t, []string{"cp-1 v1", "cp-2 v1", "cp-3 v1"}, f.versions())
}

func TestControlPlanesRollBesideTheWorkersOfACombinedLoadBalancer(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 1), WithProbesEvery(QuickProbes))
	c.AddBackend(simulator.Backend{Selector: "node", Port: 6443})
	c.AddBackend(simulator.Backend{Selector: "role=worker", Port: 80})
	f := fleetIn(c, 3)
	f.api, f.node["ports"] = Inputs{"role": "combined", "name": APIName, "labelSelectors": []string{WorkerSelector}}, []int{6443}
	f.up()
	c.AwaitAnswers("http://10.0.1.254")

	f.server["userData"] = "v2"
	f.losingNothing(func() { f.up("--skip-preview=false") })

	assert.Subset(t, f.versions(), []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"})
}

func TestNodesThatAreNotChainedNeverLeaveTogether(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.unchained = true
	f.up()
	f.server["userData"] = "v2"
	f.declare()

	f.losingNothing(func() {
		f.AssertFailed(f.TryPreview(), "Give each server dependsOn")
		f.unchained = false
		f.up()
		assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, f.versions())

		f.unchained, f.server["userData"] = true, "v3"
		f.AssertFailed(f.tryUp(), "Give each server dependsOn")
	})

	assert.GreaterOrEqual(t, len(f.targets()), 2, "with no preview")
}

func TestTheOnlyControlPlaneIsReplacedOnlyWithMinOthers(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	f.node["drainTime"] = "0s"
	f.up()
	f.server["userData"] = "v2"
	f.declare()

	f.AssertRefused("2 other targets must be healthy and 0 are", "Add another server first", "set minOthers to 0 in a `pulumi up` before")

	f.server["userData"], f.node["minOthers"] = "v1", 0
	f.up()
	f.server["userData"] = "v2"
	f.up()
	assert.Equal(t, []string{"cp-1 v2"}, f.versions())
}

// Each stack has asked, and got its answer, before the other removes its target.
func TestTheSecondOfTwoStacksThatRollAtOnceIsRefused(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	c := f.Cluster
	f.node["drainTime"] = "0s"
	f.up()
	other, third := c.NewStack(), c.AddServer(simulator.Server{Name: "cp-3", Network: c.Network, Labels: map[string]string{"node": "cp-3"}})
	declareOther := func(inService bool) {
		other.DeclareAll(Resources{"cp-3": nodeTarget(Inputs{
			"loadBalancerId": IDText(c.LoadBalancer(APIName).ID), "serverId": IDText(third), "drainTime": "0s", "inService": inService,
		})})
	}
	declareOther(true)
	other.Up()
	f.server["userData"] = "v2"
	declareOther(false)
	c.Inject(simulator.Fault{Path: "/load_balancers/*/actions/remove_target", Before: func() { other.Up() }})

	f.AssertFailed(f.tryUp(), `server "cp-1"`, "is put back", "when the other roll has ended")

	assert.ElementsMatch(t, []int64{f.serverID("cp-1"), f.serverID("cp-2")}, f.targets())
	f.awaitHealthy(2)
	f.AssertRefused("2 other targets must be healthy and 1 are")
}

func TestANodeWaitsAgainForFreshHealth(t *testing.T) {
	t.Parallel()
	for name, change := range map[string]func(*fleet){
		"after new triggers": func(f *fleet) { f.node["triggers"] = []string{"new"} },
		"after a rebuild at the console": func(f *fleet) {
			_, _, err := f.Cluster.Client().Server.RebuildWithResult(f.T.Context(), &hcloud.Server{ID: f.serverID("cp-1")},
				hcloud.ServerRebuildOpts{Image: &hcloud.Image{Name: "rocky-10"}})
			require.NoError(f.T, err)
			f.server["image"] = "rocky-10"
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(0, 0), WithRealPace()) // The old health shows for some seconds.
			c.ListenOn(6443)
			f := fleetIn(c, 1)
			f.up()
			id := f.serverID("cp-1")
			change(f)
			f.node["timeout"] = "1s"
			c.Inject(simulator.Fault{Method: http.MethodGet, Path: OneLoadBalancer, After: func() { f.silence("node") }})

			f.AssertFailed(f.tryUp("--refresh"), "port 6443 is unhealthy")

			assert.Equal(t, []int64{id}, f.targets())
		})
	}
}

func TestAResizeStopsAtTheFirstServerThatStaysDown(t *testing.T) {
	t.Parallel()
	for name, awaiting := range map[string]func(*fleet, Resources){
		"behind a NodeTarget": func(*fleet, Resources) {},
		"behind a gate": func(f *fleet, all Resources) {
			all["api"] = f.Cluster.Component(Merged(f.api, Inputs{"labelSelectors": []string{"node"}}))
			for _, name := range []string{"cp-1", "cp-2", "cp-3"} {
				all[name+"-target"] = Gate(Inputs{"serverIds": []string{"${" + name + ".id}"}, "timeout": f.node["timeout"]})
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(0, 0), WithRealPace()) // The old health shows for some seconds.
			c.ListenOn(6443)
			f := fleetIn(c, 3)
			declare := func(size, timeout string) {
				f.server["serverType"], f.node["timeout"] = size, timeout
				all := f.resources()
				awaiting(f, all)
				f.DeclareAll(all)
			}
			declare("cx23", "1m")
			f.Up()
			c.Inject(simulator.Fault{Path: "/servers/*/actions/change_type", After: func() { f.silence("node=cp-1") }})
			declare("cx33", "1s")

			effects := f.Cluster.EffectsOf(func() {
				for range 2 {
					f.AssertFailed(f.TryUp("--skip-preview=false"), `server "cp-1"`, "port 6443 is unhealthy")
				}
			})

			assert.Equal(t, 1, strings.Count(strings.Join(effects, " "), "change_type"), effects)
			f.revive("node=cp-1")
			declare("cx33", "1m")
			f.Up()
			f.AssertSettled()
		})
	}
}

func TestARollThatIsStoppedLeavesTheRestServingAndGoesOn(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 3)
	f.up()
	f.server["userData"] = "v2"

	f.losingNothingButOnCP1(func() {
		f.Cluster.Inject(simulator.Fault{Method: http.MethodDelete, Path: "/servers/*", After: func() { f.silence("node=cp-1") }})
		f.node["timeout"] = "1s"
		for _, flags := range [][]string{nil, {"--continue-on-error"}} {
			f.AssertFailed(f.tryUp(flags...), "The roll stops here")
			assert.Equal(t, []string{"cp-1 v2", "cp-2 v1", "cp-3 v1"}, f.versions())
		}

		f.revive("node=cp-1")
		delete(f.node, "timeout")
		f.declare()
		f.UpKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/remove_target"})
		assert.Equal(t, []string{"cp-1 v2", "cp-2 v1", "cp-3 v1"}, f.versions())
		f.UpKilledAfter(simulator.Fault{Path: "/load_balancers/*/actions/add_target"})
		f.up("--refresh")
	})

	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, f.versions())
	assert.Len(t, f.targets(), 3)
	f.AssertSettled()
}

func TestASickSuccessorIsAwaitedAgainAndCanBeTakenBack(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.server["name"] = nil
	f.up()
	f.silence("sick")

	f.losingNothingButOnCP1(func() {
		f.only = map[string]Inputs{
			"cp-1": {"userData": "v2", "labels": Inputs{"node": "cp-1", "sick": "true"}}, "cp-1-target": {"timeout": "1s"},
		}
		for range 2 {
			f.AssertFailed(f.tryUp("--skip-preview=false"), "The roll stops here")
		}
		f.only = nil
		f.up("--skip-preview=false")
	})

	assert.Equal(t, []string{"cp-1 v1", "cp-2 v1"}, f.versions())
	assert.Len(t, f.targets(), 2)
}

func TestCtrlCEndsADrainAndKeepsItsServer(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.node["minOthers"] = 1
	f.node["drainTime"] = "2h" // The test would time out if the drain went on.
	f.up()
	f.server["userData"] = "v2"
	f.declare()

	f.AssertFailed(f.RunStoppedAfter("up", simulator.Fault{Path: "/load_balancers/*/actions/remove_target"}, (*sandbox.Command).Interrupt))

	assert.Equal(t, []string{"cp-1 v1", "cp-2 v1"}, f.versions())
	f.server["userData"], f.node["drainTime"] = "v1", "0s"
	f.up()
	assert.Len(t, f.targets(), 2, "the revert puts it back")
	f.Destroy()
}

func TestCtrlCEndsANodesWaitAndTheNextRunWaitsAgain(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	f.silence("node")
	f.node["timeout"] = "2h" // The test would time out if the wait went on.
	f.declare()

	f.AssertFailed(f.RunStoppedAfter("up", simulator.Fault{Path: "/load_balancers/*/actions/add_target"}, (*sandbox.Command).Interrupt))

	f.node["timeout"] = "1s"
	f.AssertFailed(f.tryUp(), "port 6443 is unhealthy")
}
