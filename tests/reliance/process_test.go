package reliance

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pulumi/pulumi/sdk/v3/go/pulumi"
	"github.com/pulumi/pulumi/sdk/v3/go/pulumi/provider"
	pulumirpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	pluginFile = "pulumi-resource-probe"
	// logVariable names the file in which a plugin process notes its calls.
	logVariable = "PROBE_LOG"
)

// TestMain lets the test binary act as a plugin. An attached probe cannot show when the engine starts a process.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != pluginFile {
		m.Run()
		return
	}
	err := provider.Main("probe", func(*provider.HostClient) (pulumirpc.ResourceProviderServer, error) {
		p := &probePlugin{probe: &probe{intercept: logWithProcessID}}
		p.components.Store("balancer", constructor(func(c *scope) error {
			c.urnOf(c.resource("new", nil))
			return nil
		}))
		return p, nil
	})
	if err != nil {
		log.Fatal(err)
	}
}

// probePlugin gives its children its own provider reference, as hcloudx does.
type probePlugin struct {
	*probe
	reference string
}

func (p *probePlugin) Configure(
	ctx context.Context, req *pulumirpc.ConfigureRequest,
) (*pulumirpc.ConfigureResponse, error) {
	p.reference = req.GetUrn() + "::" + req.GetId()
	return p.probe.Configure(ctx, req)
}

func (p *probePlugin) Construct(
	ctx context.Context, req *pulumirpc.ConstructRequest,
) (*pulumirpc.ConstructResponse, error) {
	req.Providers = map[string]string{"probe": p.reference}
	return p.probe.Construct(ctx, req)
}

func logWithProcessID(_ context.Context, c call) error {
	file, err := os.OpenFile(os.Getenv(logVariable), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, os.Getpid(), c)
	return errors.Join(err, file.Close())
}

// useProcesses has the engine start the probe by itself. It returns a function that lists the calls of each process.
func (s *stack) useProcesses() (callsByProcess func() [][]string) {
	dir := s.t.TempDir()
	self, err := os.Executable()
	require.NoError(s.t, err)
	require.NoError(s.t, os.Symlink(self, filepath.Join(dir, pluginFile)))
	s.sandbox.Setenv("PULUMI_DEBUG_PROVIDERS", "")
	s.sandbox.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	s.sandbox.Setenv(logVariable, filepath.Join(dir, "calls"))

	return func() (processes [][]string) {
		text, err := os.ReadFile(filepath.Join(dir, "calls"))
		require.NoError(s.t, err)
		last := ""
		for line := range strings.Lines(string(text)) {
			process, c, _ := strings.Cut(strings.TrimSpace(line), " ")
			if process != last {
				processes, last = append(processes, nil), process
			}
			processes[len(processes)-1] = append(processes[len(processes)-1], c)
		}
		return processes
	}
}

func TestOnePluginProcessServesAWholeRunAndNoOther(t *testing.T) {
	s := pin(t, reliance{
		engine: "One plugin process serves a component, the children that name its provider, and their deletions, " +
			"for a whole preview or update. The update after a preview gets a new process.",
		dependent: "The components and their internal resources share look-ups, claims and the list of draining " +
			"nodes in memory. Nothing that a preview has assumed reaches the update.",
	})
	callsByProcess := s.useProcesses()
	s.deploy(func(s *scope) { s.resource("old", nil) })

	s.deploy(func(s *scope) {
		s.check(s.ctx.RegisterRemoteComponentResource(componentType, "balancer", nil, &pulumi.ResourceState{}))
	}, "--skip-preview=false")

	assert.Equal(t, [][]string{
		{"Create old"},
		{"PreviewCreate new", "Construct balancer"},
		{"Create new", "Construct balancer", "Delete old"},
	}, callsByProcess())
}
