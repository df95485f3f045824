package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
)

func TestWhichPortsMustServeAfterARun(t *testing.T) {
	both := []int{6443, 8080}
	for name, tc := range map[string]struct {
		change inputs
		want   []int
	}{
		"nothing changes":              {nil, nil},
		"a setting changes":            {inputs{"type": "lb21"}, nil},
		"a port is added":              {ports(8080, 9090), nil},
		"a port is removed":            {ports(), nil},
		"a target is added":            {selecting(plantest.DefaultSelector, "pool=a"), nil},
		"the targets are swapped":      {selecting("pool=a"), both},
		"the address changes":          {inputs{"privateIp": "10.0.1.200"}, both},
		"the route changes":            {inputs{"privateTargets": false}, both},
		"it goes private":              {inputs{"publicInterface": false}, both},
		"it is replaced":               {inputs{"location": "nbg1"}, both},
		"the targets are unknown":      {inputs{"labelSelectors": plantest.Unknown}, both},
		"the route is unknown":         {inputs{"privateTargets": plantest.Unknown}, both},
		"a protocol changes":           {on8080(inputs{"protocol": "http"}), []int{8080}},
		"a port goes with the targets": {plantest.Merged(ports(), selecting("pool=a")), []int{6443}},
		"traffic may stop": {
			plantest.Merged(selecting("pool=a"), inputs{"waitForHealthy": inputs{"minTargets": 0}}), nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			made := change(t, ports(8080), plantest.Merged(ports(8080), tc.change))
			assert.ElementsMatch(t, both, made.Serving)
			assert.ElementsMatch(t, tc.want, made.MustServe())
		})
	}
}

func TestAPortThatDoesNotServeIsNeitherWaitedForNorTried(t *testing.T) {
	c := plantest.NewCluster(t, 1, 1)
	c.Deploy(ports(8080))
	c.SetHealth(c.ControlPlanes[0], 8080, "unhealthy", "")

	made := planned(c, plantest.Merged(on8080(inputs{"destinationPort": 80}), selecting(plantest.WorkerSelector)))

	assert.Equal(t, []int{6443}, made.MustServe())
	assert.Empty(t, triedPorts(made))
}

func TestAnUndeclaredPortMustServeUnlessItGoesWithTheLoadBalancer(t *testing.T) {
	c := plantest.NewCluster(t, 1, 1)
	c.AddServices(c.Deploy(nil).ID, 22)

	assert.ElementsMatch(t, []int{22, 6443}, planned(c, selecting(plantest.WorkerSelector)).MustServe())
	assert.Equal(t, []int{6443}, planned(c, inputs{"location": "nbg1"}).MustServe())
}

// triedPorts returns the port that each of a plan's trials probes.
func triedPorts(made *plan.Plan) (probed []int) {
	for _, service := range made.Spec.Listeners {
		for _, trial := range made.TrialsOf(service) {
			probed = append(probed, trial.HealthCheck.Value.Port.Value)
		}
	}
	return probed
}

func TestWhichChangesOfAServiceGetATrial(t *testing.T) {
	redirected := on8080(inputs{"destinationPort": 80})
	for name, tc := range map[string]struct {
		to     inputs
		probed []int
	}{
		"nothing changes":    {ports(8080), nil},
		"a new port":         {ports(8080, 9090), nil},
		"the check's timing": {on8080(inputs{"healthCheck": inputs{"retries": 5}}), nil},
		"the destination":    {redirected, []int{80}},
		"the check's port":   {on8080(inputs{"healthCheck": inputs{"port": 81}}), []int{81}},
		"the PROXY protocol": {on8080(inputs{"proxyProtocol": true}), []int{8080}},
		"the check's port and the destination": {
			on8080(inputs{"destinationPort": 80, "healthCheck": inputs{"port": 81}}), []int{81, 80},
		},
		"the destination and the location": {plantest.Merged(redirected, inputs{"location": "nbg1"}), []int{80}},
		"the destination, when traffic may stop": {
			plantest.Merged(redirected, inputs{"waitForHealthy": inputs{"minTargets": 0}}), nil,
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, tc.probed, triedPorts(change(t, ports(8080), tc.to))) })
	}
}

func TestATrialListensOnAPortThatIsNeitherLiveNorDeclared(t *testing.T) {
	to := inputs{"services": []inputs{{"listenPort": 80, "destinationPort": 81}, {"listenPort": 65534}}}
	made := change(t, ports(80, 65535), to)

	trials := made.TrialsOf(made.Spec.Listeners[0])

	require.Len(t, trials, 1)
	assert.Equal(t, 65533, trials[0].ListenPort.Value)
}
