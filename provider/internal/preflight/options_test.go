package preflight_test

import (
	"testing"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
)

func TestAResourceOptionRefusesWhatWouldRemoveAPart(t *testing.T) {
	protected, public := plan.Options{Protected: true}, inputs{"privateTargets": false}
	rerouting := []string{"privateTargets: ", "the protect option forbids", "Set privateTargets to false"}
	for name, tc := range map[string]struct {
		options  plan.Options
		from, to inputs
		want     []string
	}{
		"a service that must make room": {
			protected,
			inputs{"services": plantest.ListeningOn(81, 82, 83, 84)},
			inputs{"services": plantest.ListeningOn(81, 82, 83, 85)},
			[]string{"1 of the old services and targets must go first to make room, which the protect option forbids"},
		},
		"targets that are told to take the network": {protected, public, inputs{"privateTargets": true}, rerouting},
		"targets that take the network by default":  {protected, public, nil, rerouting},
		"a retained load balancer that moves": {
			plan.Options{Retained: true},
			nil,
			inputs{"location": "hel1"},
			[]string{"location: going from fsn1 to hel1", "retainOnDelete"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := plantest.NewCluster(t, 3, 1)
			targets := inputs{
				"labelSelectors": []string{plantest.DefaultSelector}, "serverIds": plantest.IDs(c.Workers...),
			}
			c.Deploy(plantest.Merged(targets, tc.from))
			c.Stack.Options = tc.options
			c.AssertRefused(plantest.Merged(targets, tc.to), tc.want...)
		})
	}
}
