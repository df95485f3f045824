// Package examples runs every program in examples/ through the real engine against the simulator, and checks the
// documentation's code against them:
//
//	go test -tags examples ./tests/examples
//
// The SDKs are packed and installed as a user would, in a copy of the checkout. That needs npm, Python and their
// registries. Programs are loaded through the Automation API, so no language host is needed but YAML's.
package examples
