//go:build examples

package examples

import (
	"fmt"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const sshPublicKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"

func exampleStack(t *testing.T, project, source string) *stack {
	t.Helper()
	return newStack(t, typescriptProgram(t, project, "examples/"+project+"/"+source))
}

// assertOnlySSHIsOpen checks that the project's one firewall covers every server, and lets in only SSH from the ranges.
func (s *stack) assertOnlySSHIsOpen(ranges ...string) {
	s.t.Helper()
	firewalls, err := s.cloud.Client().Firewall.All(s.t.Context())
	require.NoError(s.t, err)
	require.Len(s.t, firewalls, 1)
	require.Len(s.t, firewalls[0].Rules, 1)
	rule := hcloud.SchemaFromFirewall(firewalls[0]).Rules[0]
	require.NotNil(s.t, rule.Port)
	assert.Equal(s.t, "in tcp 22", fmt.Sprintf("%s %s %s", rule.Direction, rule.Protocol, *rule.Port))
	assert.ElementsMatch(s.t, ranges, rule.SourceIPs)
	for _, server := range s.cloud.Servers() {
		assert.Equal(s.t, []schema.ServerFirewall{{ID: firewalls[0].ID, Status: "applied"}}, server.PublicNet.Firewalls, server.Name)
	}
}

func TestIngressIsLeftToTheCloudController(t *testing.T) {
	t.Parallel()
	s := exampleStack(t, "cloud-controller", "index.ts")
	_, subnet := s.addNetwork()
	s.config("subnetId", subnet)
	s.deploy()

	lb := s.loadBalancer()
	assert.Empty(t, lb.Services)
	assert.Empty(t, lb.Targets)
	assert.True(t, lb.Protection.Delete)
	assert.Equal(t, []string{"10.0.1.253"}, privateIPs(lb))
	metadata := s.outputs()["service"].(map[string]any)["metadata"].(map[string]any)
	assert.Subset(t, metadata["annotations"], map[string]any{
		"load-balancer.hetzner.cloud/name":         lb.Name,
		"load-balancer.hetzner.cloud/private-ipv4": "10.0.1.253",
	})

	s.config("deleteProtection", "false")
	s.apply("up")
	s.destroy()
}

func TestTheProgramOfTheReadmePutsThreeServersBehindTheAPI(t *testing.T) {
	t.Parallel()
	s := exampleStack(t, "node-group", "index.ts")
	_, subnet := s.addNetwork()
	s.config("subnetId", subnet)
	s.deploy()

	servers := targetServers(s.loadBalancer().Targets)
	require.Len(t, servers, 3)
	assert.Equal(t, "#!/bin/sh\ninstall-node --join https://10.0.1.254:6443", s.cloud.UserData(servers[0]))
}

func TestHTTPSGetsACertificateAndRecords(t *testing.T) {
	t.Parallel()
	s := exampleStack(t, "https", "index.ts")
	network, subnet := s.addNetwork()
	worker := s.cloud.AddServer(simulator.Server{Name: "worker", Network: network, Labels: workerLabels})
	zone := &hcloud.Zone{ID: s.cloud.AddZone("example.com")}
	s.config("subnetId", subnet)
	s.config("zone", "example.com")
	s.deploy()

	lb, console := s.loadBalancer(), s.cloud.Client()
	require.Equal(t, []string{"https 443->80"}, services(lb))
	assert.Equal(t, []int64{worker}, targetServers(lb.Targets))
	assert.Equal(t, "https://app.example.com", s.outputs()["url"])

	settings := lb.Services[0].HTTP
	assert.True(t, settings.RedirectHTTP)
	require.Len(t, settings.Certificates, 1)
	certificate, _, err := console.Certificate.GetByID(t.Context(), settings.Certificates[0])
	require.NoError(t, err)
	assert.Equal(t, []string{"app.example.com"}, certificate.DomainNames)

	addresses := func() (values []string) {
		sets, err := console.Zone.AllRRSetsWithOpts(t.Context(), zone, hcloud.ZoneRRSetListOpts{Name: "app"})
		require.NoError(t, err)
		for _, set := range sets {
			values = append(values, set.Records[0].Value)
		}
		return values
	}
	assert.ElementsMatch(t, []string{lb.PublicNet.IPv4.IP, lb.PublicNet.IPv6.IP}, addresses())

	s.destroy()
	assert.Empty(t, addresses())
}
