package group_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// stepsOfARoll are the writes of one node's replacement, in their order.
var stepsOfARoll = []simulator.Fault{
	{Method: http.MethodPost, Path: anyRemoval},
	{Method: http.MethodPost, Path: "/servers/*/actions/shutdown"},
	{Method: http.MethodDelete, Path: anyServer},
	{Method: http.MethodPost, Path: "/servers"},
	{Method: http.MethodPost, Path: "/servers/*/actions/attach_to_network"},
	{Method: http.MethodPost, Path: anyTarget},
}

var stepsOfAResize = []simulator.Fault{
	{Method: http.MethodPost, Path: anyRemoval},
	{Method: http.MethodPost, Path: "/servers/*/actions/shutdown"},
	{Method: http.MethodPost, Path: "/servers/*/actions/change_type"},
	{Method: http.MethodPost, Path: anyTarget},
}

var stops = map[string]func(f *fleet, after simulator.Fault){
	"killed": func(f *fleet, after simulator.Fault) { f.UpKilledAfter(after) },
	"Ctrl-C": func(f *fleet, after simulator.Fault) {
		f.AssertFailed(f.RunStoppedAfter("up", after, (*sandbox.Command).Interrupt))
	},
}

func (f *fleet) assertWhole() {
	f.T.Helper()
	assert.Len(f.T, f.serverIDs(), 3)
	assert.ElementsMatch(f.T, f.serverIDs(), f.Cluster.LoadBalancer(APIName).Servers())
	assert.Equal(f.T, 3, f.healthy())
}

func TestARollThatIsStoppedAtAnyStepIsFinishedByTheNextRun(t *testing.T) {
	t.Parallel()
	for name, stop := range stops {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := servingFleet(t, 3)
			f.losingNothing(func() {
				for i, step := range stepsOfARoll {
					version := fmt.Sprint("v", i+2)
					f.nodes[1]["userData"] = version
					f.declare()
					stop(f, step)
					if step.Method == http.MethodDelete { // The state still has the server, as it would any resource.
						f.Refresh()
					}
					f.Up()
					assert.Equal(t, []string{"cp-1 v1", "cp-2 " + version, "cp-3 v1"}, f.versions(), step.Path)
					f.assertWhole()
				}
			})
			f.AssertSettled()
		})
	}
}

func TestAResizeThatIsStoppedAtAnyStepCanBeReverted(t *testing.T) {
	t.Parallel()
	for name, stop := range stops {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFleet(t, 3)
			f.group["keepDisk"] = true
			f.up()
			f.losingNothing(func() {
				for _, step := range stepsOfAResize {
					f.edit(Inputs{"serverType": "cx33"})
					stop(f, step)
					f.edit(Inputs{"serverType": "cx23"})
					f.Up("--refresh")
					assert.Equal(t, "cx23", f.server("cp-1").ServerType.Name, step.Path)
					f.assertWhole()
				}
			})
		})
	}
}

func TestARevertDrainsTheServerThatAKilledRunHasJustPutInService(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	f.edit(Inputs{"userData": "v2"})
	f.UpKilledAfter(simulator.Fault{Path: anyTarget})
	f.awaitHealthy(3)
	f.edit(Inputs{"userData": "v1"})

	f.losingNothing(func() { assert.Equal(t, oneByOne[:1], f.drainsDuring(func() { f.Up() })) })

	assert.Equal(t, []string{"cp-1 v1", "cp-2 v1", "cp-3 v1"}, f.versions())
}

func TestAServerThatHetznerFailedToFinishIsMadeAgain(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	f.edit(Inputs{"userData": "v2"})
	f.UpRefusedAt(simulator.Fault{Path: "/servers/*/actions/attach_to_network"})

	f.losingNothing(func() { f.Up() })

	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, f.versions())
	f.assertWhole()
}

func TestWhatIsLostAtTheConsoleComesBack(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	lb := &hcloud.LoadBalancer{ID: f.Cluster.LoadBalancer(APIName).ID}
	_, _, err := f.Cluster.Client().LoadBalancer.RemoveServerTarget(t.Context(), lb, &hcloud.Server{ID: f.server("cp-1").ID})
	require.NoError(t, err)
	assert.Equal(t, []string{"add_target"}, f.Change())

	f.Cluster.RemoveServer(f.server("cp-3").ID)
	f.AssertFailed(f.TryUp(), `the server of node "cp-3" no longer exists`, "pulumi up --refresh")
	f.nodes[0]["generation"], f.nodes[2]["generation"] = 1, 1
	f.declare()
	f.AssertFailed(f.TryUp(), `the server of node "cp-3" no longer exists`)
	f.losingNothing(func() { assert.Equal(t, oneByOne[:1], f.drainsDuring(func() { f.up("--refresh") })) })
	f.assertWhole()
}

func TestARefreshDoesNotSwitchOffAServerThatWasEnlargedAtTheConsole(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	f.powerOff("cp-1")
	larger := hcloud.ServerChangeTypeOpts{ServerType: &hcloud.ServerType{Name: "cx43"}, UpgradeDisk: true}
	_, _, err := f.Cluster.Client().Server.ChangeType(t.Context(), &hcloud.Server{ID: f.server("cp-1").ID}, larger)
	require.NoError(t, err)

	assert.Empty(t, f.Cluster.WritesDuring(func() {
		f.AssertFailed(f.TryPreview("--refresh"), "cannot shrink the 160 GB")
		f.AssertFailed(f.TryUp("--refresh"), "cannot shrink the 160 GB")
	}))
}

func TestAServerThatAKilledRunHasLeftIsNamedUntilItIsGone(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 1)
	f.declare()
	f.UpKilledAfter(simulator.Fault{Method: http.MethodPost, Path: "/servers"})
	remedy := fmt.Sprint("hcloud server delete ", f.server("cp-1").ID)
	f.nodes = []Inputs{}

	assert.Contains(t, WarningsOf(f.up()), remedy)
	assert.Contains(t, WarningsOf(f.Destroy()), remedy)
	assert.Len(t, f.serverIDs(), 1)
}
