package simulator_test

import (
	"fmt"
	"math"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestTokens(t *testing.T) {
	assert.Len(t, simulator.Token, 64)
	assert.Len(t, simulator.ReadOnlyToken, 64)
	w := newWorld(t, simulator.Options{Tokens: []string{"mine"}})

	assert.Equal(t, http.StatusOK, w.send("mine", http.MethodGet, "/servers", "").Code)
	assert.Equal(t, http.StatusOK, w.send(simulator.ReadOnlyToken, http.MethodGet, "/servers", "").Code)
	assert.Equal(t, "unauthorized", w.try(http.MethodGet, "/servers", ""))
	_, _, err := w.clientWith(simulator.ReadOnlyToken).LoadBalancer.Create(t.Context(), hcloud.LoadBalancerCreateOpts{})
	requireCode(t, "forbidden", err)
	_, err = w.Client().Server.All(t.Context())
	assert.NoError(t, err, "the console needs no token")

	w.RevokeToken("mine")
	assert.Equal(t, http.StatusUnauthorized, w.send("mine", http.MethodGet, "/servers", "").Code)
}

func TestAMissingEndpointSaysSo(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	_, _, err := w.api.Pricing.Get(t.Context())
	requireCode(t, simulator.CodeNotSimulated, err)
	assert.ErrorContains(t, err, "the simulator lacks GET /pricing")
}

func TestTheLogHoldsAPIRequestsOnly(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	_, _, err := w.Client().LoadBalancer.Update(t.Context(), w.lb, hcloud.LoadBalancerUpdateOpts{Name: "console"})
	require.NoError(t, err)
	_, _, err = w.api.Server.GetByName(t.Context(), "cp")
	require.NoError(t, err)
	w.act("change_algorithm", `{"type":"round_robin"}`)

	requests := w.Requests()
	require.Len(t, requests, 2)
	assert.Equal(t, simulator.Request{
		Method: "GET", Path: "/servers", Query: "name=cp", Token: simulator.Token, UserAgent: hcloud.UserAgent,
		Status: 200, Time: requests[0].Time,
	}, requests[0])
	assert.Equal(t, requests[1:], w.Writes())
	assert.JSONEq(t, `{"type":"round_robin"}`, requests[1].Body)
	w.ClearRequests()
	assert.Empty(t, w.Requests())
}

func TestTheRateLimitRefillsOverAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{Cloud: simulator.New(simulator.Options{RateLimit: 2}), t: t}
		header := w.send(simulator.Token, http.MethodGet, "/servers", "").Header()
		assert.Equal(t, "2", header.Get("RateLimit-Limit"))
		assert.Equal(t, "1", header.Get("RateLimit-Remaining"))
		assert.Equal(t, fmt.Sprint(time.Now().Add(30*time.Minute).Unix()), header.Get("RateLimit-Reset"))

		for range 2 {
			assert.Empty(t, w.try(http.MethodGet, "/servers", ""))
			assert.Equal(t, "rate_limit_exceeded", w.try(http.MethodGet, "/servers", ""))
			time.Sleep(30 * time.Minute)
		}
	})
}

func TestAnActionRunsForItsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cloud := simulator.New(simulator.Options{ActionTime: time.Second})
		api, ctx := cloud.Client(), t.Context()
		lb := &hcloud.LoadBalancer{ID: cloud.AddLoadBalancer(simulator.LoadBalancer{Name: "api"})}

		start := time.Now()
		action, _, err := api.LoadBalancer.EnablePublicInterface(ctx, lb)
		require.NoError(t, err)
		assert.Equal(t, hcloud.ActionStatusRunning, action.Status)
		require.NoError(t, api.Action.WaitFor(ctx, action))
		assert.Equal(t, time.Second, time.Since(start))

		cloud.SetActionTime(0)
		action, _, err = api.LoadBalancer.EnablePublicInterface(ctx, lb)
		require.NoError(t, err)
		assert.Equal(t, hcloud.ActionStatusSuccess, action.Status)
	})
}

func TestALargeProjectIsPaged(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	for i := range 2000 {
		w.AddServer(simulator.Server{Name: fmt.Sprintf("node-%04d", i)})
	}
	servers, err := w.api.Server.AllWithOpts(t.Context(), hcloud.ServerListOpts{
		ListOpts: hcloud.ListOpts{PerPage: 500}, Sort: []string{"name:desc"},
	})
	require.NoError(t, err)
	require.Len(t, servers, 2000)
	assert.Equal(t, "node-1999", servers[0].Name)
	assert.Greater(t, servers[0].ID, int64(math.MaxUint32))
	assert.Len(t, w.Requests(), 40, "a page holds at most 50")

	servers, response, err := w.api.Server.List(t.Context(), hcloud.ServerListOpts{ListOpts: hcloud.ListOpts{Page: math.MaxInt}})
	require.NoError(t, err)
	assert.Empty(t, servers)
	assert.Equal(t, 80, response.Meta.Pagination.LastPage)
}

func TestLabelSelectors(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.AddServer(simulator.Server{Name: "a", Labels: map[string]string{"role": "cp", "k8s.io/x": ""}})
	w.AddServer(simulator.Server{Name: "b", Labels: map[string]string{"role": "worker"}})
	w.AddServer(simulator.Server{Name: "c"})
	find := func(selector string) (names string, err error) {
		servers, err := w.api.Server.AllWithOpts(t.Context(), hcloud.ServerListOpts{ListOpts: hcloud.ListOpts{LabelSelector: selector}})
		for _, s := range servers {
			names += s.Name
		}
		return names, err
	}

	for selector, want := range map[string]string{
		"role": "ab", "!role": "c", "role=cp": "a", "role == cp": "a", "role!=cp": "bc", "k8s.io/x=": "a",
		"role in (cp, worker)": "ab", "role notin (cp)": "bc", "role in (cp,worker), !k8s.io/x": "b",
	} {
		got, err := find(selector)
		require.NoError(t, err, selector)
		assert.Equal(t, want, got, selector)
	}
	for _, selector := range []string{"role,", "role in ()", "role in (a", "=cp", "a b", "role=c p", "!role=cp"} {
		_, err := find(selector)
		requireCode(t, "invalid_input", err)
	}
}
