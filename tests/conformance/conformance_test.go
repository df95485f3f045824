//go:build conformance

package conformance

import (
	"testing"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var loadBalancerSuite = suite{name: "loadbalancer", passes: 20, leftOut: map[string]string{
	"TestAccLoadBalancerTargetResource_IPTarget": "Hetzner skips it everywhere, for want of a dedicated server",
}}

var suites = []suite{loadBalancerSuite}

// actionTime is just under the provider's first poll, so that actions overlap and none is polled twice.
const actionTime = 400 * time.Millisecond

var readings = map[string]simulator.Options{
	"address-first": {AddressFirst: true},
	"slow-deletion": {SlowDeletion: true, ActionTime: actionTime},
	"target-lock":   {TargetLock: true, ActionTime: actionTime},
}

func TestHetznersAcceptanceTestsPass(t *testing.T) {
	r := newRunner(t, suites)
	for _, s := range suites {
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			r.run(t, s, simulator.Options{})
		})
	}
	for name, options := range readings {
		t.Run(loadBalancerSuite.name+"-"+name, func(t *testing.T) {
			t.Parallel()
			r.run(t, loadBalancerSuite, options)
		})
	}
}
