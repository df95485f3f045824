// Package conformance judges the simulator with tests that this project did not write:
// the acceptance tests that Hetzner runs against its real API.
//
// It needs OpenTofu on PATH, which `make conformance` sees to. To run one suite:
//
//	go test -tags conformance ./tests/conformance -run /firewall
package conformance
