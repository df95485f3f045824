package tests_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// foreign describes a load balancer that another tool made.
type foreign struct {
	simulator.LoadBalancer
	services  []hcloud.LoadBalancerAddServiceOpts
	selectors []string
	servers   []int64
	// publicTargets is the API's default, which the console and plain Terraform keep.
	publicTargets bool
}

func (c *cluster) addForeign(f foreign) loadBalancer {
	c.t.Helper()
	ctx, client := c.t.Context(), &c.Client().LoadBalancer
	lb, private := &hcloud.LoadBalancer{ID: c.AddLoadBalancer(f.LoadBalancer)}, new(!f.publicTargets)
	must := func(_ *hcloud.Action, _ *hcloud.Response, err error) { require.NoError(c.t, err) }
	for _, service := range f.services {
		must(client.AddService(ctx, lb, service))
	}
	for _, selector := range f.selectors {
		must(client.AddLabelSelectorTarget(ctx, lb, hcloud.LoadBalancerAddLabelSelectorTargetOpts{Selector: selector, UsePrivateIP: private}))
	}
	for _, id := range f.servers {
		must(client.AddServerTarget(ctx, lb, hcloud.LoadBalancerAddServerTargetOpts{Server: &hcloud.Server{ID: id}, UsePrivateIP: private}))
	}
	return c.loadBalancer(f.Name)
}

func forwarding(listenPort, destinationPort int) hcloud.LoadBalancerAddServiceOpts {
	return hcloud.LoadBalancerAddServiceOpts{
		Protocol: hcloud.LoadBalancerServiceProtocolTCP, ListenPort: &listenPort, DestinationPort: &destinationPort,
	}
}

// adopts runs the declared adoption of lb, and returns the preview's warnings. It asserts that lb only
// gains labels, that nothing is taken off it even for a moment, and that the next preview is empty.
func (s *stack) adopts(lb loadBalancer) string {
	s.t.Helper()
	var warnings string
	assert.Empty(s.t, s.cluster.writesDuring(func() { warnings = warningsOf(s.preview()) }))
	assert.NotContains(s.t, warnings, "interrupt")

	effects := s.cluster.effectsOf(func() { s.up() })
	harmless := []string{"PUT load_balancers", "update_service", "enable_public_interface", "change_protection"}
	if !lb.PublicNet.Enabled {
		harmless[2] = "disable_public_interface"
	}
	assert.Subset(s.t, harmless, effects)

	now := s.cluster.loadBalancer(lb.Name)
	assert.Subset(s.t, now.Labels, lb.Labels)
	lb.Labels = now.Labels
	assert.Equal(s.t, lb, now)
	assert.Equal(s.t, lb.privateIP(), s.output("privateIp"))
	s.settled()
	return warnings
}

func TestAnAdoptedLoadBalancerKeepsWhatIsLeftUnset(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 2))
	web := forwarding(80, 30080)
	web.Proxyprotocol = new(true)
	web.HealthCheck = &hcloud.LoadBalancerAddServiceOptsHealthCheck{
		Protocol: hcloud.LoadBalancerServiceProtocolHTTP, Port: new(30254), Retries: new(2),
		Interval: new(5 * time.Second), Timeout: new(3 * time.Second),
		HTTP: &hcloud.LoadBalancerAddServiceOptsHealthCheckHTTP{Path: new("/ping"), StatusCodes: []string{"200"}},
	}
	made := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{
			Name: "kube1-traefik", Type: "lb21", Location: "hel1", Network: c.network, IP: "10.0.1.77",
			Labels: map[string]string{"team": "web"},
		},
		services:  []hcloud.LoadBalancerAddServiceOpts{web, forwarding(443, 30443), forwarding(22, 2222)},
		selectors: []string{"role=worker,cluster=prod"}, // The default one, spelt otherwise.
		servers:   c.controlPlanes,
	})
	_, _, err := c.Client().LoadBalancer.ChangeAlgorithm(t.Context(), &hcloud.LoadBalancer{ID: made.ID},
		hcloud.LoadBalancerChangeAlgorithmOpts{Type: hcloud.LoadBalancerAlgorithmTypeLeastConnections})
	require.NoError(t, err)
	s := c.stack()

	s.declare(inputs{"role": "ingress", "subnetId": nil, "adopt": "kube1-traefik"})
	warnings := s.adopts(c.loadBalancer("kube1-traefik"))
	assert.Contains(t, warnings, "the service on port 22")
	assert.Contains(t, warnings, fmt.Sprint("server ", c.controlPlanes[0]))
	assert.NotContains(t, warnings, "selector")

	// From here on, adopt names nothing that exists.
	want := c.loadBalancer("kube1-traefik")
	want.Name = "kube1"
	s.declare(inputs{"role": "ingress", "subnetId": nil, "adopt": "kube1-traefik", "name": "kube1"})
	assert.Equal(t, []string{"PUT load_balancers"}, s.change())
	assert.Equal(t, want, c.loadBalancer("kube1"))

	s.declare(inputs{"role": "ingress", "subnetId": nil, "name": "kube1"})
	assert.Empty(t, c.writesDuring(func() { s.up() }), "removing adopt")
	s.settled("--refresh")

	s.destroy()
	assert.Empty(t, c.LoadBalancers())
}

