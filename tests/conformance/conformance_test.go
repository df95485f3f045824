//go:build conformance

package conformance

import (
	"testing"
	"time"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const downloadsAProvider = "it downloads an older release of the provider"

var loadBalancerSuite = suite{name: "loadbalancer", passes: 20, leftOut: map[string]string{
	"TestAccLoadBalancerTargetResource_IPTarget": "Hetzner skips it everywhere, for want of a dedicated server",
}}

// suites must be read before they are added: a test may reach beyond the API. docs/simulator.md repeats this table.
var suites = []suite{
	{name: "server", passes: 23, leftOut: map[string]string{
		"TestAccServerResource_PrivateNetworkBastion": "it opens SSH connections to a server's address, so it must never run",
		"TestAccServerResource_RemoveDatacenter":      downloadsAProvider,
		"TestAccServerActions":                        "it needs Terraform's action blocks, which OpenTofu lacks",
	}},
	loadBalancerSuite,
	{name: "network", passes: 8, leftOut: map[string]string{
		"TestAccNetworkSubnetResource_VSwitch": "Hetzner skips it everywhere, for want of a vSwitch",
	}},
	{name: "primaryip", passes: 8, leftOut: map[string]string{
		"TestAccPrimaryIPResource_RemoveDatacenter": downloadsAProvider,
	}},
	{name: "rdns", passes: 5, leftOut: map[string]string{
		"TestAccRDNSResource_Server_UpgradePluginFramework":       downloadsAProvider,
		"TestAccRDNSResource_PrimaryIP_UpgradePluginFramework":    downloadsAProvider,
		"TestAccRDNSResource_FloatingIP_UpgradePluginFramework":   downloadsAProvider,
		"TestAccRDNSResource_LoadBalancer_UpgradePluginFramework": downloadsAProvider,
	}},
	{name: "firewall", passes: 8},
	{name: "volume", passes: 9},
	{name: "floatingip", passes: 6},
	{name: "certificate", passes: 5},
	{name: "zone", passes: 4},
	{name: "zonerrset", passes: 4},
	{name: "zonerecord", passes: 2},
	{name: "image", passes: 5},
	{name: "snapshot", passes: 1},
	{name: "placementgroup", passes: 3},
}

// actionTime is just under the provider's first poll, so that actions overlap and none is polled twice.
const actionTime = 400 * time.Millisecond

var readings = map[string]simulator.Options{
	"address-first":  {AddressFirst: true},
	"hopeful-health": {HopefulHealth: true},
	"slow-deletion":  {SlowDeletion: true, ActionTime: actionTime},
	"target-lock":    {TargetLock: true, NoProgress: true, ActionTime: actionTime},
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
