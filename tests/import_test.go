package tests_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// Importing a target that the state holds removes the live one, in a run that succeeds. These tests go wherever a run might.

// upWithoutRefusal asserts that Hetzner takes every write of an `up`, and that the state then matches the cloud.
func (s *stack) upWithoutRefusal() {
	s.t.Helper()
	s.cluster.ClearRequests()
	s.up()
	for _, write := range s.cluster.Writes() {
		if request := write.Method + " " + write.Path; request != tokenProbe {
			assert.Less(s.t, write.Status, http.StatusBadRequest, request)
		}
	}
	s.upChangesNothing("--refresh")
}

func TestAHealthyRunSendsNoWriteThatHetznerRefuses(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(3, 2))
	s := c.stack()
	first := inputs{"serverIds": idTexts(c.controlPlanes...), "labelSelectors": []string{"role in (worker, spare)"}, "publicInterface": false}

	for _, step := range []struct {
		in   inputs
		want []int64
	}{
		{first, append(c.controlPlanes, c.workers...)},
		{inputs{"serverIds": idTexts(c.controlPlanes[0], c.workers[0]), "publicInterface": false}, []int64{c.controlPlanes[0], c.workers[0]}},
		{first, append(c.controlPlanes, c.workers...)},
	} {
		s.declare(step.in)
		s.upWithoutRefusal()
		assert.Equal(t, step.want, c.loadBalancer(apiName).servers())
	}
}

func TestImportedTargetsReturnOnAReplacedLoadBalancer(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	require.Equal(t, "import", s.up().StepsOf(targetType)[0].Op)

	s.declare(inputs{"location": "nbg1"})
	s.up()

	assert.Equal(t, "nbg1", c.loadBalancer(apiName).Location.Name)
	c.assertServesAPI("10.0.1.254")
	s.upChangesNothing("--refresh")
}

func TestAStackOfTheFirstReleaseKeepsItsTargetsWhenItGainsOneAndIsReplaced(t *testing.T) {
	t.Parallel()
	s, program := restoreStack(t, filepath.Join(releasesDir, "v0.1.0-replaced-service"))
	c, api := s.cluster, program.Resources["api"].Properties
	before := c.loadBalancer(apiName).servers()
	require.NotEmpty(t, before)

	api["labelSelectors"] = []string{defaultSelector, "pool=spare"}
	s.program(program)
	s.upWithoutRefusal()
	assert.Equal(t, before, c.loadBalancer(apiName).servers())

	api["location"] = "hel1"
	s.program(program)
	s.up()
	assert.Equal(t, before, c.loadBalancer(apiName).servers())
	assert.Len(t, c.loadBalancer(apiName).Targets, 2)
	s.upChangesNothing("--refresh")
}

func TestATargetThatAKilledRunRemovedReturnsWhenItIsDeclaredAgain(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	all := inputs{"serverIds": idTexts(c.controlPlanes...)}
	s.declare(all)
	s.up()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes[1:]...)})
	s.failed(s.runStoppedAfter("up", simulator.Fault{Path: "/load_balancers/*/actions/remove_target"}, (*sandbox.Command).Kill))
	s.succeeded(s.Run(t.Context(), "cancel", "--yes"))

	s.declare(all)
	s.upWithoutRefusal()

	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
}

func TestReplacingTheLockAndTheAddressOfAnAdoptedLoadBalancerKeepsItsTargets(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.AddLoadBalancer(simulator.LoadBalancer{Name: apiName, Network: c.network})
	s := c.stack()
	s.declare(inputs{"adopt": apiName, "serverIds": idTexts(c.controlPlanes[0])})
	s.up()
	s.declare(inputs{"adopt": apiName, "serverIds": idTexts(c.controlPlanes...)})
	s.up()

	assertNothingTakenOff(t, c.effectsOf(func() { s.up("--replace", "**::api-lock", "--replace", "**::api-address") }))

	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
}

func TestAPlanWithoutTheExperimentalSwitchStopsOnlyTheFirstRun(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	plan := filepath.Join(t.TempDir(), "plan.json")
	s.preview("--save-plan", plan)
	s.failed(s.Up(t.Context(), "--plan", plan), "violates plan: importID changed")
	made := c.loadBalancer(apiName).ID

	s.Setenv("PULUMI_EXPERIMENTAL", "true")
	s.preview("--save-plan", plan)
	s.up("--plan", plan)

	assert.Equal(t, made, c.loadBalancer(apiName).ID)
	c.assertServesAPI("10.0.1.254")
	s.settled()
}