func TestAdoptionRefusesWhatWouldInterruptTraffic(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withSubnets("10.0.1.0/24", "10.0.2.0/24"))
	lb := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.network, IP: "10.0.1.77"},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
		selectors:    []string{defaultSelector},
	})
	s := c.stack()

	// One stack goes through them all, since a refused run must leave nothing that misleads the next.
	for _, refusal := range []struct {
		declared  inputs
		fragments []string
	}{
		{inputs{"adopt": "legcy"}, []string{`no load balancer with the name or ID "legcy"`, "legacy"}},
		{inputs{"adopt": "legacy", "subnetId": c.subnet("10.0.2.0/24")}, []string{"is in subnet " + c.subnetID, "remove this input"}},
		{inputs{"adopt": "legacy", "privateIp": "10.0.1.78", "location": "nbg1"}, []string{"at 10.0.1.77, not 10.0.1.78", "has fsn1, not nbg1"}},
	} {
		s.declare(refusal.declared)
		s.refused(refusal.fragments...)
	}

	s.declare(inputs{"adopt": "legacy", "privateIp": "10.0.1.77", "location": "fsn1"})
	s.adopts(lb)
}

func TestWhatIsUndeclaredSurvivesAMoveAndGoesOnceDeclaredAndRemoved(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	lb := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Network: c.network},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443), forwarding(22, 22)},
		selectors:    []string{defaultSelector},
		servers:      c.workers,
	})
	s := c.stack()
	s.declare(inputs{"adopt": "legacy"})
	s.up()

	s.declare(inputs{"adopt": "legacy", "privateIp": "10.0.1.200"})
	s.change("interrupts traffic")

	assert.Equal(t, "10.0.1.200", c.loadBalancer("legacy").privateIP())
	assert.ElementsMatch(t, lb.targetRoutes(), c.loadBalancer("legacy").targetRoutes())

	s.declare(inputs{"adopt": "legacy", "services": listeningOn(22), "labelSelectors": []string{defaultSelector}, "serverIds": idTexts(c.workers...)})
	s.up()
	s.declare(inputs{"adopt": "legacy"})
	assert.ElementsMatch(t, []string{"delete_service", "remove_target"}, c.effectsOf(func() { s.up() }))
	assert.Equal(t, []int{6443}, c.loadBalancer("legacy").ports())
	assert.Equal(t, c.controlPlanes, c.loadBalancer("legacy").servers())
}

func TestAdoptingIntoANetworkIsRefusedIfTargetsWouldBeRerouted(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	lb := c.addForeign(foreign{
		LoadBalancer:  simulator.LoadBalancer{Name: "legacy"},
		services:      []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
		selectors:     []string{defaultSelector},
		publicTargets: true,
	})
	s := c.stack()

	s.declare(inputs{"adopt": "legacy"})
	s.refused("subnetId", "is in no network", "remove this input")

	s.declare(inputs{"adopt": "legacy", "subnetId": nil})
	s.adopts(lb)

	s.declare(inputs{"adopt": "legacy"})
	s.change("interrupts traffic")
	assert.Equal(t, []string{"private " + defaultSelector}, c.loadBalancer("legacy").targetRoutes())
}

func TestARetainedLoadBalancerIsAdoptedWholeByAnotherStack(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	old, s := c.stack(), c.stack()
	old.declareAll(resources{"api": withOptions(c.component(nil), inputs{"retainOnDelete": true})})
	old.up()
	assert.Empty(t, c.writesDuring(func() { old.destroy() }))
	lb := c.loadBalancer(apiName)
	delete(lb.Labels, "hcloudx/owner")

	s.declare(c.takingOver(apiName))

	assert.Contains(t, s.adopts(lb), "made by another ClusterLoadBalancer")
}
