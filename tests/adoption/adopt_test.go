package adoption_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAnAdoptedLoadBalancerKeepsWhatIsLeftUnset(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2))
	web := Forwarding(80, 30080)
	web.Proxyprotocol = new(true)
	web.HealthCheck = &hcloud.LoadBalancerAddServiceOptsHealthCheck{
		Protocol: hcloud.LoadBalancerServiceProtocolHTTP, Port: new(30254), Retries: new(2),
		Interval: new(5 * time.Second), Timeout: new(3 * time.Second),
		HTTP: &hcloud.LoadBalancerAddServiceOptsHealthCheckHTTP{Path: new("/ping"), StatusCodes: []string{"200"}},
	}
	made := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "kube1-traefik", Type: "lb21", Location: "hel1", Network: c.Network, IP: "10.0.1.77",
			Labels: map[string]string{"team": "web"},
		},
		Services:  []hcloud.LoadBalancerAddServiceOpts{web, Forwarding(443, 30443), Forwarding(22, 2222)},
		Selectors: []string{"role=worker,cluster=prod"}, // The default one, spelt otherwise.
		Servers:   c.ControlPlanes,
	})
	_, _, err := c.Client().LoadBalancer.ChangeAlgorithm(t.Context(), &hcloud.LoadBalancer{ID: made.ID},
		hcloud.LoadBalancerChangeAlgorithmOpts{Type: hcloud.LoadBalancerAlgorithmTypeLeastConnections})
	require.NoError(t, err)
	s := c.NewStack()

	s.Declare(Inputs{"role": "ingress", "subnetId": nil, "adopt": "kube1-traefik"})
	warnings := s.Adopts(c.LoadBalancer("kube1-traefik"))
	assert.Contains(t, warnings, "the service on port 22")
	assert.Contains(t, warnings, fmt.Sprint("server ", c.ControlPlanes[0]))
	assert.NotContains(t, warnings, "selector")
	assert.True(t, c.LoadBalancer("kube1-traefik").Protection.Delete, "adopting protects")

	// From here on, adopt names nothing that exists.
	want := c.LoadBalancer("kube1-traefik")
	want.Name = "kube1"
	s.Declare(Inputs{"role": "ingress", "subnetId": nil, "adopt": "kube1-traefik", "name": "kube1"})
	assert.Equal(t, []string{"PUT load_balancers"}, s.Change())
	assert.Equal(t, want, c.LoadBalancer("kube1"))

	s.Declare(Inputs{"role": "ingress", "subnetId": nil, "name": "kube1"})
	assert.Empty(t, c.WritesDuring(func() { s.Up() }), "removing adopt")
	s.AssertSettled("--refresh")

	s.AssertFailed(s.TryDestroy(), "set deleteProtection to false")
	s.Declare(Inputs{"role": "ingress", "subnetId": nil, "name": "kube1", "deleteProtection": false})
	s.Up()
	s.Destroy()
	assert.Empty(t, c.LoadBalancers())
}

func TestAdoptionRefusesWhatWouldInterruptTraffic(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	lb := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.Network, IP: "10.0.1.77"},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
		Selectors:    []string{DefaultSelector},
	})
	s := c.NewStack()

	// A refused run must leave nothing that misleads the next.
	s.Declare(Inputs{"adopt": "legacy", "privateIp": "10.0.1.78", "location": "nbg1"})
	s.AssertRefused("at 10.0.1.77, not 10.0.1.78", "has fsn1, not nbg1")

	s.Declare(Inputs{"adopt": "legacy", "privateIp": "10.0.1.77", "location": "fsn1"})
	s.Adopts(lb)
}

func TestWhatIsUndeclaredSurvivesAMoveAndGoesOnceDeclaredAndRemoved(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	lb := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.Network},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443), Forwarding(22, 22)},
		Selectors:    []string{DefaultSelector},
		Servers:      c.Workers,
	})
	s := c.NewStack()
	s.Declare(Inputs{"adopt": "legacy"})
	s.Up()

	s.Declare(Inputs{"adopt": "legacy", "privateIp": "10.0.1.200"})
	s.Change("interrupts traffic")

	assert.Equal(t, "10.0.1.200", c.LoadBalancer("legacy").PrivateIP())
	assert.ElementsMatch(t, lb.Routes(), c.LoadBalancer("legacy").Routes())

	s.Declare(Inputs{"adopt": "legacy", "services": ListeningOn(22), "labelSelectors": []string{DefaultSelector}, "serverIds": IDTexts(c.Workers...)})
	s.Up()
	s.Declare(Inputs{"adopt": "legacy"})
	assert.ElementsMatch(t, []string{"delete_service", "remove_target"}, c.EffectsOf(func() { s.Up() }))
	assert.Equal(t, []int{6443}, c.LoadBalancer("legacy").Ports())
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer("legacy").Servers())
}

func TestAdoptingIntoANetworkIsRefusedIfTargetsWouldBeRerouted(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	lb := c.AddForeign(Foreign{
		LoadBalancer:  simulator.LoadBalancer{Name: "legacy"},
		Services:      []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
		Selectors:     []string{DefaultSelector},
		PublicTargets: true,
	})
	s := c.NewStack()

	s.Declare(Inputs{"adopt": "legacy"})
	s.AssertRefused("subnetId", "is in no network", "remove this input")

	s.Declare(Inputs{"adopt": "legacy", "subnetId": nil})
	s.Adopts(lb)

	s.Declare(Inputs{"adopt": "legacy"})
	s.Change("interrupts traffic")
	assert.Equal(t, []string{"private " + DefaultSelector}, c.LoadBalancer("legacy").Routes())
}

func TestARetainedLoadBalancerIsAdoptedWholeByAnotherStack(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	old, s := c.NewStack(), c.NewStack()
	old.DeclareAll(Resources{"api": WithOptions(c.Component(nil), Inputs{"retainOnDelete": true})})
	old.Up()
	assert.Empty(t, c.WritesDuring(func() { old.Destroy() }))
	lb := c.LoadBalancer(APIName)
	delete(lb.Labels, "hcloudx/owner")

	s.Declare(c.TakingOver(APIName))

	assert.Contains(t, s.Adopts(lb), "made by another ClusterLoadBalancer")
}
