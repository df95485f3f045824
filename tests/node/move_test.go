package node_test

import (
	"fmt"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestNodesAreBackAfterTheirLoadBalancerHasMovedOrBeenReplaced(t *testing.T) {
	t.Parallel()
	f := newFleet(t, 2)
	f.up()
	want := f.Cluster.LoadBalancer(APIName).Routes()
	require.Len(t, want, 2)

	for _, change := range []Inputs{{"privateIp": "10.0.1.200"}, {"location": "nbg1"}} {
		f.api = Merged(f.api, change)
		f.up("--skip-preview=false")
		assert.ElementsMatch(t, want, f.Cluster.LoadBalancer(APIName).Routes(), change)
		f.AssertSettled()
	}

	lb := &hcloud.LoadBalancer{ID: f.Cluster.LoadBalancer(APIName).ID}
	_, _, err := f.Cluster.Client().LoadBalancer.RemoveServerTarget(t.Context(), lb, &hcloud.Server{ID: f.serverID("cp-2")})
	require.NoError(t, err)
	f.Up()
	assert.ElementsMatch(t, want, f.Cluster.LoadBalancer(APIName).Routes(), "a target that was removed by hand")
}

func TestAPoolOfNodeTargetsWhoseDNSIsElsewhereMovesByWayOfStandby(t *testing.T) {
	t.Parallel()
	c, _ := NewNamedCluster(t, WithNodes(0, 2))
	s := c.NewStack()
	declare := func(locations []string, standby ...string) {
		record := OwnRecord("@", "A", `${web.ipv4s["`+locations[0]+`"]}`, nil)
		record.Properties["ttl"] = 60
		in := Inputs{"dnsZone": nil, "defaultTargets": false, "locations": locations, "standbyLocations": standby}
		all := Resources{"web": c.Pool(in), "record": record}
		for _, location := range locations {
			withNodes(all, location, `${web.loadBalancerIds["`+location+`"]}`, c.Workers...)
		}
		s.DeclareAll(all)
	}
	declare([]string{"fsn1"})
	s.Up()
	v := c.VisitByName("http://example.com")

	declare([]string{"nbg1"})
	s.AssertRefused("adds nbg1 with no target")
	declare([]string{"fsn1", "nbg1"}, "nbg1")
	s.Up()
	c.AwaitAnswers(c.PublicURL("prod-ingress-nbg1", 80))
	declare([]string{"nbg1"})
	s.Up()

	assert.Len(t, c.LoadBalancers(), 1)
	assert.Equal(t, c.Workers, c.LoadBalancer("prod-ingress-nbg1").Servers())
	AssertNoneFailed(t, v)
	assert.NotContains(t, s.Destroy("--run-program").Output, "resolvers")
}

func TestNodesServeTheOldLoadBalancerUntilResolversHaveForgottenIt(t *testing.T) {
	t.Parallel()
	named := Merged(Named, Inputs{"defaultTargets": false, "dnsTtl": 60})
	component := func(c *Cluster, name, nodes string) Resources {
		in := Merged(named, Inputs{"name": name, "overwriteDns": true})
		return withNodes(Resources{name: c.Component(in)}, nodes, "${"+name+".loadBalancerId}", c.ControlPlanes...)
	}
	pool := func(c *Cluster, location, nodes string) Resources {
		in := Merged(named, Inputs{"role": "control-plane", "additionalHostnames": nil, "locations": []string{location}})
		return withNodes(Resources{"pool": c.Pool(in)}, nodes, `${pool.loadBalancerIds["`+location+`"]}`, c.ControlPlanes...)
	}
	for name, tc := range map[string]struct {
		program            func(c *Cluster, name, nodes string) Resources
		from, to, newNodes string
	}{
		"a new component with new NodeTargets":   {component, "blue", "green", "other-"},
		"a new component for the same ones":      {component, "blue", "green", "node-"},
		"a pool's location with new NodeTargets": {pool, "fsn1", "nbg1", "other-"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c, _ := NewNamedCluster(t)
			s := c.NewStack()
			s.DeclareAll(tc.program(c, tc.from, "node-"))
			s.Up()
			v := c.VisitByName("https://api.example.com:6443")

			s.DeclareAll(tc.program(c, tc.to, tc.newNodes))
			up := s.Up("--skip-preview=false")

			assert.Contains(t, up.Output, "resolvers may still send clients")
			require.Len(t, c.LoadBalancers(), 1)
			s.AssertSettled()
			AssertNoneFailed(t, v)
			assert.NotContains(t, s.Destroy().Output, "resolvers")
			assert.Empty(t, c.Contents())
		})
	}
}

func TestNodesMoveToAnotherLoadBalancerAndBackButLeaveTheOldOneServing(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	declare := func(loadBalancerID string, servers ...int64) {
		all := withNodes(behindAPI(c, nil, c.ControlPlanes...), "node-", loadBalancerID, servers...)
		all["other"] = DependingOn(c.Component(Inputs{"name": "other", "defaultTargets": false}), "api")
		for i := 1; i < len(c.ControlPlanes); i++ {
			all[fmt.Sprint("node-", i)] = DependingOn(all[fmt.Sprint("node-", i)], fmt.Sprint("node-", i-1))
		}
		s.DeclareAll(all)
	}
	declare("")
	s.Up()

	declare("${other.loadBalancerId}", c.ControlPlanes...)
	s.AssertFailed(s.TryPreview(), "1 other targets must be healthy and 0 are")
	s.AssertFailed(s.TryUp(), "1 other targets must be healthy and 0 are")
	assert.Equal(t, c.ControlPlanes[2:], c.LoadBalancer(APIName).Servers())

	declare("${other.loadBalancerId}", c.ControlPlanes[:2]...)
	s.Up("--skip-preview=false")
	assert.Equal(t, c.ControlPlanes[:2], c.LoadBalancer("other").Servers())
	assert.Equal(t, c.ControlPlanes[2:], c.LoadBalancer(APIName).Servers())
}

func TestANetworkThatHasNoneOfTheNodesIsRefused(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 0))
	s := c.NewStack()
	s.DeclareAll(behindAPI(c, nil, c.ControlPlanes...))
	s.Up()

	s.DeclareAll(behindAPI(c, Inputs{"subnetId": fmt.Sprint(c.AddHybridNetwork(), "-10.1.1.0/24")}, c.ControlPlanes...))

	s.AssertRefused("subnetId: this change would leave no target on port 6443")
}

func TestADeadLocationOnStandbyHoldsUpNoNode(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 2))
	c.SetHealthOf("unhealthy", c.Workers[0])
	s := c.NewStack()
	all := Resources{"web": c.Pool(Inputs{"dnsZone": nil, "defaultTargets": false, "standbyLocations": []string{"fsn1"}})}
	withNodes(all, "fsn1-", `${web.loadBalancerIds["fsn1"]}`, c.Workers[0])
	all["fsn1-0"].Properties["timeout"] = "1s"
	s.DeclareAll(withNodes(all, "nbg1-", `${web.loadBalancerIds["nbg1"]}`, c.Workers[1]))

	s.Up()

	assert.Equal(t, c.Workers[:1], c.LoadBalancer("prod-ingress-fsn1").Servers())
}
