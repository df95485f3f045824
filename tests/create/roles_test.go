package create_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

var excludedFromIngress = map[string]any{"node.kubernetes.io/exclude-from-external-load-balancers": "true"}

func TestEachDistributionGetsItsPortsAndChecks(t *testing.T) {
	t.Parallel()
	distributions := map[string][]int{"kubeadm": {6443}, "k3s": {6443}, "rke2": {6443, 9345}, "k0s": {6443, 8132, 9443}, "talos": {6443}}
	c := NewCluster(t)
	s := c.NewStack()
	all := Resources{}
	for name := range distributions {
		all[name] = c.Component(Inputs{"name": name, "distribution": name})
	}
	s.DeclareAll(all)

	s.Up()

	for name, ports := range distributions {
		lb := c.LoadBalancer(name)
		require.Equal(t, ports, lb.Ports(), name)
		for _, port := range ports {
			want := plainTCP(port)
			if port == 6443 || port == 9345 {
				want.HealthCheck = ProbeOfAPI(6443)
			}
			assert.Equal(t, want, lb.ServiceOn(port), name)
		}
	}
	s.AssertSettled("--refresh")
}

func TestIngressStandsBesideTheControlPlane(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(3, 2))
	s := c.NewStack()
	s.DeclareAll(Resources{"control": c.Component(nil), "api": c.Component(Inputs{"role": "ingress", "distribution": "rke2"})})

	s.Up()

	ingress := c.LoadBalancer(IngressName)
	assert.ElementsMatch(t, []liveService{plainTCP(80), plainTCP(443)}, ingress.Services)
	assert.Equal(t, c.Workers, ingress.Servers())
	assert.Equal(t, "ingress", ingress.Labels["role"])
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
	assert.Equal(t, "https://"+ingress.PublicNet.IPv4.IP, s.Output("endpoint"))
	assert.Empty(t, s.Output("serviceAnnotations"))
	s.AssertSettled("--refresh")
}

func TestControlPlanesTakeIngressTrafficOnlyWhileIncluded(t *testing.T) {
	t.Parallel()
	for name, workers := range map[string]int{"with workers": 2, "without workers": 0} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t, WithNodes(3, workers))
			s := c.NewStack()

			s.Declare(Inputs{"role": "ingress", "includeControlPlanes": true})
			s.Up()
			assert.Equal(t, slices.Concat(c.ControlPlanes, c.Workers), c.LoadBalancer(IngressName).Servers())
			assert.Equal(t, map[string]any{}, s.Output("controlPlaneNodeLabels"))

			excluding := Inputs{"role": "ingress", "includeControlPlanes": false}
			if workers == 0 {
				excluding = Merged(excluding, StoppingTraffic)
			}
			s.Declare(excluding)
			assert.Len(t, c.WritesDuring(func() { s.Up() }), 1, "the workers' target is left alone")
			assert.Equal(t, c.Workers, c.LoadBalancer(IngressName).Servers())
			assert.Equal(t, excludedFromIngress, s.Output("controlPlaneNodeLabels"))
			s.AssertSettled("--refresh")
		})
	}
}

func TestAPrivateLoadBalancerOffersOnlyItsPrivateAddress(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"publicInterface": false})

	up := s.Up()

	lb := c.LoadBalancer(APIName)
	assert.False(t, lb.PublicNet.Enabled)
	assert.Equal(t, c.ControlPlanes, lb.Servers())
	s.AssertOutputs(map[string]any{
		"ipv4": "", "ipv6": "", "privateIp": "10.0.1.254", "certSans": []any{"10.0.1.254"},
		"endpoint": "https://10.0.1.254:6443", "privateEndpoint": "https://10.0.1.254:6443",
	})
	assert.NotContains(t, up.Output, PublicAPINote)
	s.AssertSettled("--refresh")
}

func TestTheLocationFollowsTheServersAndIsDecidedOnce(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	addNodes := func(role, location string, names ...string) {
		for _, name := range names {
			c.AddServer(simulator.Server{
				Name: name, Location: location, Network: c.Network, Labels: map[string]string{"cluster": ClusterName, "role": role},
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
		in   Inputs
		want string
	}{
		"most-targets":  {Inputs{}, "nbg1"},
		"most-servers":  {Inputs{"role": "ingress"}, "hel1"},
		"first-in-zone": {Inputs{"subnetId": IDText(american) + "-10.0.1.0/24"}, "hil"},
		"named-server":  {Inputs{"subnetId": nil, "serverIds": IDTexts(overseas)}, "sin"},
	}
	s := c.NewStack()
	all := Resources{}
	for name, tc := range cases {
		tc.in["name"] = name
		all[name] = c.Component(tc.in)
	}
	s.DeclareAll(all)

	s.Up()
	for name, tc := range cases {
		assert.Equal(t, tc.want, c.LoadBalancer(name).Location.Name, name)
	}

	addNodes("control-plane", "fsn1", "cp-4", "cp-5", "cp-6")
	addNodes("worker", "fsn1", "worker-1")
	s.UpChangesNothing("--refresh")
}
