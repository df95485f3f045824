// Package reliance pins the behaviours of the Pulumi engine that hcloudx depends on and that Pulumi's manual does not
// promise. docs/architecture.md lists them.
//
// The tests run the real CLI, but not hcloudx: a small provider, the probe, records what the engine asks of it. So a
// failure here means that Pulumi has changed, and its message names the part of hcloudx to look at. To try a release:
//
//	go test ./tests/reliance -cli /absolute/path/to/pulumi
package reliance
