package group_test

import (
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

var oneByOne = []string{"cp-1 leaves 2", "cp-2 leaves 2", "cp-3 leaves 2"}

func TestARollAndAResizeCutNoRequestAndALabelDrainsNobody(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := newFleet(t, 3, reading)
		c, backend := f.Cluster, httptest.NewTLSServer(visitor.Slow(time.Second))
		t.Cleanup(backend.Close)
		c.AddBackend(simulator.Backend{Selector: "cluster", Port: 6443, Address: backend.Listener.Addr().String()})
		f.group["drainTime"] = "3s"
		AssertWarnings(t, f.up())
		f.awaitHealthy(3)
		v := visitor.StartOverlapping(c.DialContext, apiURL+visitor.SlowPath, 250*time.Millisecond)

		f.edit(Inputs{"userData": "v2"})
		assert.Contains(t, notesOf(f.Preview()), "rolls 3 of 3 nodes, 1 at a time: cp-1 (replaced), cp-2 (replaced), cp-3 (replaced).")
		var up sandbox.Result
		effects := c.EffectsOf(func() { assert.Equal(t, oneByOne, f.drainsDuring(func() { up = f.Up() })) })
		assert.Equal(t, slices.Repeat([]string{
			"remove_target", "shutdown", "DELETE servers", "POST servers", "attach_to_network", "add_target",
		}, 3), effects)
		assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, f.versions())
		assert.Contains(t, up.Output, "node 2 of 3 (cp-2): draining it")
		assert.Contains(t, up.Output, "node 3 of 3 (cp-3): waiting until it is healthy")

		before := f.serverIDs()
		f.edit(Inputs{"serverType": "cx33"})
		assert.Equal(t, oneByOne, f.drainsDuring(func() { up = f.Up() }))
		assert.Equal(t, before, f.serverIDs())
		assert.Equal(t, "cx33", f.server("cp-3").ServerType.Name)
		assert.Contains(t, up.Output, "waiting: node 2 of 3 (cp-2) may still be answering requests")

		f.edit(Inputs{"labels": Inputs{"cluster": ClusterName, "team": "platform"}})
		assert.Equal(t, slices.Repeat([]string{"PUT servers"}, 3), f.Change())
		AssertNoneFailed(t, v)

		c.ClearRequests()
		f.UpChangesNothing()
		assert.LessOrEqual(t, len(c.Requests()), 3)
	})
}

func TestOneRunRepairsADeadNodeAndRollsTheRest(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := servingFleet(t, 3, reading)
		f.powerOff("cp-3")
		f.awaitHealthy(2)

		f.nodes[0]["generation"] = 1
		f.declare()
		f.AssertRefused("maxUnavailable: is 1", "cp-3 (port 6443 is unhealthy", "Give a dead node a new generation")

		f.edit(Inputs{"userData": "v2"})
		f.losingNothing(func() {
			assert.Equal(t, []string{"cp-3 leaves 2", "cp-1 leaves 2", "cp-2 leaves 2"}, f.drainsDuring(func() { f.Up(withPreview) }))
		})
		assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, f.versions())
	})
}

func TestANodeIsReplacedByANewGenerationOrByTheReplaceFlag(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := servingFleet(t, 3, reading)
		before := []int64{f.server("cp-1").ID, f.server("cp-2").ID, f.server("cp-3").ID}
		f.powerOff("cp-2")
		f.awaitHealthy(2)

		f.losingNothing(func() {
			f.AssertFailed(f.TryPreview("--replace", "**::nodes-cp-1"), "no healthy node can be taken out")
			assert.Empty(t, f.Cluster.WritesDuring(func() {
				f.AssertFailed(f.TryUp("--replace", "**::nodes-cp-1"), "no healthy node can be taken out")
			}))
			f.nodes[1]["generation"] = 1
			assert.Equal(t, []string{"cp-2 leaves 2"}, f.drainsDuring(func() { f.up() }))
			assert.Equal(t, []string{"cp-1 leaves 2"}, f.drainsDuring(func() { f.Up("--replace", "**::nodes-cp-1") }))
		})

		assert.Equal(t, before[2], f.server("cp-3").ID)
		assert.NotContains(t, f.serverIDs(), before[0])
		assert.NotContains(t, f.serverIDs(), before[1])
		f.AssertSettled()
	})
}

