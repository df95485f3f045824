package harness

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

const (
	Checkout = "../.."
	binDir   = Checkout + "/bin"
)

// The types of the component's children.
const (
	LoadBalancerType = "hcloud:index/loadBalancer:LoadBalancer"
	AttachmentType   = "hcloud:index/loadBalancerNetwork:LoadBalancerNetwork"
	ServiceType      = "hcloud:index/loadBalancerService:LoadBalancerService"
	TargetType       = "hcloud:index/loadBalancerTarget:LoadBalancerTarget"
)

var OutputNames = []string{
	"loadBalancerId", "name", "location", "ipv4", "ipv6", "privateIp", "endpoint", "privateEndpoint",
	"joinEndpoint", "networkId", "certSans", "serviceAnnotations", "controlPlaneNodeLabels",
}

type (
	Inputs    = map[string]any
	Resources = map[string]sandbox.Resource
)

// buildPlugin also lists the plugin's folders. `go test` notes what a test reads, so it then
// caches no result across an edit to the plugin, which no test imports.
var buildPlugin = sync.OnceValue(func() error {
	_, mainErr := os.Stat(Checkout + "/main.go")
	_, schemaErr := os.Stat(Checkout + "/schema.json")
	walkErr := filepath.WalkDir(Checkout+"/provider", func(_ string, _ fs.DirEntry, err error) error { return err })
	return errors.Join(mainErr, schemaErr, walkErr, sandbox.BuildPlugin(context.Background(), Checkout))
})

// Stack is a Pulumi stack. Its commands fail the test on an error, except for those that start with Try.
type Stack struct {
	*sandbox.Stack
	T       *testing.T
	Cluster *Cluster
}

// Declare makes the program one component, "api", and exports its outputs. See [Cluster.Component] for defaults.
func (s *Stack) Declare(in Inputs) {
	s.T.Helper()
	s.DeclareAll(Resources{"api": s.Cluster.Component(in)})
}

// DeclareAll makes the program these resources, and exports the outputs of "api" if that is among them.
func (s *Stack) DeclareAll(all Resources) {
	s.T.Helper()
	outputs := map[string]any{}
	if _, ok := all["api"]; ok {
		for _, name := range OutputNames {
			outputs[name] = "${api." + name + "}"
		}
	}
	s.DeclareProgram(sandbox.Program{Resources: all, Outputs: outputs})
}

func (s *Stack) DeclareProgram(p sandbox.Program) {
	s.T.Helper()
	require.NoError(s.T, s.SetProgram(p))
}

func (s *Stack) config(key, value string, flags ...string) {
	s.T.Helper()
	require.NoError(s.T, s.SetConfig(s.T.Context(), key, value, flags...))
}

func (s *Stack) TryPreview(flags ...string) sandbox.Result {
	return s.Stack.Preview(s.T.Context(), flags...)
}

func (s *Stack) Preview(flags ...string) sandbox.Result {
	s.T.Helper()
	return s.Succeeded(s.TryPreview(flags...))
}

func (s *Stack) TryUp(flags ...string) sandbox.Result { return s.Stack.Up(s.T.Context(), flags...) }

func (s *Stack) Up(flags ...string) sandbox.Result {
	s.T.Helper()
	return s.Succeeded(s.TryUp(flags...))
}

func (s *Stack) tryRefresh(flags ...string) sandbox.Result {
	return s.Stack.Refresh(s.T.Context(), flags...)
}

func (s *Stack) Refresh(flags ...string) sandbox.Result {
	s.T.Helper()
	return s.Succeeded(s.tryRefresh(flags...))
}

func (s *Stack) TryDestroy(flags ...string) sandbox.Result {
	return s.Stack.Destroy(s.T.Context(), flags...)
}

func (s *Stack) Destroy(flags ...string) sandbox.Result {
	s.T.Helper()
	return s.Succeeded(s.TryDestroy(flags...))
}

func (s *Stack) Succeeded(result sandbox.Result) sandbox.Result {
	s.T.Helper()
	require.NoError(s.T, result.Err)
	return result
}

// AssertFailed asserts that a command failed, and that its output holds each fragment.
func (s *Stack) AssertFailed(result sandbox.Result, fragments ...string) {
	s.T.Helper()
	require.Error(s.T, result.Err, result.Output)
	for _, fragment := range fragments {
		// assert.Contains would print the whole output on one line.
		if !strings.Contains(result.Output, fragment) {
			assert.Fail(s.T, fmt.Sprintf("the output lacks %q", fragment), result.Output)
		}
	}
}

// AssertRefused asserts that preview and `up --skip-preview` both fail with each fragment, and write nothing.
func (s *Stack) AssertRefused(fragments ...string) {
	s.T.Helper()
	assert.Empty(s.T, s.Cluster.WritesDuring(func() {
		s.AssertFailed(s.TryPreview(), fragments...)
		s.AssertFailed(s.TryUp(), fragments...)
	}))
}

// AssertSettled asserts that a preview shows no change.
func (s *Stack) AssertSettled(flags ...string) {
	s.T.Helper()
	preview := s.Preview(flags...)
	assert.Empty(s.T, preview.Changes(), preview.Output)
}

// UpChangesNothing asserts that `up` takes no step and writes nothing.
func (s *Stack) UpChangesNothing(flags ...string) {
	s.T.Helper()
	assert.Empty(s.T, s.Cluster.WritesDuring(func() {
		up := s.Up(flags...)
		assert.Empty(s.T, up.Changes(), up.Output)
	}))
}

// Output returns a stack output, as JSON decodes it.
func (s *Stack) Output(name string) any {
	s.T.Helper()
	outputs, err := s.Outputs()
	require.NoError(s.T, err)
	require.Contains(s.T, outputs, name)
	return outputs[name]
}

var (
	ChosenCLI    = flag.String("cli", "", "run the Pulumi CLI at this `path`, which must be absolute")
	chosenPlugin = flag.String("plugin", "", "run the hcloudx plugin in this `folder`, which must be absolute")
	allHopeful   = flag.Bool("hopeful", false, "let every simulator report a new target as healthy until its check has failed")
)

// failOnRaces fails the test at its end if a plugin that was built with the race detector has reported anything.
func (s *Stack) failOnRaces() {
	prefix := filepath.Join(s.T.TempDir(), "race")
	s.Setenv("GORACE", "atexit_sleep_ms=0 log_path="+prefix)
	s.T.Cleanup(func() {
		logs, _ := filepath.Glob(prefix + ".*")
		for _, log := range logs {
			report, _ := os.ReadFile(log)
			s.T.Errorf("the plugin has a data race:\n%s", report)
		}
	})
}

// Forget takes a resource and what depends on it out of the state.
func (s *Stack) Forget(urn string) {
	s.T.Helper()
	s.Succeeded(s.Run(s.T.Context(), "state", "delete", "--yes", "--force", "--target-dependents", urn))
}

func (s *Stack) AssertOutputs(want map[string]any) {
	s.T.Helper()
	for name, value := range want {
		assert.Equal(s.T, value, s.Output(name), name)
	}
}
