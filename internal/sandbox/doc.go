// Package sandbox drives the real Pulumi CLI offline, in a scratch folder with its own home and state.
//
//	stack, err := sandbox.New(dir, sandbox.Options{Bin: bin, Env: sandbox.Project(endpoint, token)})
//	defer stack.Close()
//	err = stack.SetProgram(program)
//	result := stack.Up(ctx)
//
// Commands see only a few harmless variables of the caller, so no token, backend or proxy leaks in.
// Their proxy, and their Hetzner endpoint unless one is given, is a loopback server that refuses
// everything. That stops mistakes, not a program that ignores the proxy variables.
//
// Starting the CLI is slow, so the package reads and writes the backend's files wherever that equals
// running a command.
//
// It needs a Unix system.
package sandbox
