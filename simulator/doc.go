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
// Load balancers carry real connections. [Cloud.AddBackend] says what answers
// on the servers, and [Cloud.DialContext] and [Cloud.Proxy] are the ways in.
//
// # Design
//
// Requests are handled one at a time. A handler checks everything before it
// changes anything, so a refusal leaves no trace. An accepted change is visible
// at once; its action only reports "running" until its time is up.
//
// The project stores each fact once. Whatever follows from other facts, such
// as a network's members or the servers behind a selector, is worked out when
// it is read.
//
// Probes and connections run beside the API, in package internal/traffic. It
// never sees the project, only a description that each request leaves behind.
//
// # Limits
//
// No server boots. The behaviour comes from Hetzner's documents and test
// suites, not from a comparison with a live account. Where those are silent the
// simulator guesses: docs/simulator.md lists each guess, and [Options] can
// reverse three of them.
package simulator
