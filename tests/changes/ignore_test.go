package changes_test

import (
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// editSettings changes the type, algorithm, labels and name of a load balancer at the console, and returns the result.
func editSettings(c *Cluster, name, newName string) LoadBalancer {
	c.T.Helper()
	c.Relabel(name, func(labels map[string]string) { labels["by"] = "hand"; delete(labels, "role") })
	ctx, api, lb := c.T.Context(), c.Client().LoadBalancer, &hcloud.LoadBalancer{ID: c.LoadBalancer(name).ID}
	_, _, err := api.ChangeType(ctx, lb, hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: "lb31"}})
	require.NoError(c.T, err)
	_, _, err = api.ChangeAlgorithm(ctx, lb, hcloud.LoadBalancerChangeAlgorithmOpts{Type: hcloud.LoadBalancerAlgorithmTypeLeastConnections})
	require.NoError(c.T, err)
	_, _, err = api.Update(ctx, lb, hcloud.LoadBalancerUpdateOpts{Name: newName})
	require.NoError(c.T, err)
	return c.LoadBalancer(newName)
}

func assertSettingsAre(c *Cluster, want LoadBalancer, when string) {
	c.T.Helper()
	got := c.LoadBalancer(want.Name)
	assert.Equal(c.T, want.LoadBalancerType.Name, got.LoadBalancerType.Name, when)
	assert.Equal(c.T, want.Algorithm, got.Algorithm, when)
	assert.Equal(c.T, want.Labels, got.Labels, when)
}

func TestIgnoredSettingsKeepTheirLiveValues(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	declare := func(in Inputs) { s.DeclareAll(Resources{"api": Ignoring(c.Component(in), EverySetting...)}) }
	declare(nil)
	s.Up()
	edited := editSettings(c, APIName, "by-hand")

	for _, run := range []struct {
		what  string
		in    Inputs
		flags []string
	}{
		{"an unchanged run", nil, nil},
		{"new values", Inputs{"type": "lb21", "name": "declared", "labels": Inputs{"team": "web"}}, nil},
		{"an update of something else", Inputs{"deleteProtection": true}, nil},
		{"a refresh", Inputs{"deleteProtection": true}, []string{"--refresh"}},
		{"an update after the refresh", nil, nil},
	} {
		declare(run.in)
		AssertWarnings(t, s.Up(run.flags...))
		assertSettingsAre(c, edited, run.what)
		assert.Equal(t, "by-hand", s.Output("name"), run.what)
		s.AssertSettled()
	}

	declare(Inputs{"location": "nbg1"})
	s.Change("replaces the load balancer")
	assertSettingsAre(c, edited, "a replacement")

	s.Declare(Inputs{"location": "nbg1"})
	s.Change()
	assert.Equal(t, "lb11", liveType(c))
	assert.NotContains(t, c.LoadBalancer(APIName).Labels, "by")
}

func TestOnlyTheIgnoredSettingOutlastsARefreshAndOtherPathsAreWarnedOf(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	declare := func(port int) {
		s.DeclareAll(Resources{"api": Ignoring(c.Component(Inputs{"services": ListeningOn(port)}), "type", "services[0].listenPort", "labels.by")})
	}
	declare(22)
	s.Up()
	editSettings(c, APIName, "by-hand")

	declare(23)
	warned := WarningsOf(s.Up("--refresh"))

	assert.Contains(t, warned, `ignoreChanges: "services[0].listenPort" cannot be ignored`)
	assert.Contains(t, warned, `ignoreChanges: "labels.by" cannot be ignored`)
	lb := c.LoadBalancer(APIName)
	assert.Equal(t, "lb31", lb.LoadBalancerType.Name)
	assert.Equal(t, "round_robin", lb.Algorithm.Type)
	assert.NotContains(t, lb.Labels, "by")
	assert.Equal(t, []int{23, 6443}, lb.Ports())
	s.AssertSettled()
}

func TestSettingsAreIgnoredInAnAdoptionUnderTheControllerAndInAPool(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	legacy := c.AddForeign(Foreign{
		LoadBalancer: simulator.LoadBalancer{Name: "legacy", Type: "lb21", Network: c.Network, Labels: map[string]string{"team": "web"}},
		Services:     []hcloud.LoadBalancerAddServiceOpts{Forwarding(6443, 6443)},
		Selectors:    []string{DefaultSelector},
	})
	s := c.NewStack()
	s.DeclareAll(Resources{
		"old": Ignoring(c.Component(Inputs{"adopt": "legacy", "name": "new", "type": "lb11", "labels": Inputs{"team": "sre"}}), EverySetting...),
		"api": Ignoring(c.Component(HandedOver(nil)), EverySetting...),
		"web": Ignoring(c.Pool(Inputs{"name": "web", "locations": []string{"fsn1"}, "dnsZone": nil, "dnsTtl": nil}), EverySetting...),
	})
	s.Change()
	legacy.Labels["hcloudx/owner"] = c.LoadBalancer("legacy").Labels["hcloudx/owner"]
	assert.NotEmpty(t, legacy.Labels["hcloudx/owner"])
	assertSettingsAre(c, legacy, "the adoption")

	c.ServeAsController(IngressName, "first-service")
	for _, name := range []string{"legacy", IngressName, "web-fsn1"} {
		editSettings(c, name, name+"-by-hand")
	}
	assert.Empty(t, c.WritesDuring(func() { AssertWarnings(t, s.Up("--refresh")) }))

	assert.Subset(t, s.Output("serviceAnnotations"), Inputs{
		AnnotationPrefix + "name": IngressName + "-by-hand", AnnotationPrefix + "type": "lb31", AnnotationPrefix + "algorithm-type": "least_connections",
	}, "or the controller would undo them")
	s.AssertSettled()
}

func TestAnIgnoredTypeIsNamedInARemedyAndPassesToASuccessor(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(26, 0))
	s := c.NewStack()
	few, all := Inputs{"serverIds": IDTexts(c.ControlPlanes[0])}, Inputs{"serverIds": IDTexts(c.ControlPlanes...), "type": "lb21"}
	s.DeclareAll(Resources{"api": Ignoring(c.Component(few), "type")})
	s.Up()

	s.DeclareAll(Resources{"api": Ignoring(c.Component(all), "type")})
	s.AssertRefused(`Set type to "lb21" and remove it from ignoreChanges`)
	s.Declare(all)
	s.Up()
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())

	editSettings(c, APIName, APIName)
	s.DeclareAll(Resources{"api": Ignoring(c.Component(all), "type")})
	old := c.LoadBalancer(APIName).ID
	s.Up("--replace", APIURN)
	assert.NotEqual(t, old, c.LoadBalancer(APIName).ID)
	assert.Equal(t, "lb31", c.LoadBalancer(APIName).LoadBalancerType.Name, "a successor on request gets the live type too")
}
