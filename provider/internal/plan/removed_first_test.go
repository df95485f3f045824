package plan_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plan"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhichPartsARunRemovesBeforeItAddsOthers(t *testing.T) {
	larger, dedicated := inputs{"type": "lb21"}, inputs{"targetIps": []string{"203.0.113.7"}}
	redirect := inputs{"services": []inputs{{
		"listenPort": 443, "protocol": "https", "certificateIds": []string{"7"}, "http": inputs{"redirectHttp": true},
	}}}
	for name, tc := range map[string]struct {
		from, to inputs
		want     plan.Capacity
	}{
		"a port changes with a slot to spare": {ports(81, 82, 83), ports(81, 82, 84), plan.Capacity{}},
		"a port changes with every slot in use": {
			ports(81, 82, 83, 84), ports(81, 82, 83, 85), plan.Capacity{RemovedFirst: services(84)},
		},
		"the type shrinks along with the services": {
			plantest.Merged(larger, ports(81, 82, 83, 84, 85)),
			ports(81, 82, 83, 84),
			plan.Capacity{RemovedFirst: services(85), Shrinks: true},
		},
		"a redirect needs port 80": {ports(80), redirect, plan.Capacity{RemovedFirst: services(80)}},
		"old and new targets fit":  {nil, selecting("pool=a"), plan.Capacity{}},
		"old and new targets do not fit": {
			selecting("pool=a"), selecting("pool=b"), plan.Capacity{RemovedFirst: selector("pool=a"), Crowded: true},
		},
		"a larger type makes room": {
			selecting("pool=a"), plantest.Merged(larger, selecting("pool=b")), plan.Capacity{},
		},
		"a new load balancer has room": {
			selecting("pool=a"), plantest.Merged(inputs{"location": "nbg1"}, selecting("pool=b")), plan.Capacity{},
		},
		"a public address goes with the public interface": {
			dedicated,
			inputs{"publicInterface": false},
			plan.Capacity{RemovedFirst: spec.Parts{spec.Target{Kind: spec.IPTarget, Value: "203.0.113.7"}.Part()}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := change(t, tc.from, tc.to).Capacity
			assert.ElementsMatch(t, tc.want.RemovedFirst, got.RemovedFirst)
			assert.Equal(t, tc.want.Crowded, got.Crowded, "Crowded")
			assert.Equal(t, tc.want.Shrinks, got.Shrinks, "Shrinks")
		})
	}
}
