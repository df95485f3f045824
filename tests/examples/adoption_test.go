//go:build examples

package examples

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// foreign is a load balancer that another tool made, with one service and one selector.
type foreign struct {
	name     string
	port     int
	selector string
}

func TestAdoptionKeepsWhatIsLive(t *testing.T) {
	t.Parallel()
	const kubeHetzner = "cluster=prod,engine=k3s,provisioner=terraform,role="
	programs := map[string][]foreign{
		"index.ts":   {{"prod-lb", 6443, "role=api"}},
		"kubeone.ts": {{"prod-lb", 6443, "kubeone_cluster_name=prod,role=api"}},
		"kube-hetzner.ts": {
			{"prod-control-plane", 6443, kubeHetzner + "control_plane_node"},
			{"prod-traefik", 80, kubeHetzner + "agent_node"},
		},
	}
	for source, existing := range programs {
		t.Run(source, func(t *testing.T) {
			t.Parallel()
			s := exampleStack(t, "adoption", source)
			network, _ := s.addNetwork()
			for _, lb := range existing {
				s.addForeign(network, lb)
			}
			before := s.cloud.LoadBalancers()
			s.deploy()

			after := s.cloud.LoadBalancers()
			require.Len(t, after, len(before))
			for i, lb := range after {
				assert.Contains(t, lb.Labels, "hcloudx/owner")
				assert.Equal(t, before[i].ID, lb.ID)
				assert.Equal(t, before[i].PrivateNet, lb.PrivateNet)
				assert.Equal(t, before[i].Services, lb.Services)
				assert.Equal(t, before[i].Targets, lb.Targets)
				assert.True(t, lb.Protection.Delete, "what is adopted is protected")
			}
		})
	}
}

func (s *stack) addForeign(network int64, f foreign) {
	s.t.Helper()
	lb := &hcloud.LoadBalancer{ID: s.cloud.AddLoadBalancer(simulator.LoadBalancer{Name: f.name, Network: network})}
	console := &s.cloud.Client().LoadBalancer
	_, _, err := console.AddService(s.t.Context(), lb, hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolTCP, ListenPort: &f.port, DestinationPort: &f.port,
	})
	require.NoError(s.t, err)
	_, _, err = console.AddLabelSelectorTarget(s.t.Context(), lb, hcloud.LoadBalancerAddLabelSelectorTargetOpts{
		Selector: f.selector, UsePrivateIP: new(true),
	})
	require.NoError(s.t, err)
}
