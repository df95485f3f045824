package api_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

var idInPath = regexp.MustCompile(`/[1-9]\d*`)

// requestsDuring counts the requests made while f ran by method and path, with N for each ID.
func requestsDuring(c *Cluster, f func()) map[string]int {
	c.ClearRequests()
	f()
	counts := map[string]int{}
	for _, r := range c.Requests() {
		counts[r.Method+" "+idInPath.ReplaceAllString(r.Path, "/N")]++
	}
	return counts
}

// Actions end at once here, so there is no polling, whose count depends on time. The benchmark has that.
func TestRequestsAreFewHoweverManyServersTheProjectHas(t *testing.T) {
	t.Parallel()
	for _, unrelated := range []int{0, 2000} {
		t.Run(fmt.Sprint(unrelated, " unrelated servers"), func(t *testing.T) {
			t.Parallel()
			c := NewCluster(t)
			for i := range unrelated {
				c.AddServer(simulator.Server{Name: fmt.Sprint("other-", i), Labels: map[string]string{"cluster": "other"}})
			}
			s := c.NewStack()
			s.Declare(nil)

			assert.Equal(t, map[string]int{
				"GET /load_balancers": 1, "GET /load_balancer_types": 1, "GET /networks/N": 1, "GET /networks/N/members": 1, "GET /servers": 1,
			}, requestsDuring(c, func() { s.Preview() }), "preview")
			assert.Equal(t, map[string]int{
				"GET /load_balancers":      1,
				"GET /load_balancer_types": 1,
				"GET /networks/N":          1,
				"GET /networks/N/members":  1,
				"GET /servers":             1,
				TokenProbe:                 1,

				"POST /load_balancers":                             1,
				"POST /load_balancers/N/actions/add_service":       1,
				"POST /load_balancers/N/actions/attach_to_network": 2,
				"POST /load_balancers/N/actions/add_target":        2, // Once to add it, and once to record it.
				"GET /load_balancers/N":                            6,
			}, requestsDuring(c, func() { s.Up() }), "create")
			assert.Equal(t, map[string]int{"GET /load_balancers": 2, "GET /servers": 2},
				requestsDuring(c, func() { s.Up("--skip-preview=false") }), "unchanged, with its preview")
			assert.Equal(t, map[string]int{"GET /load_balancers": 1, "GET /load_balancers/N": 3, "DELETE /load_balancers/N": 1},
				requestsDuring(c, func() { s.Destroy() }), "destroy")
		})
	}
}

func TestTheComponentsOfAStackShareTheirLookUps(t *testing.T) {
	t.Parallel()
	const components = 20
	c := NewCluster(t)
	s := c.NewStack()
	all := Resources{}
	for i := range components {
		name := fmt.Sprint("lb", i)
		all[name] = c.Component(Inputs{"name": name})
	}
	s.DeclareAll(all)

	created := requestsDuring(c, func() { s.Up() })
	for _, shared := range []string{
		"GET /load_balancers", "GET /load_balancer_types", "GET /networks/N", "GET /networks/N/members", "GET /servers", TokenProbe,
	} {
		assert.Equal(t, 1, created[shared], shared)
	}
	assert.Equal(t, 2*components, created["POST /load_balancers/N/actions/attach_to_network"], "none may lose a race to another")
	assert.Equal(t, map[string]int{"GET /load_balancers": 1, "GET /servers": 1}, requestsDuring(c, func() { s.Up() }), "unchanged")
}

func TestSixtyServersCostFiveRequestsEach(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(60, 0))
	s := c.NewStack()
	s.Declare(Inputs{"serverIds": IDTexts(c.ControlPlanes...), "type": "lb21"})

	assert.Equal(t, map[string]int{
		"GET /load_balancers": 1, "GET /load_balancer_types": 1, "GET /networks/N": 1, "GET /networks/N/members": 2, TokenProbe: 1,
		"GET /servers":         2,
		"POST /load_balancers": 1,
		"POST /load_balancers/N/actions/add_service":       1,
		"POST /load_balancers/N/actions/attach_to_network": 2,
		"POST /load_balancers/N/actions/add_target":        2 * 60,
		"GET /load_balancers/N":                            5 + 2*60,
		"GET /servers/N":                                   60,
	}, requestsDuring(c, func() { s.Up() }), "create")
	assert.Equal(t, c.ControlPlanes, c.LoadBalancer(APIName).Servers())
	assert.Equal(t, map[string]int{"GET /load_balancers": 1}, requestsDuring(c, func() { s.Up() }), "unchanged")
}

func TestMoreTargetsThanAnyTypeHoldsAreRefusedUnread(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	selectors := make([]string, 400)
	for i := range selectors {
		selectors[i] = fmt.Sprint("pool=", i)
	}
	s.Declare(Inputs{"labelSelectors": selectors})

	// A refusal is confirmed by a second look.
	assert.Equal(t, map[string]int{"GET /load_balancers": 2, "GET /load_balancer_types": 2, "GET /networks/N": 2, "GET /networks/N/members": 2},
		requestsDuring(c, func() { s.AssertFailed(s.TryUp(), "400 or more", "No type is large enough") }))
}
