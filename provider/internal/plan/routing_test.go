package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhatARunDoesToTheRouteToTheTargets(t *testing.T) {
	private := []spec.Target{plantest.Selector(plantest.DefaultSelector)}
	public := []spec.Target{{Kind: spec.SelectorTarget, Value: plantest.DefaultSelector}}
	noNetwork, pinned := inputs{"subnetId": nil}, inputs{"privateIp": "10.0.1.200"}
	publicTargets := inputs{"privateTargets": false}
	for name, tc := range map[string]struct {
		from, to     inputs
		want         plan.Routing
		dropsTargets bool
	}{
		"nothing changes":              {nil, nil, plan.Routing{}, false},
		"its own address is pinned":    {nil, inputs{"privateIp": "10.0.1.254"}, plan.Routing{}, false},
		"the pin is removed":           {pinned, nil, plan.Routing{}, false},
		"another address is pinned":    {nil, pinned, plan.Routing{Attaches: true, Detaches: true}, true},
		"it joins a network":           {noNetwork, nil, plan.Routing{Attaches: true, Rerouted: private}, true},
		"it joins with public targets": {noNetwork, publicTargets, plan.Routing{Attaches: true}, false},
		"it leaves the network": {
			nil, noNetwork, plan.Routing{Detaches: true, LeavesNetwork: true, Rerouted: public}, true,
		},
		"the targets turn public":  {nil, publicTargets, plan.Routing{Rerouted: public}, true},
		"the targets turn private": {publicTargets, nil, plan.Routing{Rerouted: private}, true},
		"it goes private":          {nil, inputs{"publicInterface": false}, plan.Routing{GoesPrivate: true}, false},
		"it goes public":           {inputs{"publicInterface": false}, nil, plan.Routing{}, false},
		"the subnet is unknown":    {nil, inputs{"subnetId": plantest.Unknown}, plan.Routing{Unknown: true}, false},
		"the pin is unknown":       {nil, inputs{"privateIp": plantest.Unknown}, plan.Routing{Unknown: true}, false},
		"the route is unknown":     {nil, inputs{"privateTargets": plantest.Unknown}, plan.Routing{}, false},
	} {
		t.Run(name, func(t *testing.T) {
			made := change(t, tc.from, tc.to)
			assert.Equal(t, tc.want, made.Routing)
			assert.Equal(t, tc.dropsTargets, made.DropsTargets())
		})
	}
}

func TestAnotherSubnetLeavesTheNetworkOnlyIfItIsInAnother(t *testing.T) {
	c := plantest.NewCluster(t, 1, 0, "10.0.1.0/24", "10.0.2.0/24")
	elsewhere := spec.FormatID(c.AddHybridNetwork()) + "-10.1.1.0/24"
	c.Deploy(nil)

	for subnet, leaves := range map[string]bool{c.Subnet("10.0.2.0/24"): false, elsewhere: true} {
		want := plan.Routing{Attaches: true, Detaches: true, LeavesNetwork: leaves}
		assert.Equal(t, want, planned(c, inputs{"subnetId": subnet}).Routing, subnet)
	}
}

func TestANewLoadBalancerHasNoRouteToChange(t *testing.T) {
	assert.Zero(t, planned(plantest.NewCluster(t, 1, 0), nil).Routing)
}
