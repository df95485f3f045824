package tests_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var everySetting = []string{"type", "algorithm", "name", "labels"}

func ignoring(r sandbox.Resource, paths ...string) sandbox.Resource {
	return withOptions(r, inputs{"ignoreChanges": paths})
}

// editSettings changes the type, algorithm, labels and name of a load balancer at the console, and returns the result.
func (c *cluster) editSettings(name, newName string) loadBalancer {
	c.t.Helper()
	c.relabel(name, func(labels map[string]string) { labels["by"] = "hand"; delete(labels, "role") })
	ctx, api, lb := c.t.Context(), c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: c.loadBalancer(name).ID}
	_, _, err := api.ChangeType(ctx, lb, hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: "lb31"}})
	require.NoError(c.t, err)
	_, _, err = api.ChangeAlgorithm(ctx, lb, hcloud.LoadBalancerChangeAlgorithmOpts{Type: hcloud.LoadBalancerAlgorithmTypeLeastConnections})
	require.NoError(c.t, err)
	_, _, err = api.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Name: newName})
	require.NoError(c.t, err)
	return c.loadBalancer(newName)
}

func (c *cluster) assertSettingsAre(want loadBalancer, when string) {
	c.t.Helper()
	got := c.loadBalancer(want.Name)
	assert.Equal(c.t, want.LoadBalancerType.Name, got.LoadBalancerType.Name, when)
	assert.Equal(c.t, want.Algorithm, got.Algorithm, when)
	assert.Equal(c.t, want.Labels, got.Labels, when)
}

func TestIgnoredSettingsKeepTheirLiveValues(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	declare := func(in inputs) { s.declareAll(resources{"api": ignoring(c.component(in), everySetting...)}) }
	declare(nil)
	s.up()
	edited := c.editSettings(apiName, "by-hand")

	for _, run := range []struct {
		what  string
		in    inputs
		flags []string
	}{
		{"an unchanged run", nil, nil},
		{"new values", inputs{"type": "lb21", "name": "declared", "labels": inputs{"team": "web"}}, nil},
		{"an update of something else", inputs{"deleteProtection": true}, nil},
		{"a refresh", inputs{"deleteProtection": true}, []string{"--refresh"}},
		{"an update after the refresh", nil, nil},
	} {
		declare(run.in)
		assertWarnings(t, s.up(run.flags...))
		c.assertSettingsAre(edited, run.what)
		assert.Equal(t, "by-hand", s.output("name"), run.what)
		s.settled()
	}

	declare(inputs{"location": "nbg1"})
	s.change("replaces the load balancer")
	c.assertSettingsAre(edited, "a replacement")

	s.declare(inputs{"location": "nbg1"})
	s.change()
	assert.Equal(t, "lb11", c.liveType())
	assert.NotContains(t, c.loadBalancer(apiName).Labels, "by")
}

func TestOnlyTheIgnoredSettingOutlastsARefreshAndOtherPathsAreWarnedOf(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	declare := func(port int) {
		s.declareAll(resources{"api": ignoring(c.component(inputs{"services": listeningOn(port)}), "type", "services[0].listenPort", "labels.by")})
	}
	declare(22)
	s.up()
	c.editSettings(apiName, "by-hand")

	declare(23)
	warned := warningsOf(s.up("--refresh"))

	assert.Contains(t, warned, `ignoreChanges: "services[0].listenPort" cannot be ignored`)
	assert.Contains(t, warned, `ignoreChanges: "labels.by" cannot be ignored`)
	lb := c.loadBalancer(apiName)
	assert.Equal(t, "lb31", lb.LoadBalancerType.Name)
	assert.Equal(t, "round_robin", lb.Algorithm.Type)
	assert.NotContains(t, lb.Labels, "by")
	assert.Equal(t, []int{23, 6443}, lb.ports())
	s.settled()
}

func TestSettingsAreIgnoredInAnAdoptionUnderTheControllerAndInAPool(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	legacy := c.addForeign(foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Type: "lb21", Network: c.network, Labels: map[string]string{"team": "web"}},
		services:     []hcloud.LoadBalancerAddServiceOpts{forwarding(6443, 6443)},
		selectors:    []string{defaultSelector},
	})
	s := c.stack()
	s.declareAll(resources{
		"old": ignoring(c.component(inputs{"adopt": "legacy", "name": "new", "type": "lb11", "labels": inputs{"team": "sre"}}), everySetting...),
		"api": ignoring(c.component(handedOver(nil)), everySetting...),
		"web": ignoring(c.pool(inputs{"name": "web", "locations": []string{"fsn1"}, "dnsZone": nil, "dnsTtl": nil}), everySetting...),
	})
	s.change()
	legacy.Labels["hcloudx/owner"] = c.loadBalancer("legacy").Labels["hcloudx/owner"]
	assert.NotEmpty(t, legacy.Labels["hcloudx/owner"])
	c.assertSettingsAre(legacy, "the adoption")

	c.serveAsController(ingressName, "first-service")
	for _, name := range []string{"legacy", ingressName, "web-fsn1"} {
		c.editSettings(name, name+"-by-hand")
	}
	assert.Empty(t, c.writesDuring(func() { assertWarnings(t, s.up("--refresh")) }))

	assert.Subset(t, s.output("serviceAnnotations"), inputs{
		annotationPrefix + "name": ingressName + "-by-hand", annotationPrefix + "type": "lb31", annotationPrefix + "algorithm-type": "least_connections",
	}, "or the controller would undo them")
	s.settled()
}

func TestAnIgnoredTypeIsNamedInARemedyAndPassesToASuccessor(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(26, 0))
	s := c.stack()
	few, all := inputs{"serverIds": idTexts(c.controlPlanes[0])}, inputs{"serverIds": idTexts(c.controlPlanes...), "type": "lb21"}
	s.declareAll(resources{"api": ignoring(c.component(few), "type")})
	s.up()

	s.declareAll(resources{"api": ignoring(c.component(all), "type")})
	s.refused(`Set type to "lb21" and remove it from ignoreChanges`)
	s.declare(all)
	s.up()
	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())

	c.editSettings(apiName, apiName)
	s.declareAll(resources{"api": ignoring(c.component(all), "type")})
	old := c.loadBalancer(apiName).ID
	s.up("--replace", apiURN)
	assert.NotEqual(t, old, c.loadBalancer(apiName).ID)
	assert.Equal(t, "lb31", c.loadBalancer(apiName).LoadBalancerType.Name, "a successor on request gets the live type too")
}
