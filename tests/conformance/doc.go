// Package conformance judges the simulator with tests that this project did not write:
// the load balancer acceptance tests that Hetzner runs against its real API.
//
// It needs OpenTofu on PATH:
//
//	go test -tags conformance ./tests/conformance
package conformance
