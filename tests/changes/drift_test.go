package changes_test

import (
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// A change made by hand may be an emergency fix. These tests are about which runs leave it alone.

// stackResizedByHand declares lb11, and has an lb31.
func stackResizedByHand(c *Cluster) *Stack {
	c.T.Helper()
	s := c.NewStack()
	for _, size := range []string{"lb21", "lb11"} {
		s.Declare(Inputs{"type": size})
		s.Up()
	}
	c.Resize("lb31")
	return s
}

func TestAChangeMadeByHandOutlastsRunsThatSucceed(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	_, _, err := c.Client().LoadBalancer.UpdateService(t.Context(), &hcloud.LoadBalancer{ID: c.LoadBalancer(APIName).ID}, 6443,
		hcloud.LoadBalancerUpdateServiceOpts{DestinationPort: new(7443)})
	require.NoError(t, err)

	for _, team := range []string{"web", "data", "ops"} {
		s.Declare(Inputs{"labels": Inputs{"team": team}})
		s.Up()
	}

	assert.Equal(t, 7443, c.LoadBalancer(APIName).ServiceOn(6443).DestinationPort)
}

func TestAResizeByHandOutlastsAnUnfinishedRun(t *testing.T) {
	t.Parallel()
	for name, leaveUnfinished := range map[string]func(*Stack){
		"a typo, put right along with an unknown input": func(s *Stack) {
			s.Declare(Inputs{"type": "lb99"})
			s.AssertRefused("lb99")
			s.DeclareAll(Resources{"spare": SpareNetwork, "api": s.Cluster.Component(Inputs{"labelSelectors": []string{DefaultSelector, "network=${spare.id}"}})})
		},
		"a failed update of a label": func(s *Stack) {
			s.Declare(Inputs{"labels": Inputs{"team": "web"}})
			s.Cluster.Inject(simulator.Fault{Method: http.MethodGet, Path: OneLoadBalancer, Code: "unavailable"})
			s.AssertFailed(s.TryUp(), "unavailable")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			s := stackResizedByHand(c)
			leaveUnfinished(s)

			const warning = `type: is "lb31" in Hetzner and "lb11" here`
			assert.Contains(t, WarningsOf(s.Preview()), warning)
			assert.Contains(t, WarningsOf(s.Up()), warning)
			assert.Equal(t, "lb31", c.LoadBalancer(APIName).LoadBalancerType.Name)
		})
	}
}

func TestALoadBalancerThatWasEnlargedByHandIsNotRefusedForItsDeclaredType(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := stackResizedByHand(c)

	s.Declare(Inputs{"services": ListeningOn(1, 2, 3, 4, 5)})
	s.Up()

	assert.Len(t, c.LoadBalancer(APIName).Ports(), 6)
}

func TestALabelSetByHandStaysBesideTheControllers(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(HandedOver(nil))
	s.Up()
	c.MarkForService(IngressName, "abc")
	c.Relabel(IngressName, func(labels map[string]string) { labels["hand"] = "set" })

	s.UpChangesNothing()
	s.UpChangesNothing("--refresh")
	assert.Contains(t, WarningsOf(s.Preview()), "hand=set")

	s.Declare(HandedOver(Inputs{"labels": Inputs{"hand": "set"}}))
	assert.Empty(t, WarningsOf(s.Up()))
	assert.Subset(t, c.LoadBalancer(IngressName).Labels, map[string]string{"hand": "set", "hcloud-ccm/service-uid": "abc"})
}

func TestALabelEditedByHandBesideTheControllersOutlastsAResize(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(HandedOver(Inputs{"labels": Inputs{"team": "red"}}))
	s.Up()
	c.MarkForService(IngressName, "abc")
	c.Relabel(IngressName, func(labels map[string]string) { delete(labels, "team") })

	s.Declare(HandedOver(Inputs{"labels": Inputs{"team": "red"}, "type": "lb21"}))
	s.Up("--refresh")

	assert.Contains(t, WarningsOf(s.Preview()), "change them back by hand")
	s.UpChangesNothing()
}
