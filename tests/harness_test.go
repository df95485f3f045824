// Package tests_test runs the component through the real Pulumi engine and hcloud plugin, against the simulator.
//
// A test makes a [cluster], which is a Hetzner project of its own, and one or more of [stack] in it.
package tests_test

import (
	"context"
	"errors"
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
	checkout = "../.."
	binDir   = checkout + "/bin"
)

// The types of the component's children.
const (
	loadBalancerType = "hcloud:index/loadBalancer:LoadBalancer"
	attachmentType   = "hcloud:index/loadBalancerNetwork:LoadBalancerNetwork"
	serviceType      = "hcloud:index/loadBalancerService:LoadBalancerService"
	targetType       = "hcloud:index/loadBalancerTarget:LoadBalancerTarget"
)

var outputNames = []string{
	"loadBalancerId", "name", "location", "ipv4", "ipv6", "privateIp", "endpoint", "privateEndpoint",
	"certSans", "serviceAnnotations", "controlPlaneNodeLabels",
}

type (
	inputs    = map[string]any
	resources = map[string]sandbox.Resource
)

// buildPlugin also lists the plugin's folders. `go test` notes what a test reads, so it then
// caches no result across an edit to the plugin, which no test imports.
var buildPlugin = sync.OnceValue(func() error {
	_, mainErr := os.Stat(checkout + "/main.go")
	_, schemaErr := os.Stat(checkout + "/schema.json")
	walkErr := filepath.WalkDir(checkout+"/provider", func(_ string, _ fs.DirEntry, err error) error { return err })
	return errors.Join(mainErr, schemaErr, walkErr, sandbox.BuildPlugin(context.Background(), checkout))
})

// stack is a Pulumi stack. Its commands fail the test on an error, except for those that start with Try.
type stack struct {
	*sandbox.Stack
	t       *testing.T
	cluster *cluster
}

// declare makes the program one component, "api", and exports its outputs. See [cluster.component] for defaults.
func (s *stack) declare(in inputs) {
	s.t.Helper()
	s.declareAll(resources{"api": s.cluster.component(in)})
}

// declareAll makes the program these resources, and exports the outputs of "api" if that is among them.
func (s *stack) declareAll(all resources) {
	s.t.Helper()
	outputs := map[string]any{}
	if _, ok := all["api"]; ok {
		for _, name := range outputNames {
			outputs[name] = "${api." + name + "}"
		}
	}
	s.program(sandbox.Program{Resources: all, Outputs: outputs})
}

func (s *stack) program(p sandbox.Program) {
	s.t.Helper()
	require.NoError(s.t, s.SetProgram(p))
}

func (s *stack) config(key, value string, flags ...string) {
	s.t.Helper()
	require.NoError(s.t, s.SetConfig(s.t.Context(), key, value, flags...))
}

func (s *stack) tryPreview(flags ...string) sandbox.Result {
	return s.Stack.Preview(s.t.Context(), flags...)
}

func (s *stack) preview(flags ...string) sandbox.Result {
	s.t.Helper()
	return s.succeeded(s.tryPreview(flags...))
}

func (s *stack) tryUp(flags ...string) sandbox.Result { return s.Stack.Up(s.t.Context(), flags...) }

func (s *stack) up(flags ...string) sandbox.Result {
	s.t.Helper()
	return s.succeeded(s.tryUp(flags...))
}

func (s *stack) tryRefresh(flags ...string) sandbox.Result {
	return s.Stack.Refresh(s.t.Context(), flags...)
}

func (s *stack) refresh(flags ...string) sandbox.Result {
	s.t.Helper()
	return s.succeeded(s.tryRefresh(flags...))
}

func (s *stack) tryDestroy(flags ...string) sandbox.Result {
	return s.Stack.Destroy(s.t.Context(), flags...)
}

func (s *stack) destroy(flags ...string) sandbox.Result {
	s.t.Helper()
	return s.succeeded(s.tryDestroy(flags...))
}

func (s *stack) succeeded(result sandbox.Result) sandbox.Result {
	s.t.Helper()
	require.NoError(s.t, result.Err)
	return result
}

// failed asserts that a command failed, and that its output holds each fragment.
func (s *stack) failed(result sandbox.Result, fragments ...string) {
	s.t.Helper()
	require.Error(s.t, result.Err, result.Output)
	for _, fragment := range fragments {
		// assert.Contains would print the whole output on one line.
		if !strings.Contains(result.Output, fragment) {
			assert.Fail(s.t, fmt.Sprintf("the output lacks %q", fragment), result.Output)
		}
	}
}

// refused asserts that preview and `up --skip-preview` both fail with each fragment, and write nothing.
func (s *stack) refused(fragments ...string) {
	s.t.Helper()
	assert.Empty(s.t, s.cluster.writesDuring(func() {
		s.failed(s.tryPreview(), fragments...)
		s.failed(s.tryUp(), fragments...)
	}))
}

// settled asserts that a preview shows no change.
func (s *stack) settled(flags ...string) {
	s.t.Helper()
	preview := s.preview(flags...)
	assert.Empty(s.t, preview.Changes(), preview.Output)
}

// upChangesNothing asserts that `up` takes no step and writes nothing.
func (s *stack) upChangesNothing(flags ...string) {
	s.t.Helper()
	assert.Empty(s.t, s.cluster.writesDuring(func() {
		up := s.up(flags...)
		assert.Empty(s.t, up.Changes(), up.Output)
	}))
}

// output returns a stack output, as JSON decodes it.
func (s *stack) output(name string) any {
	s.t.Helper()
	outputs, err := s.Outputs()
	require.NoError(s.t, err)
	require.Contains(s.t, outputs, name)
	return outputs[name]
}
