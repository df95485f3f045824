package tests_test

import (
	"maps"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	annotationPrefix = "load-balancer.hetzner.cloud/"
	serviceUIDLabel  = "hcloud-ccm/service-uid"
)

func handedOver(more inputs) inputs {
	in := inputs{"role": "ingress", "cloudControllerManaged": true}
	maps.Copy(in, more)
	return in
}

func TestAnnotationsDescribeTheLoadBalancerThatIsHandedOver(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		in   inputs
		want map[string]string
	}{
		"defaults": {nil, map[string]string{
			"name": ingressName, "location": "fsn1", "type": "lb11", "algorithm-type": "round_robin",
			"use-private-ip": "true", "private-ipv4": "10.0.1.253", "disable-public-network": "false", "disable-private-ingress": "true",
		}},
		"private": {
			inputs{
				"name": "edge", "location": "HEL1", "type": "lb21", "algorithm": "least_connections",
				"publicInterface": false, "hostname": "edge.example.com",
			},
			map[string]string{
				"name": "edge", "location": "hel1", "type": "lb21", "algorithm-type": "least_connections", "hostname": "edge.example.com",
				"use-private-ip": "true", "private-ipv4": "10.0.1.253", "disable-public-network": "true", "disable-private-ingress": "false",
			},
		},
		"no network": {inputs{"subnetId": nil}, map[string]string{
			"name": ingressName, "location": "fsn1", "type": "lb11", "algorithm-type": "round_robin",
			"use-private-ip": "false", "disable-public-network": "false", "disable-private-ingress": "true",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withNodes(1, 2))
			s := c.stack()
			s.declare(handedOver(tc.in))

			s.up()

			want := map[string]any{}
			for key, value := range tc.want {
				want[annotationPrefix+key] = value
			}
			assert.Equal(t, want, s.output("serviceAnnotations"))
			lb := c.loadBalancer(tc.want["name"])
			assert.Equal(t, tc.want["location"], lb.Location.Name)
			assert.Equal(t, tc.want["private-ipv4"], lb.privateIP())
			assert.Empty(t, lb.Services)
			assert.Empty(t, lb.Targets)
			assert.True(t, lb.Protection.Delete, "or deleting the Service would delete it")
		})
	}
}

func TestWhatTheControllerAddsIsNoDriftAndSurvivesEdits(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 2))
	s := c.stack()
	s.declare(handedOver(inputs{"labels": inputs{"team": "web"}}))
	s.up()
	c.serveAsController(ingressName, "first-service")
	served := c.loadBalancer(ingressName)
	editLabel := func(team, serviceUID string) {
		s.declare(handedOver(inputs{"labels": inputs{"team": team}}))
		s.up()
		served.Labels["team"], served.Labels[serviceUIDLabel] = team, serviceUID
		assert.Equal(t, served, c.loadBalancer(ingressName))
	}

	s.settled()
	s.refresh()
	s.upChangesNothing()
	editLabel("platform", "first-service")
	s.upChangesNothing("--refresh")

	// A recreated Service relabels the load balancer, which the state does not hear of.
	c.markForService(ingressName, "second-service")
	s.settled()
	editLabel("sre", "second-service")
	s.settled("--refresh")
}

func TestTheControllerGetsNeitherTheAPINorDeclaredServicesAndTargets(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()

	s.declare(inputs{"cloudControllerManaged": true})
	s.refused("cloudControllerManaged: true is for ingress only", "6443", `set role to "ingress"`)

	const owned = ": with cloudControllerManaged, the cloud controller owns services and targets"
	s.declare(handedOver(inputs{
		"location": "ash", "services": []inputs{{"listenPort": 80}},
		"labelSelectors": []string{"pool=a"}, "serverIds": idTexts(c.controlPlanes...), "targetIps": []string{"203.0.113.7"},
	}))
	s.refused("services"+owned, "labelSelectors"+owned, "serverIds"+owned, "targetIps"+owned,
		"location: ash is in network zone us-east, but subnet 10.0.1.0/24 is in eu-central", "fsn1, nbg1, hel1")
}

// serveAsController does to a load balancer what hcloud-cloud-controller-manager does for a Service on port 80.
func (c *cluster) serveAsController(name, serviceUID string) {
	c.t.Helper()
	c.markForService(name, serviceUID)
	api, lb := c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: c.loadBalancer(name).ID}
	_, _, err := api.AddService(c.t.Context(), lb, hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolTCP, ListenPort: new(80), DestinationPort: new(30080),
	})
	require.NoError(c.t, err)
	for _, id := range c.workers {
		_, _, err := api.AddServerTarget(c.t.Context(), lb, hcloud.LoadBalancerAddServerTargetOpts{
			Server: &hcloud.Server{ID: id}, UsePrivateIP: new(true),
		})
		require.NoError(c.t, err)
	}
}

func (c *cluster) markForService(name, serviceUID string) {
	c.t.Helper()
	lb := c.loadBalancer(name)
	lb.Labels[serviceUIDLabel] = serviceUID
	_, _, err := c.Client().LoadBalancer.Update(c.t.Context(), &hcloud.LoadBalancer{ID: lb.ID}, hcloud.LoadBalancerUpdateOpts{Labels: lb.Labels})
	require.NoError(c.t, err)
}
