//go:build examples

package examples

import (
	"fmt"
	"regexp"
	"strings"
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

func TestTypedProgramsUseIDsEnumsNodeTargetsPoolsAndGroups(t *testing.T) {
	t.Parallel()
	const source, secretUserData = "tests/examples/testdata/typed", "join-token"
	autoNameSuffix := regexp.MustCompile(`-[0-9a-f]{7}$`)
	languages := map[string]func(*testing.T) program{
		"go":         func(t *testing.T) program { return goProgram(t, source+".go") },
		"typescript": func(t *testing.T) program { return typescriptProgram(t, "typescript", source+".ts") },
	}
	for language, build := range languages {
		t.Run(language, func(t *testing.T) {
			t.Parallel()
			s := newStack(t, build(t))
			printed := s.apply("up")

			servers := map[string]schema.Server{}
			for _, server := range s.cloud.Servers() {
				servers[autoNameSuffix.ReplaceAllString(server.Name, "")] = server
			}
			require.Len(t, servers, 4)
			lbs := map[string]schema.LoadBalancer{}
			for _, lb := range s.cloud.LoadBalancers() {
				lbs[lb.Name] = lb
			}
			lb, active := lbs["prod-ingress"], lbs["prod-control-plane-nbg1"]
			assert.Equal(t, "least_connections", lb.Algorithm.Type)
			assert.ElementsMatch(t, []string{"http 80->80", "tcp 443->443"}, services(lb))
			assert.ElementsMatch(t, []int64{servers["node"].ID, servers["second"].ID}, targetServers(lb.Targets))
			assert.Equal(t, []string{"tcp 6443->6443"}, services(active))

			first, second := servers["cp-1"], servers["cp-2"]
			assert.ElementsMatch(t, []int64{first.ID, second.ID}, targetServers(active.Targets))
			assert.Equal(t, []string{"cx23", "cx33"}, []string{first.ServerType.Name, second.ServerType.Name})
			assert.True(t, second.Protection.Delete, "the transform has not reached the server")
			assert.Equal(t, []string{secretUserData, "public"}, []string{s.cloud.UserData(first.ID), s.cloud.UserData(second.ID)})
			assert.Zero(t, strings.Count(printed+read(t, s.StateFile()), secretUserData), "the secret is in the output or the state")
			assert.Equal(t, map[string]any{
				"endpoint": "https://" + active.PublicNet.IPv4.IP + ":6443", "joinEndpoint": "https://inner.example.com:6443",
				"networkId": fmt.Sprint(active.PrivateNet[0].Network), "spareIds": map[string]any{},
				"firstId": fmt.Sprint(first.ID), "firstIpv4": first.PublicNet.IPv4.IP, "secondPrivateIp": "10.0.1.12",
			}, s.outputs())
		})
	}
}
