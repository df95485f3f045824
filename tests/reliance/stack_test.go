package reliance

import (
	"context"
	"flag"
	"fmt"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pulumi/pulumi/sdk/v3/go/common/resource"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

var chosenCLI = flag.String("cli", "", "run the Pulumi CLI at this `path`, which must be absolute")

// hangLimit ends a run that a changed engine would leave waiting for ever, so that its test can still say what broke.
const hangLimit = 3 * time.Minute

// A reliance says what a test pins.
type reliance struct{ engine, dependent string }

// A stack runs programs against the probe.
type stack struct {
	t       *testing.T
	sandbox *sandbox.Stack
	probe   *probe
	// intercept applies to the next run alone.
	intercept interceptor
	// programEnded is closed when the program of the current run has ended.
	programEnded chan struct{}
}

// pin returns an empty stack for a parallel test, and explains that test's failure.
func pin(t *testing.T, r reliance) *stack {
	t.Helper()
	t.Parallel()
	box, err := sandbox.New(t.TempDir(), sandbox.Options{Bin: "../../bin", CLI: *chosenCLI})
	require.NoError(t, err)
	t.Cleanup(box.Close)
	require.NoError(t, box.UseKeyService())
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("\nThis Pulumi (%s) may no longer do this: %s\nWhat depends on it in hcloudx: %s",
				box.CLI(), r.engine, r.dependent)
		}
	})

	s := &stack{t: t, sandbox: box, probe: &probe{}}
	address := s.serve(func(server *grpc.Server) { pulumirpc.RegisterResourceProviderServer(server, s.probe) })
	box.Setenv("PULUMI_DEBUG_PROVIDERS", fmt.Sprintf("probe:%d", address.Port))
	return s
}

// serve answers on loopback until the test ends.
func (s *stack) serve(register func(*grpc.Server)) *net.TCPAddr {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(s.t, err)
	server := grpc.NewServer()
	register(server)
	go func() { _ = server.Serve(listener) }() // Ends with Stop.
	s.t.Cleanup(server.Stop)
	return listener.Addr().(*net.TCPAddr)
}

// deploy runs an update that must succeed.
func (s *stack) deploy(p program, flags ...string) outcome {
	s.t.Helper()
	result := s.up(p, flags...)
	require.NoError(s.t, result.Err)
	return result
}

func (s *stack) up(p program, flags ...string) outcome {
	return s.run(p, sandbox.Unattended("up", flags...)...)
}

func (s *stack) run(p program, args ...string) outcome {
	ended := make(chan struct{})
	s.programEnded = ended
	h := host{probe: s.probe, program: p, ended: sync.OnceFunc(func() { close(ended) })}
	address := s.serve(func(server *grpc.Server) { pulumirpc.RegisterLanguageRuntimeServer(server, h) })
	ctx, cancel := context.WithTimeout(s.t.Context(), hangLimit)
	defer cancel()

	s.probe.reset(s.intercept)
	s.intercept = nil
	result := s.sandbox.Run(ctx, append(args, "--client="+address.String())...)
	calls := s.probe.reset(nil)
	s.t.Logf("pulumi %v: %v", args, calls)
	return outcome{result, calls}
}

// stored returns the names of the resources in the state.
func (s *stack) stored() (names []string) {
	state, err := s.sandbox.State()
	require.NoError(s.t, err)
	for _, r := range state.Resources {
		names = append(names, r.URN.Name())
	}
	return names
}

// urn is that of a probe's resource that has no parent.
func urn(name string) string {
	return string(resource.NewURN(sandbox.StackName, sandbox.ProjectName, "", resourceType, name))
}

// An outcome is what one command did.
type outcome struct {
	sandbox.Result
	calls []call
}

// only lists the calls of some methods in their order, such as "Delete old".
func (o outcome) only(methods ...string) (calls []string) {
	for _, c := range o.calls {
		if slices.Contains(methods, c.method) {
			calls = append(calls, c.String())
		}
	}
	return calls
}

func (o outcome) writes() []string { return o.only("Create", "Update", "Delete") }

// first returns the first call such as "Diff guard". It is zero if there was none.
func (o outcome) first(which string) call {
	for _, c := range o.calls {
		if c.String() == which {
			return c
		}
	}
	return call{}
}
