// Package simulator is a stateful Hetzner Cloud API for tests: one project,
// held in memory and served on loopback.
//
//	cloud := simulator.Start(simulator.Options{})
//	defer cloud.Close()
//	cloud.AddServer(simulator.Server{Name: "cp-1"})
//	// Run anything with HCLOUD_ENDPOINT=cloud.Endpoint() and HCLOUD_TOKEN=simulator.Token.
//
// A test sets a scene with the Add methods, disturbs requests with
// [Cloud.Inject], and reads the outcome with [Cloud.LoadBalancers] and
// [Cloud.Requests]. Scene methods obey the same rules as the API, and panic on
// a scene that Hetzner would not allow. Every method is safe for concurrent use.
//
// # Design
//
// Requests are handled one at a time. A handler checks everything before it
// changes anything, so a refusal leaves no trace. An accepted change is visible
// at once; its action only reports "running" until its time is up, which is
// why no goroutine works in the background.
//
// The project stores each fact once. Whatever follows from other facts, such
// as a network's members or the servers behind a selector, is worked out when
// it is read.
//
// # Limits
//
// No packet is balanced and no server boots. The behaviour comes from
// Hetzner's documents and test suites, not from a comparison with a live
// account. Where those are silent the simulator guesses: docs/simulator.md
// lists each guess, and [Options] can reverse three of them.
package simulator