func TestAVersionThatNeverAnswersStopsAtTheFirstNodeAndARevertReplacesOnlyThat(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := servingFleet(t, 3, reading)
		untouched := []int64{f.server("cp-2").ID, f.server("cp-3").ID}

		report := f.Cluster.VisitDuring(func() {
			f.edit(Merged(sick, Inputs{"timeout": "2s"}))
			f.AssertFailed(f.TryUp(), `server "cp-1"`, "port 6443 is unhealthy", "The roll stops here")
			f.AssertFailed(f.TryUp("--continue-on-error"), "The roll stops here")
			assert.Equal(t, []string{"cp-1 sick", "cp-2 v1", "cp-3 v1"}, f.versions())

			f.group = Inputs{}
			f.up(withPreview)
		}, apiURL)[0]

		assert.Empty(t, f.Cluster.FailuresButOn(`server "cp-1`, report))
		assert.Equal(t, []string{"cp-1 v1", "cp-2 v1", "cp-3 v1"}, f.versions())
		assert.Subset(t, f.serverIDs(), untouched)
	})
}

func TestAWrongCheckCostsOneDiskAndNoMore(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := newFleet(t, 3, reading)
		f.api["services"] = []Inputs{{"listenPort": 6443, "healthCheck": Inputs{"port": 6444}}}
		f.up()
		f.awaitHealthy(0)

		f.edit(Inputs{"userData": "v2", "timeout": "2s"})
		for range 2 {
			f.AssertFailed(f.TryUp(), `server "cp-1"`, "The roll stops here")
			assert.Equal(t, []string{"cp-1 v2", "cp-2 v1", "cp-3 v1"}, f.versions())
		}
	})
}

func TestNoServerIsDrainedWhoseSuccessorCannotBeOrdered(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	f.nodes[2]["location"] = "nbg1"
	f.Cluster.SellOut("cx23", "nbg1")
	f.edit(Inputs{"image": "debain-13"})

	f.AssertRefused(`image: the project has no image "debain-13"`, "serverType: cx23 cannot be ordered in nbg1")

	delete(f.nodes[2], "location")
	f.edit(Inputs{"image": "debian-12"})
	f.Cluster.Inject(simulator.Fault{Path: anyTarget, After: func() { f.Cluster.SellOut("cx23", "fsn1") }})
	assert.Equal(t, oneByOne[:1], f.drainsDuring(func() { f.AssertFailed(f.TryUp(), "cx23 cannot be ordered in fsn1") }))
	assert.Equal(t, 3, f.healthy())
}

func TestTwoNodesRollAtATimeInTheRunThatSaysSo(t *testing.T) {
	t.Parallel()
	UnderBothReadings(t, func(t *testing.T, reading SceneOption) {
		f := servingFleet(t, 5, reading)
		f.edit(Inputs{"userData": "v2", "maxUnavailable": 2, "drainTime": "2s"})

		var drains []string
		f.losingNothing(func() { drains = f.drainsDuring(func() { f.Up() }) })

		assert.Len(t, drains, 5)
		assert.Contains(t, strings.Join(drains, ","), "leaves 3")
		assert.NotRegexp(t, "leaves [012]", strings.Join(drains, ","))
		assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2", "cp-4 v2", "cp-5 v2"}, f.versions())
	})
}

func TestNewAddressesAreRolledInPlace(t *testing.T) {
	t.Parallel()
	f := servingFleet(t, 3)
	before := f.serverIDs()
	for i, node := range f.nodes {
		node["privateIp"] = fmt.Sprint("10.0.1.", 11+i)
	}

	f.losingNothing(func() {
		assert.Equal(t, oneByOne, f.drainsDuring(func() { f.up() }))
		f.nodes[0]["publicIpv4"] = false
		assert.Equal(t, oneByOne[:1], f.drainsDuring(func() { f.up() }))
		assert.Equal(t, "", f.Output("ipv4s").(Inputs)["cp-1"])
		delete(f.nodes[0], "publicIpv4")
		assert.Equal(t, oneByOne[:1], f.drainsDuring(func() { f.up() }))
	})

	assert.Equal(t, before, f.serverIDs())
	assert.Equal(t, Inputs{"cp-1": "10.0.1.11", "cp-2": "10.0.1.12", "cp-3": "10.0.1.13"}, f.Output("privateIps"))
	assert.Equal(t, f.server("cp-1").PublicNet.IPv4.IP, f.Output("ipv4s").(Inputs)["cp-1"])
	f.UpChangesNothing("--refresh")
}
