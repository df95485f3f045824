//go:build examples

package examples

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSmallestUse(t *testing.T) {
	t.Parallel()
	languages := map[string]func(*testing.T) program{
		"go":         func(t *testing.T) program { return goProgram(t, "examples/go/main.go") },
		"typescript": func(t *testing.T) program { return typescriptProgram(t, "typescript", "examples/typescript/index.ts") },
		"python":     pythonProgram,
		"yaml":       yamlProgram,
	}
	for language, build := range languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, build(t))
			if language == "yaml" {
				_, subnet := s.addNetwork()
				s.config("subnetId", subnet)
			}
			s.deploy()

			lb := s.loadBalancer()
			assert.Equal(t, "prod-control-plane", lb.Name)
			assert.Equal(t, []string{"10.0.1.254"}, privateIPs(lb))
			assert.Equal(t, []string{"tcp 6443->6443"}, services(lb))
			require.Len(t, lb.Targets, 1)
			assert.Equal(t, "cluster=prod,role=control-plane", lb.Targets[0].LabelSelector.Selector)
			assert.Equal(t, map[string]any{"endpoint": "https://" + lb.PublicNet.IPv4.IP + ":6443", "privateIp": "10.0.1.254"}, s.outputs())
			s.destroy()
		})
	}
}

func TestIDsAndEnumsNeedNoConversion(t *testing.T) {
	t.Parallel()
	const source = "tests/examples/testdata/typed"
	languages := map[string]func(*testing.T) program{
		"go":         func(t *testing.T) program { return goProgram(t, source+".go") },
		"typescript": func(t *testing.T) program { return typescriptProgram(t, "typescript", source+".ts") },
	}
	for language, build := range languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, build(t))
			s.apply("up")

			lb := s.loadBalancer()
			assert.Equal(t, "prod-ingress", lb.Name)
			assert.Equal(t, "least_connections", lb.Algorithm.Type)
			assert.ElementsMatch(t, []string{"http 80->80", "tcp 443->443"}, services(lb))
			assert.ElementsMatch(t, []int64{s.cloud.Servers()[0].ID, s.cloud.Servers()[1].ID}, targetServers(lb.Targets))
			assert.Equal(t, map[string]any{"joinEndpoint": "", "networkId": ""}, s.outputs())
		})
	}
}
