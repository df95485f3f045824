package node_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestBadInputIsRefusedWithItsPath(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	first, second, outside := IDText(c.ControlPlanes[0]), IDText(c.ControlPlanes[1]), c.AddServer(simulator.Server{Name: "outside"})
	s, api := c.NewStack(), c.Component(Inputs{"serverIds": []string{first}})
	s.DeclareAll(Resources{"api": api})
	s.Up()

	for refusal, in := range map[string]Inputs{
		"ip: is given beside serverId":                 {"serverId": second, "ip": "203.0.113.7"},
		"serverId: is required":                        {},
		`drainTime: "30"`:                              {"serverId": second, "drainTime": "30"},
		"is longer than the limit of 24h":              {"serverId": second, "drainTime": "2562047h"},
		"is outside network":                           {"serverId": IDText(outside)},
		"ports[0]: ":                                   {"serverId": second, "ports": []int{80}},
		"already, through that component's own inputs": {"serverId": first},
	} {
		s.DeclareAll(Resources{"api": api, "node": nodeTarget(in)})
		s.AssertRefused(refusal)
	}

	s.DeclareAll(Resources{"api": api, "node": nodeTarget(Inputs{"serverId": second}), "twin": nodeTarget(Inputs{"serverId": second})})
	s.AssertFailed(s.TryPreview(), "another NodeTarget in this stack")
	s.DeclareAll(Resources{"api": api, "node": nodeTarget(Inputs{"serverId": second, "drainTime": " 30S "})})
	s.Up()
	assert.Equal(t, c.ControlPlanes[:2], c.LoadBalancer(APIName).Servers())
}

func TestANodeWithNoRoomIsRefusedUntilTheTypeIsLarger(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(25, 1))
	s, node := c.NewStack(), nodeTarget(Inputs{"serverId": IDText(c.Workers[0])})
	s.Declare(nil)
	s.Up()

	s.DeclareAll(Resources{"api": c.Component(nil), "node": node})
	s.AssertRefused("serverId: load balancer", "has no room for", "lb11 allows 25 targets")

	s.DeclareAll(Resources{"api": c.Component(Inputs{"type": "lb21"}), "node": node})
	s.Up("--skip-preview=false")
	assert.Len(t, c.LoadBalancer(APIName).Servers(), 26)
}

func TestNewNodesThatFitOnlyOneByOneAreRefusedInThePreview(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(24, 2))
	s := c.NewStack()
	s.Declare(nil)
	s.Up()

	s.DeclareAll(withNodes(Resources{"api": c.Component(nil)}, "node-", "${api.loadBalancerId}", c.Workers...))

	assert.Equal(t, 1, TimesSaid(s.TryPreview(), "error", "has no room for"), "one of the two fits")
}

func TestAWaitOnAPortThatNothingAnswersNamesPorts(t *testing.T) {
	t.Parallel()
	c, _ := NewNamedCluster(t, WithNodes(1, 0))
	s, all := c.NewStack(), behindAPI(c, Inputs{"services": ListeningOn(8132)}, c.ControlPlanes...)
	all["node-0"].Properties["timeout"] = "5s"
	s.DeclareAll(all)
	s.AssertFailed(s.TryUp(), "If no server is meant to answer on port 8132 yet, set ports to the others", `timeout to "0s"`)

	all["node-0"].Properties["timeout"] = "0s"
	s.DeclareAll(all)
	assert.NotContains(t, s.Up().Output, "waiting: ")

	all["node-0"].Properties["ports"], all["node-0"].Properties["timeout"] = []int{6443}, nil
	s.DeclareAll(all)
	s.Up()
}

func TestANodeBehindASelectorCannotRest(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	declare := func(api Inputs, inService bool) {
		s.DeclareAll(Resources{
			"api":   c.Component(api),
			"first": nodeTarget(Inputs{"serverId": IDText(c.ControlPlanes[0]), "drainTime": "0s", "inService": inService, "minOthers": 1}),
			"other": nodeTarget(Inputs{"serverId": IDText(c.ControlPlanes[1])}),
		})
	}
	declare(nil, true)
	assert.Contains(t, WarningsOf(s.Up()), "so it cannot be drained")

	declare(nil, false)
	s.AssertRefused("so it cannot be drained", "defaultTargets")

	declare(Inputs{"defaultTargets": false}, false)
	s.Up()
	assert.Equal(t, c.ControlPlanes[1:2], c.LoadBalancer(APIName).Servers())
}

func TestASecretAddressShowsInNoMessageOfAnyComponent(t *testing.T) {
	t.Parallel()
	const ofNode, ofComponent = "203.0.113.7", "203.0.113.8"
	c := NewCluster(t)
	c.AddDedicatedServer(ofNode)
	c.AddDedicatedServer(ofComponent)
	s := c.NewStack()
	declare := func(inService bool) {
		s.DeclareAll(Resources{
			"api":   c.Component(Inputs{"targetIps": []any{sandbox.Secret(ofComponent)}}),
			"metal": nodeTarget(Inputs{"ip": sandbox.Secret(ofNode)}),
			"cloud": nodeTarget(Inputs{"serverId": IDText(c.ControlPlanes[0]), "inService": inService}),
		})
	}
	declare(true)
	s.AssertHidden(ofNode, s.Up("--diff"))
	c.StopDedicatedServer(ofNode)
	c.StopDedicatedServer(ofComponent)

	declare(false)
	for _, run := range []sandbox.Result{s.TryPreview(), s.TryUp()} {
		s.AssertFailed(run, "minOthers: ", "a dedicated server")
		s.AssertHidden(ofNode, run)
		s.AssertHidden(ofComponent, run)
	}
}

func TestAFailedWaitCancelsNoOtherComponent(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(2, 0))
	c.SetHealthOf("unhealthy", c.ControlPlanes[0])
	s, all := c.NewStack(), behindAPI(c, nil, c.ControlPlanes...)
	all["node-0"].Properties["timeout"], all["node-1"].Properties["ports"] = "2s", []int{6443}
	all["other"] = c.Component(Inputs{"name": "other", "waitForHealthy": Inputs{"minTargets": 2, "timeout": "6s"}})
	all["gate"] = Gate(Inputs{"minTargets": 2, "timeout": "4s"})
	s.DeclareAll(all)

	failed := s.TryUp()

	s.AssertFailed(failed, "The roll stops here")
	assert.NotContains(t, failed.Output, "code = Canceled")
}
