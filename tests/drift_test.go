package tests_test

import (
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// A change made by hand may be an emergency fix. These tests are about which runs leave it alone.

func (c *cluster) resize(to string) {
	c.t.Helper()
	_, _, err := c.Client().LoadBalancer.ChangeType(c.t.Context(), &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID},
		hcloud.LoadBalancerChangeTypeOpts{LoadBalancerType: &hcloud.LoadBalancerType{Name: to}})
	require.NoError(c.t, err)
}

func (c *cluster) protect(name string) {
	c.t.Helper()
	_, _, err := c.Client().LoadBalancer.ChangeProtection(c.t.Context(), &hcloud.LoadBalancer{ID: c.loadBalancer(name).ID},
		hcloud.LoadBalancerChangeProtectionOpts{Delete: new(true)})
	require.NoError(c.t, err)
}

// stackResizedByHand declares lb11, and has an lb31.
func (c *cluster) stackResizedByHand() *stack {
	c.t.Helper()
	s := c.stack()
	for _, size := range []string{"lb21", "lb11"} {
		s.declare(inputs{"type": size})
		s.up()
	}
	c.resize("lb31")
	return s
}

func TestAChangeMadeByHandOutlastsRunsThatSucceed(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(nil)
	s.up()
	_, _, err := c.Client().LoadBalancer.UpdateService(t.Context(), &hcloud.LoadBalancer{ID: c.loadBalancer(apiName).ID}, 6443,
		hcloud.LoadBalancerUpdateServiceOpts{DestinationPort: new(7443)})
	require.NoError(t, err)

	for _, team := range []string{"web", "data", "ops"} {
		s.declare(inputs{"labels": inputs{"team": team}})
		s.up()
	}

	assert.Equal(t, 7443, c.loadBalancer(apiName).serviceOn(6443).DestinationPort)
}

func TestAResizeByHandOutlastsAnUnfinishedRun(t *testing.T) {
	t.Parallel()
	for name, leaveUnfinished := range map[string]func(*stack){
		"a typo, put right along with an unknown input": func(s *stack) {
			s.declare(inputs{"type": "lb99"})
			s.refused("lb99")
			s.declareAll(resources{"spare": spareNetwork, "api": s.cluster.component(inputs{"labelSelectors": []string{defaultSelector, "network=${spare.id}"}})})
		},
		"a failed update of a label": func(s *stack) {
			s.declare(inputs{"labels": inputs{"team": "web"}})
			s.cluster.Inject(simulator.Fault{Method: http.MethodGet, Path: oneLoadBalancer, Code: "unavailable"})
			s.failed(s.tryUp(), "unavailable")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t)
			s := c.stackResizedByHand()
			leaveUnfinished(s)

			const warning = `type: is "lb31" in Hetzner and "lb11" here`
			assert.Contains(t, warningsOf(s.preview()), warning)
			assert.Contains(t, warningsOf(s.up()), warning)
			assert.Equal(t, "lb31", c.loadBalancer(apiName).LoadBalancerType.Name)
		})
	}
}

func TestALoadBalancerThatWasEnlargedByHandIsNotRefusedForItsDeclaredType(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stackResizedByHand()

	s.declare(inputs{"services": listeningOn(1, 2, 3, 4, 5)})
	s.up()

	assert.Len(t, c.loadBalancer(apiName).ports(), 6)
}
