package tests_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var excludedFromIngress = map[string]any{"node.kubernetes.io/exclude-from-external-load-balancers": "true"}

func TestEachDistributionGetsItsPortsAndChecks(t *testing.T) {
	t.Parallel()
	distributions := map[string][]int{"kubeadm": {6443}, "k3s": {6443}, "rke2": {6443, 9345}, "k0s": {6443, 8132, 9443}, "talos": {6443}}
	c := newCluster(t)
	s := c.stack()
	all := resources{}
	for name := range distributions {
		all[name] = c.component(inputs{"name": name, "distribution": name})
	}
	s.declareAll(all)

	s.up()

	for name, ports := range distributions {
		lb := c.loadBalancer(name)
		require.Equal(t, ports, lb.ports(), name)
		for _, port := range ports {
			want := plainTCP(port)
			if port == 6443 || port == 9345 {
				want.HealthCheck = probeOfAPI(6443)
			}
			assert.Equal(t, want, lb.serviceOn(port), name)
		}
	}
	s.settled("--refresh")
}

func TestIngressStandsBesideTheControlPlane(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(3, 2))
	s := c.stack()
	s.declareAll(resources{"control": c.component(nil), "api": c.component(inputs{"role": "ingress", "distribution": "rke2"})})

	s.up()

	ingress := c.loadBalancer(ingressName)
	assert.ElementsMatch(t, []liveService{plainTCP(80), plainTCP(443)}, ingress.Services)
	assert.Equal(t, c.workers, ingress.servers())
	assert.Equal(t, "ingress", ingress.Labels["role"])
	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
	assert.Equal(t, "https://"+ingress.PublicNet.IPv4.IP, s.output("endpoint"))
	assert.Empty(t, s.output("serviceAnnotations"))
	s.settled("--refresh")
}

func TestControlPlanesTakeIngressTrafficOnlyWhileIncluded(t *testing.T) {
	t.Parallel()
	for name, workers := range map[string]int{"with workers": 2, "without workers": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, withNodes(3, workers))
			s := c.stack()

			s.declare(inputs{"role": "ingress", "includeControlPlanes": true})
			s.up()
			assert.Equal(t, slices.Concat(c.controlPlanes, c.workers), c.loadBalancer(ingressName).servers())
			assert.Equal(t, map[string]any{}, s.output("controlPlaneNodeLabels"))

			excluding := inputs{"role": "ingress", "includeControlPlanes": false}
			if workers == 0 {
				excluding = merged(excluding, stoppingTraffic)
			}
			s.declare(excluding)
			assert.Len(t, c.writesDuring(func() { s.up() }), 1, "the workers' target is left alone")
			assert.Equal(t, c.workers, c.loadBalancer(ingressName).servers())
			assert.Equal(t, excludedFromIngress, s.output("controlPlaneNodeLabels"))
			s.settled("--refresh")
		})
	}
}

func TestAPrivateLoadBalancerOffersOnlyItsPrivateAddress(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(inputs{"publicInterface": false})

	up := s.up()

	lb := c.loadBalancer(apiName)
	assert.False(t, lb.PublicNet.Enabled)
	assert.Equal(t, c.controlPlanes, lb.servers())
	s.assertOutputs(map[string]any{
		"ipv4": "", "ipv6": "", "privateIp": "10.0.1.254", "certSans": []any{"10.0.1.254"},
		"endpoint": "https://10.0.1.254:6443", "privateEndpoint": "https://10.0.1.254:6443",
	})
	assert.NotContains(t, up.Output, publicAPINote)
	s.settled("--refresh")
}

func TestTheLocationFollowsTheServersAndIsDecidedOnce(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	addNodes := func(role, location string, names ...string) {
		for _, name := range names {
			c.AddServer(simulator.Server{
				Name: name, Location: location, Network: c.network, Labels: map[string]string{"cluster": clusterName, "role": role},
			})
		}
	}
	addNodes("control-plane", "fsn1", "cp-1")
	addNodes("control-plane", "nbg1", "cp-2", "cp-3")
	addNodes("storage", "hel1", "storage-1", "storage-2", "storage-3")
	overseas := c.AddServer(simulator.Server{Name: "overseas", Location: "sin"})
	american := c.AddNetwork(simulator.Network{
		Name: "america", IPRange: "10.0.0.0/16", Subnets: []simulator.Subnet{{IPRange: "10.0.1.0/24", Zone: "us-west"}},
	})
	cases := map[string]struct {
		in   inputs
		want string
	}{
		"most-targets":  {inputs{}, "nbg1"},
		"most-servers":  {inputs{"role": "ingress"}, "hel1"},
		"first-in-zone": {inputs{"subnetId": idText(american) + "-10.0.1.0/24"}, "hil"},
		"named-server":  {inputs{"subnetId": nil, "serverIds": idTexts(overseas)}, "sin"},
	}
	s := c.stack()
	all := resources{}
	for name, tc := range cases {
		tc.in["name"] = name
		all[name] = c.component(tc.in)
	}
	s.declareAll(all)

	s.up()
	for name, tc := range cases {
		assert.Equal(t, tc.want, c.loadBalancer(name).Location.Name, name)
	}

	addNodes("control-plane", "fsn1", "cp-4", "cp-5", "cp-6")
	addNodes("worker", "fsn1", "worker-1")
	s.upChangesNothing("--refresh")
}

func (s *stack) assertOutputs(want map[string]any) {
	s.t.Helper()
	for name, value := range want {
		assert.Equal(s.t, value, s.output(name), name)
	}
}
