//go:build examples

package examples

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var projectName = regexp.MustCompile(`(?m)^name: .*$`)

// A stack is a program with a Hetzner project of its own. Its lower-case methods fail the test on an error.
type stack struct {
	*sandbox.Stack
	t       *testing.T
	program program
	cloud   *simulator.Cloud
}

func newStack(t *testing.T, p program) *stack {
	t.Helper()
	cloud := simulator.Start(simulator.Options{ProbeInterval: 100 * time.Millisecond})
	t.Cleanup(cloud.Close)
	env := sandbox.Project(cloud.Endpoint(), simulator.Token)
	env["HCLOUDX_HEALTH_PERIOD"] = "1s"
	box, err := sandbox.New(t.TempDir(), sandbox.Options{Bin: binDir, Env: env})
	require.NoError(t, err)
	t.Cleanup(box.Close)

	files, err := sourceFiles("examples/" + p.project)
	require.NoError(t, err)
	for _, name := range files {
		content := read(t, filepath.Join(checkout, name))
		if filepath.Base(name) == "Pulumi.yaml" {
			content = projectName.ReplaceAllString(content, "name: "+sandbox.ProjectName)
		}
		require.NoError(t, os.WriteFile(filepath.Join(box.Dir(), filepath.Base(name)), []byte(content), 0o600))
	}
	return &stack{Stack: box, t: t, program: p, cloud: cloud}
}

func (s *stack) config(key, value string, flags ...string) {
	s.t.Helper()
	require.NoError(s.t, s.SetConfig(s.t.Context(), key, value, flags...))
}

// addNetwork adds a network with the subnet 10.0.1.0/24, and returns the IDs of both.
func (s *stack) addNetwork() (network int64, subnet string) {
	const cidr = "10.0.1.0/24"
	network = s.cloud.AddNetwork(simulator.Network{Name: "cluster", IPRange: "10.0.0.0/16", Subnets: []simulator.Subnet{{IPRange: cidr}}})
	return network, fmt.Sprintf("%d-%s", network, cidr)
}

// deploy runs a preview that writes nothing, then up, then a preview that must be empty. It returns what up has printed.
func (s *stack) deploy() string {
	s.t.Helper()
	s.cloud.ClearRequests()
	assert.NotEmpty(s.t, s.preview(), "the first preview")
	assert.Empty(s.t, s.cloud.Writes(), "the first preview")
	printed := s.apply("up")
	assert.Empty(s.t, s.preview(), "the second preview")
	return printed
}

// destroy asserts that no load balancer is left.
func (s *stack) destroy() {
	s.t.Helper()
	s.apply("destroy")
	assert.Empty(s.t, s.cloud.LoadBalancers())
}

// preview counts the changes of each kind.
func (s *stack) preview() map[string]int {
	s.t.Helper()
	changes := map[string]int{}
	if s.program.inline != nil {
		require.NoError(s.t, json.Unmarshal(s.inline("preview"), &changes))
		delete(changes, "same")
		return changes
	}
	result := s.Preview(s.t.Context())
	require.NoError(s.t, result.Err)
	for _, step := range result.Changes() {
		changes[step.Op]++
	}
	return changes
}

func (s *stack) apply(operation string) (printed string) {
	s.t.Helper()
	if s.program.inline != nil {
		return string(s.inline(operation))
	}
	result := s.Run(s.t.Context(), sandbox.Unattended(operation)...)
	require.NoError(s.t, result.Err)
	return result.Output
}

func (s *stack) assertNoWarning(printed string) {
	s.t.Helper()
	assert.Contains(s.t, printed, "Resources:")
	for line := range strings.Lines(printed) {
		if !strings.Contains(line, "from $PATH") { // That is where the sandbox has its plugins.
			assert.NotContains(s.t, line, "warning:")
		}
	}
}

func (s *stack) inline(operation string) []byte {
	s.t.Helper()
	stdout, err := s.tryInline(operation)
	require.NoError(s.t, err)
	return stdout
}

func (s *stack) tryInline(operation string) ([]byte, error) {
	return output(s.Dir(), s.Environ(), slices.Concat(s.program.inline, []string{operation})...)
}

func (s *stack) outputs() map[string]any {
	s.t.Helper()
	outputs, err := s.Outputs()
	require.NoError(s.t, err)
	return outputs
}

// loadBalancer returns the project's only one.
func (s *stack) loadBalancer() schema.LoadBalancer {
	s.t.Helper()
	all := s.cloud.LoadBalancers()
	require.Len(s.t, all, 1)
	return all[0]
}

func privateIPs(lb schema.LoadBalancer) (ips []string) {
	for _, attachment := range lb.PrivateNet {
		ips = append(ips, attachment.IP)
	}
	return ips
}

// services describes each as "tcp 80->8080".
func services(lb schema.LoadBalancer) (all []string) {
	for _, service := range lb.Services {
		all = append(all, fmt.Sprintf("%s %d->%d", service.Protocol, service.ListenPort, service.DestinationPort))
	}
	return all
}

// targetServers lists the servers that get traffic, directly or through a selector.
func targetServers(targets []schema.LoadBalancerTarget) (ids []int64) {
	for _, target := range targets {
		if target.Server != nil {
			ids = append(ids, target.Server.ID)
		}
		ids = append(ids, targetServers(target.Targets)...)
	}
	return ids
}
