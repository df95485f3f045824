//go:build examples

package examples

import (
	"fmt"
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var workerLabels = map[string]string{"cluster": "prod", "role": "worker"}

func TestTwoLocationsAnswerToTheApexAndAWildcard(t *testing.T) {
	t.Parallel()
	s := exampleStack(t, "two-locations", "index.ts")
	network, subnet := s.addNetwork()
	s.cloud.AddServer(simulator.Server{Name: "worker", Network: network, Labels: workerLabels})
	s.cloud.AddBackend(simulator.Backend{Selector: "role=worker", Port: 80})
	zone := s.cloud.AddZone("example.com")
	s.config("subnetId", subnet)
	s.config("zone", "example.com")
	s.deploy()

	members := s.assertPoolInTwoLocations(zone)
	assert.Equal(t, "https://example.com", s.outputs()["url"])
	for _, host := range []string{"example.com", "shop.apps.example.com", members["fsn1"].PublicNet.IPv4.IP, members["nbg1"].PublicNet.IPv4.IP} {
		assert.NoError(t, visitor.Await(t.Context(), s.cloud.DialContext, "http://"+host, "worker"))
	}

	s.destroy()
	assert.Empty(t, s.addressRecords(zone))
}

func TestAGoProgramWaitsForTheGatesOfAPool(t *testing.T) {
	t.Parallel()
	s := newStack(t, goProgram(t, "tests/examples/testdata/gated.go"))
	network, subnet := s.addNetwork()
	worker := s.cloud.AddServer(simulator.Server{Name: "worker", Network: network, Labels: workerLabels})
	zone := s.cloud.AddZone("example.com")
	s.config("subnetId", subnet)

	s.cloud.SetHealth(worker, 443, "unhealthy", "")
	s.config("timeout", "3s")
	_, err := s.tryInline("up")
	require.ErrorContains(t, err, fmt.Sprintf(`server "worker" (ID %d): port 443 is unhealthy`, worker))
	assert.Equal(t, []string{"cluster"}, s.networkNames(), "nothing passes a closed gate")

	s.cloud.SetHealth(worker, 443, "healthy", "")
	s.config("timeout", "5m")
	s.deploy()
	members := s.assertPoolInTwoLocations(zone)
	assert.ElementsMatch(t, []string{"cluster", "by-option", fmt.Sprint("by-output-", members["nbg1"].ID)}, s.networkNames())

	s.destroy()
	assert.Empty(t, s.addressRecords(zone))
}

// assertPoolInTwoLocations checks the records and the outputs against the load balancers, and returns those by location.
func (s *stack) assertPoolInTwoLocations(zone int64) map[string]schema.LoadBalancer {
	s.t.Helper()
	require.Len(s.t, s.cloud.LoadBalancers(), 2)
	members := map[string]schema.LoadBalancer{}
	for _, lb := range s.cloud.LoadBalancers() {
		members[lb.Location.Name] = lb
	}
	fsn1, nbg1 := members["fsn1"].PublicNet, members["nbg1"].PublicNet
	var records []string
	for _, name := range []string{"@", "*.apps"} {
		records = append(records,
			name+" 60 A "+fsn1.IPv4.IP, name+" 60 AAAA "+fsn1.IPv6.IP,
			name+" 60 A "+nbg1.IPv4.IP, name+" 60 AAAA "+nbg1.IPv6.IP)
	}
	assert.ElementsMatch(s.t, records, s.addressRecords(zone))
	assert.Equal(s.t, map[string]any{"fsn1": fsn1.IPv4.IP, "nbg1": nbg1.IPv4.IP}, s.outputs()["ipv4s"])
	assert.Equal(s.t, map[string]any{"fsn1": "10.0.1.253", "nbg1": "10.0.1.252"}, s.outputs()["privateIps"])
	return members
}

// addressRecords describes each A and AAAA record as "app 300 A 192.0.2.1".
func (s *stack) addressRecords(zone int64) (records []string) {
	s.t.Helper()
	sets, err := s.cloud.Client().Zone.AllRRSetsWithOpts(s.t.Context(), &hcloud.Zone{ID: zone}, hcloud.ZoneRRSetListOpts{
		Type: []hcloud.ZoneRRSetType{hcloud.ZoneRRSetTypeA, hcloud.ZoneRRSetTypeAAAA},
	})
	require.NoError(s.t, err)
	for _, set := range sets {
		require.NotNil(s.t, set.TTL, set.Name)
		for _, record := range set.Records {
			records = append(records, fmt.Sprintf("%s %d %s %s", set.Name, *set.TTL, set.Type, record.Value))
		}
	}
	return records
}

// targetHealth describes each server that is a target as "cp-1 healthy", once for each port, in sorted order.
func (s *stack) targetHealth() (all []string) {
	names := map[int64]string{}
	for _, server := range s.cloud.Servers() {
		names[server.ID] = server.Name
	}
	for _, lb := range s.cloud.LoadBalancers() {
		for _, direct := range lb.Targets {
			for _, target := range append(direct.Targets, direct) {
				for _, health := range target.HealthStatus {
					all = append(all, names[target.Server.ID]+" "+health.Status)
				}
			}
		}
	}
	slices.Sort(all)
	return all
}

// healthBeforeEach notes [stack.targetHealth] before each of the next ten such requests, or until the faults are cleared.
func (s *stack) healthBeforeEach(method, path string) chan []string {
	seen := make(chan []string, 10)
	s.cloud.Inject(simulator.Fault{Method: method, Path: path, Times: cap(seen), Before: func() { seen <- s.targetHealth() }})
	return seen
}

func (s *stack) networkNames() (names []string) {
	s.t.Helper()
	networks, err := s.cloud.Client().Network.All(s.t.Context())
	require.NoError(s.t, err)
	for _, network := range networks {
		names = append(names, network.Name)
	}
	return names
}
