package tests_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/hetznercloud/hcloud-go/v2/hcloud/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// These are the routes of docs/adoption.md, with the inputs that it gives.

// kubeHetznerLabels are those of the module's resources, with more laid over them.
func kubeHetznerLabels(more map[string]string) map[string]string {
	labels := map[string]string{"cluster": clusterName, "engine": "k3s", "provisioner": "terraform"}
	maps.Copy(labels, more)
	return labels
}

func TestAdoptingKubeHetznersControlPlaneLoadBalancer(t *testing.T) {
	t.Parallel()
	const selector = "cluster=prod,engine=k3s,provisioner=terraform,role=control_plane_node"
	c := newCluster(t, withSubnets("10.255.0.0/16"), withNodes(0, 0))
	c.AddServer(simulator.Server{
		Name: "cp", Network: c.network, IP: "10.255.0.101", Labels: kubeHetznerLabels(map[string]string{"role": "control_plane_node"}),
	})
	made := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "prod-control-plane", Network: c.network, IP: "10.255.0.254",
			Labels: kubeHetznerLabels(map[string]string{"role": "control_plane_lb"}),
		},
		services:  []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
		selectors: []string{selector},
	})
	_, _, err := c.Client().LoadBalancer.DisablePublicInterface(t.Context(), &hcloud.LoadBalancer{ID: made.ID})
	require.NoError(t, err)
	s := c.stack()

	s.declare(inputs{"subnetId": nil, "adopt": "prod-control-plane", "distribution": "k3s", "labelSelectors": []string{selector}})

	assert.Empty(t, s.adopts(c.loadBalancer("prod-control-plane")))
	assert.Equal(t, "https://10.255.0.254:6443", s.output("endpoint"))
}

func TestAdoptingKubeHetznersIngressLoadBalancerBesideTheCloudController(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.0.0.0/16"), withNodes(0, 0))
	agent := c.AddServer(simulator.Server{
		Name: "agent", Network: c.network, IP: "10.0.0.101", Labels: kubeHetznerLabels(map[string]string{"role": "agent_node"}),
	})
	lb := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "prod-traefik", Network: c.network, IP: "10.0.0.254",
			Labels: kubeHetznerLabels(map[string]string{"hcloud-ccm/service-uid": "0b6f1c1e-5d0a-4c56-9f43-2f1d7c9a8e11"}),
		},
		services:  []hcloud.LoadBalancerAddServiceOpts{forwarding(80, 31080), forwarding(443, 31443)},
		selectors: []string{"cluster=prod,engine=k3s,provisioner=terraform,role in (control_plane_node,agent_node)"},
		servers:   []int64{agent},
	})
	s := c.stack()

	s.declare(inputs{"subnetId": nil, "adopt": "prod-traefik", "role": "ingress", "cloudControllerManaged": true})

	lb.Protection.Delete = true // Or deleting the Service would delete the load balancer.
	assert.Empty(t, s.adopts(lb))
	assert.Subset(t, s.output("serviceAnnotations"), inputs{
		"load-balancer.hetzner.cloud/name":           "prod-traefik",
		"load-balancer.hetzner.cloud/use-private-ip": "true",
	})
	s.settled("--refresh")
}

func TestAdoptingKubeOnesLoadBalancer(t *testing.T) {
	t.Parallel()
	const selector = "kubeone_cluster_name=prod,role=api"
	c := newCluster(t, withNodes(0, 0))
	// Its one subnet fills the network.
	network := c.AddNetwork(simulator.Network{Name: "kubeone", IPRange: "192.168.0.0/16", Subnets: []simulator.Subnet{{IPRange: "192.168.0.0/16"}}})
	c.AddServer(simulator.Server{Name: "cp", Network: network, Labels: map[string]string{"kubeone_cluster_name": "prod", "role": "api"}})
	lb := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "prod-lb", Network: network, Labels: map[string]string{"kubeone_cluster_name": "prod", "role": "lb"},
		},
		services:  []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
		selectors: []string{selector},
	})
	s := c.stack()

	s.declare(inputs{"subnetId": nil, "adopt": "prod-lb", "distribution": "kubeadm", "labelSelectors": []string{selector}})

	assert.Empty(t, s.adopts(lb))
}

func TestAdoptingALoadBalancerFromTheConsoleByID(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 2))
	https := hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolHTTPS, ListenPort: new(443), DestinationPort: new(80),
		HTTP: &hcloud.LoadBalancerAddServiceOptsHTTP{RedirectHTTP: new(true), Certificates: []*hcloud.Certificate{{ID: c.AddCertificate("web")}}},
	}
	lb := c.addForeign(foreign{
		LoadBalancer:  simulator.LoadBalancer{Name: "load-balancer-1", Network: c.network},
		services:      []hcloud.LoadBalancerAddServiceOpts{https},
		servers:       c.workers,
		publicTargets: true,
	})
	s := c.stack()

	s.declare(inputs{"adopt": fmt.Sprint(lb.ID), "role": "ingress", "serverIds": idTexts(c.workers...)})

	assert.Empty(t, s.adopts(lb))
	s.settled("--refresh")
}

func TestAdoptingHandWrittenResourcesOfTheSameStack(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	handWritten := func(options inputs) sandbox.Program {
		afterAttachment := inputs{"dependsOn": []string{"${attachment}"}}
		maps.Copy(afterAttachment, options)
		return sandbox.Program{
			Variables: inputs{"lbId": lookedUpID("hcloud:index/getLoadBalancer:getLoadBalancer", "lb")},
			Resources: resources{
				"lb":         {Type: loadBalancerType, Options: options, Properties: inputs{"name": "legacy", "loadBalancerType": "lb11", "location": "fsn1"}},
				"attachment": {Type: attachmentType, Options: options, Properties: inputs{"loadBalancerId": "${lbId}", "subnetId": c.subnetID}},
				"service": {Type: serviceType, Options: options, Properties: inputs{
					"loadBalancerId": "${lb.id}", "protocol": "tcp", "listenPort": 6443, "destinationPort": 6443,
				}},
				"target": {Type: targetType, Options: afterAttachment, Properties: inputs{
					"loadBalancerId": "${lbId}", "type": "label_selector", "labelSelector": defaultSelector, "usePrivateIp": true,
				}},
			},
		}
	}
	s.program(handWritten(nil))
	s.up()
	lb := c.loadBalancer("legacy")

	s.program(handWritten(inputs{"retainOnDelete": true}))
	assert.Empty(t, c.writesDuring(func() { s.up() }))

	s.declare(inputs{"adopt": "legacy", "adoptFrom": "lb"})
	assert.Contains(t, s.adopts(lb), "[retain]")
}

// Both Terraform routes leave a TCP check on 6443. The API server speaks only TLS and may answer 401.
func TestAnAdoptedTCPCheckThatBecomesHTTPGetsTheAPIDefaults(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.network},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
		selectors:    []string{defaultSelector},
	})
	s := c.stack()

	s.declare(inputs{"adopt": "legacy", "services": []inputs{{"listenPort": 6443, "healthCheck": inputs{"protocol": "http"}}}})
	assert.NotContains(t, c.effectsOf(func() { s.up() }), "delete_service")

	assert.Equal(t, &schema.LoadBalancerServiceHealthCheckHTTP{Path: "/readyz", StatusCodes: []string{"200", "401"}, TLS: true},
		c.loadBalancer("legacy").serviceOn(6443).HealthCheck.HTTP)
}
