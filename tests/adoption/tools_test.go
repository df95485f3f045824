package adoption_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// These are the routes of docs/adoption.md, with the inputs that it gives.

// kubeHetznerLabels are those of the module's resources, with more laid over them.
func kubeHetznerLabels(more map[string]string) map[string]string {
	labels := map[string]string{"cluster": ClusterName, "engine": "k3s", "provisioner": "terraform"}
	maps.Copy(labels, more)
	return labels
}

func TestAdoptingKubeHetznersControlPlaneLoadBalancer(t *testing.T) {
	t.Parallel()
	const selector = "cluster=prod,engine=k3s,provisioner=terraform,role=control_plane_node"
	c := NewCluster(t, WithSubnets("10.255.0.0/16"), WithNodes(0, 0))
	c.AddServer(simulator.Server{
		Name: "cp", Network: c.Network, IP: "10.255.0.101", Labels: kubeHetznerLabels(map[string]string{"role": "control_plane_node"}),
	})
	made := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "prod-control-plane", Network: c.Network, IP: "10.255.0.254",
			Labels: kubeHetznerLabels(map[string]string{"role": "control_plane_lb"}),
		},
		Services:  []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
		Selectors: []string{selector},
	})
	_, _, err := c.Client().LoadBalancer.DisablePublicInterface(t.Context(), &hcloud.LoadBalancer{ID: made.ID})
	require.NoError(t, err)
	s := c.NewStack()

	s.Declare(Inputs{"subnetId": nil, "adopt": "prod-control-plane", "distribution": "k3s", "labelSelectors": []string{selector}})

	assert.Empty(t, s.Adopts(c.LoadBalancer("prod-control-plane")))
	assert.Equal(t, "https://10.255.0.254:6443", s.Output("endpoint"))
}

func TestAdoptingKubeHetznersIngressLoadBalancerBesideTheCloudController(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithSubnets("10.0.0.0/16"), WithNodes(0, 0))
	agent := c.AddServer(simulator.Server{
		Name: "agent", Network: c.Network, IP: "10.0.0.101", Labels: kubeHetznerLabels(map[string]string{"role": "agent_node"}),
	})
	lb := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "prod-traefik", Network: c.Network, IP: "10.0.0.254",
			Labels: kubeHetznerLabels(map[string]string{"hcloud-ccm/service-uid": "0b6f1c1e-5d0a-4c56-9f43-2f1d7c9a8e11"}),
		},
		Services:  []hcloud.LoadBalancerAddServiceOpts{Forwarding(80, 31080), Forwarding(443, 31443)},
		Selectors: []string{"cluster=prod,engine=k3s,provisioner=terraform,role in (control_plane_node,agent_node)"},
		Servers:   []int64{agent},
	})
	s := c.NewStack()

	s.Declare(Inputs{"subnetId": nil, "adopt": "prod-traefik", "role": "ingress", "cloudControllerManaged": true})

	lb.Protection.Delete = true // Or deleting the Service would delete the load balancer.
	assert.Empty(t, s.Adopts(lb))
	assert.Subset(t, s.Output("serviceAnnotations"), Inputs{
		"load-balancer.hetzner.cloud/name":           "prod-traefik",
		"load-balancer.hetzner.cloud/use-private-ip": "true",
	})
	s.AssertSettled("--refresh")
}

func TestAdoptingKubeOnesLoadBalancer(t *testing.T) {
	t.Parallel()
	const selector = "kubeone_cluster_name=prod,role=api"
	c := NewCluster(t, WithNodes(0, 0))
	// Its one subnet fills the network.
	network := c.AddNetwork(simulator.Network{Name: "kubeone", IPRange: "192.168.0.0/16", Subnets: []simulator.Subnet{{IPRange: "192.168.0.0/16"}}})
	c.AddServer(simulator.Server{Name: "cp", Network: network, Labels: map[string]string{"kubeone_cluster_name": "prod", "role": "api"}})
	lb := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "prod-lb", Network: network, Labels: map[string]string{"kubeone_cluster_name": "prod", "role": "lb"},
		},
		Services:  []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
		Selectors: []string{selector},
	})
	s := c.NewStack()

	s.Declare(Inputs{"subnetId": nil, "adopt": "prod-lb", "distribution": "kubeadm", "labelSelectors": []string{selector}})

	assert.Empty(t, s.Adopts(lb))
}

func TestAdoptingALoadBalancerFromTheConsoleByID(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 2))
	https := hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolHTTPS, ListenPort: new(443), DestinationPort: new(80),
		HTTP: &hcloud.LoadBalancerAddServiceOptsHTTP{RedirectHTTP: new(true), Certificates: []*hcloud.Certificate{{ID: c.AddCertificate("web")}}},
	}
	lb := c.AddForeign(Foreign{
		LoadBalancer:  simulator.LoadBalancer{Name: "load-balancer-1", Network: c.Network},
		Services:      []hcloud.LoadBalancerAddServiceOpts{https},
		Servers:       c.Workers,
		PublicTargets: true,
	})
	s := c.NewStack()

	s.Declare(Inputs{"adopt": fmt.Sprint(lb.ID), "role": "ingress", "serverIds": IDTexts(c.Workers...)})

	assert.Empty(t, s.Adopts(lb))
	s.AssertSettled("--refresh")
}

// Both Terraform routes leave a TCP check on 6443. The API server speaks only TLS and may answer 401.
func TestAnAdoptedTCPCheckThatBecomesHTTPGetsTheAPIDefaults(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.Network},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
		Selectors:    []string{DefaultSelector},
	})
	s := c.NewStack()

	s.Declare(Inputs{"adopt": "legacy", "services": []Inputs{{"listenPort": 6443, "healthCheck": Inputs{"protocol": "http"}}}})
	assert.NotContains(t, c.EffectsOf(func() { s.Up() }), "delete_service")

	assert.Equal(t, &schema.LoadBalancerServiceHealthCheckHTTP{Path: "/readyz", StatusCodes: []string{"200", "401"}, TLS: true},
		c.LoadBalancer("legacy").ServiceOn(6443).HealthCheck.HTTP)
}
