// Package harness runs the component through the real Pulumi engine and hcloud plugin, against the simulator.
//
// A test makes a [Cluster], which is a Hetzner project of its own, and one or more of [Stack] in it.
// The tests are in the packages beside this one, by subject.
package harness
