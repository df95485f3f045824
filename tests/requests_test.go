package tests_test

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

var idInPath = regexp.MustCompile(`/[1-9]\d*`)

// requestsDuring counts the requests made while f ran by method and path, with N for each ID.
func (c *cluster) requestsDuring(f func()) map[string]int {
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
			c := newCluster(t)
			for i := range unrelated {
				c.AddServer(simulator.Server{Name: fmt.Sprint("other-", i), Labels: map[string]string{"cluster": "other"}})
			}
			s := c.stack()
			s.declare(nil)

			assert.Equal(t, map[string]int{
				"GET /load_balancers": 1, "GET /load_balancer_types": 1, "GET /networks/N": 1, "GET /networks/N/members": 1, "GET /servers": 1,
			}, c.requestsDuring(func() { s.preview() }), "preview")
			assert.Equal(t, map[string]int{
				"GET /load_balancers":      1,
				"GET /load_balancer_types": 1,
				"GET /networks/N":          1,
				"GET /networks/N/members":  1,
				"GET /servers":             1,
				tokenProbe:                 1,

				"POST /load_balancers":                             1,
				"POST /load_balancers/N/actions/add_service":       1,
				"POST /load_balancers/N/actions/attach_to_network": 1,
				"POST /load_balancers/N/actions/add_target":        1,
				"GET /load_balancers/N":                            6,
			}, c.requestsDuring(func() { s.up() }), "create")
			assert.Equal(t, map[string]int{"GET /load_balancers": 2, "GET /servers": 2},
				c.requestsDuring(func() { s.up("--skip-preview=false") }), "unchanged, with its preview")
			assert.Equal(t, map[string]int{"GET /load_balancers": 1, "GET /load_balancers/N": 3, "DELETE /load_balancers/N": 1},
				c.requestsDuring(func() { s.destroy() }), "destroy")
		})
	}
}

func TestTheComponentsOfAStackShareTheirLookUps(t *testing.T) {
	t.Parallel()
	const components = 20
	c := newCluster(t)
	s := c.stack()
	all := resources{}
	for i := range components {
		name := fmt.Sprint("lb", i)
		all[name] = c.component(inputs{"name": name})
	}
	s.declareAll(all)

	created := c.requestsDuring(func() { s.up() })
	for _, shared := range []string{
		"GET /load_balancers", "GET /load_balancer_types", "GET /networks/N", "GET /networks/N/members", "GET /servers", tokenProbe,
	} {
		assert.Equal(t, 1, created[shared], shared)
	}
	assert.Equal(t, components, created["POST /load_balancers/N/actions/attach_to_network"], "none may lose a race to another")
	assert.Equal(t, map[string]int{"GET /load_balancers": 1, "GET /servers": 1}, c.requestsDuring(func() { s.up() }), "unchanged")
}

func TestSixtyServersCostFiveRequestsEach(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(60, 0))
	s := c.stack()
	s.declare(inputs{"serverIds": idTexts(c.controlPlanes...), "type": "lb21"})

	assert.Equal(t, map[string]int{
		"GET /load_balancers": 1, "GET /load_balancer_types": 1, "GET /networks/N": 1, "GET /networks/N/members": 2, tokenProbe: 1,
		"GET /servers":         2,
		"POST /load_balancers": 1,
		"POST /load_balancers/N/actions/add_service":       1,
		"POST /load_balancers/N/actions/attach_to_network": 1,
		"POST /load_balancers/N/actions/add_target":        60,
		"GET /load_balancers/N":                            4 + 2*60, // An import reads twice.
	}, c.requestsDuring(func() { s.up() }), "create")
	assert.Equal(t, c.controlPlanes, c.loadBalancer(apiName).servers())
	assert.Equal(t, map[string]int{"GET /load_balancers": 1}, c.requestsDuring(func() { s.up() }), "unchanged")
}

func TestMoreTargetsThanAnyTypeHoldsAreRefusedUnread(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	selectors := make([]string, 400)
	for i := range selectors {
		selectors[i] = fmt.Sprint("pool=", i)
	}
	s.declare(inputs{"labelSelectors": selectors})

	// A refusal is confirmed by a second look.
	assert.Equal(t, map[string]int{"GET /load_balancers": 2, "GET /load_balancer_types": 2, "GET /networks/N": 2, "GET /networks/N/members": 2},
		c.requestsDuring(func() { s.failed(s.tryUp(), "400 or more", "No type is large enough") }))
}
