//go:build examples

package examples

import (
	"fmt"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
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

func TestTypedProgramsUseIDsEnumsNodeTargetsAndPools(t *testing.T) {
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

			lbs := map[string]schema.LoadBalancer{}
			for _, lb := range s.cloud.LoadBalancers() {
				lbs[lb.Name] = lb
			}
			lb, active := lbs["prod-ingress"], lbs["prod-control-plane-nbg1"]
			assert.Equal(t, "least_connections", lb.Algorithm.Type)
			assert.ElementsMatch(t, []string{"http 80->80", "tcp 443->443"}, services(lb))
			assert.ElementsMatch(t, []int64{s.cloud.Servers()[0].ID, s.cloud.Servers()[1].ID}, targetServers(lb.Targets))
			assert.Equal(t, []string{"tcp 6443->6443"}, services(active))
			assert.Empty(t, active.Targets)
			assert.Equal(t, map[string]any{
				"endpoint": "https://" + active.PublicNet.IPv4.IP + ":6443", "joinEndpoint": "https://inner.example.com:6443",
				"networkId": fmt.Sprint(active.PrivateNet[0].Network),
			}, s.outputs())
		})
	}
}
