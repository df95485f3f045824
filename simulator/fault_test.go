package simulator_test

import (
	"net/http"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAFaultSkipsThenStrikes(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.Inject(simulator.Fault{Method: "POST", Path: "/load_balancers/*/actions/*", Skip: 1, Times: 2, Code: "locked"})

	var codes []string
	for range 4 {
		assert.Empty(t, w.try(http.MethodGet, "/load_balancers", ""))
		codes = append(codes, w.tryAction("enable_public_interface", ""))
	}
	assert.Equal(t, []string{"", "locked", "locked", ""}, codes)
	assert.Equal(t, http.StatusLocked, w.Writes()[1].Status)
	assert.Equal(t, 2, w.FaultsStruck())
}

func TestAnEndlessFaultSparesTheConsoleAndCanBeCleared(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.Inject(simulator.Fault{Times: -1, Code: "server_error"})
	for range 3 {
		assert.Equal(t, "server_error", w.try(http.MethodGet, "/servers", ""))
	}
	_, err := w.Client().Server.All(t.Context())
	require.NoError(t, err)
	w.ClearFaults()
	assert.Empty(t, w.try(http.MethodGet, "/servers", ""))
}

func TestAFailedActionHasNoEffect(t *testing.T) {
	w, ctx := newWorld(t, simulator.Options{}), t.Context()
	before := w.snapshot()
	w.Inject(simulator.Fault{Method: "POST", Times: 2, FailAction: true})

	action, _, err := w.api.LoadBalancer.AttachToNetwork(ctx, w.lb, hcloud.LoadBalancerAttachToNetworkOpts{Network: w.network})
	require.NoError(t, err)
	require.ErrorContains(t, w.api.Action.WaitFor(ctx, action), "action_failed")
	result, _, err := w.api.LoadBalancer.Create(ctx, hcloud.LoadBalancerCreateOpts{
		Name: "doomed", LoadBalancerType: &hcloud.LoadBalancerType{Name: "lb11"}, NetworkZone: hcloud.NetworkZoneEUCentral,
	})
	require.NoError(t, err)
	require.ErrorContains(t, w.api.Action.WaitFor(ctx, result.Action), "action_failed")
	assert.Equal(t, before, w.snapshot())
}

func TestALostReplyHidesAWriteThatTookEffect(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	w.Inject(simulator.Fault{LoseReply: true})
	_, _, err := w.api.LoadBalancer.DeleteWithResult(t.Context(), w.lb)
	require.ErrorContains(t, err, "EOF")
	assert.Empty(t, w.LoadBalancers())
	assert.True(t, w.Writes()[0].ReplyLost)
}

func TestStaleReadsShowTheOldPrivateNet(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	isAttached := func(client *hcloud.Client) bool {
		lb, _, err := client.LoadBalancer.GetByID(t.Context(), w.lb.ID)
		require.NoError(t, err)
		return len(lb.PrivateNet) > 0
	}

	w.Inject(simulator.Fault{StaleReads: 2})
	w.attach()
	assert.Len(t, w.balancer().PrivateNet, 1)
	assert.True(t, isAttached(w.Client()))
	assert.Equal(t, []bool{false, false, true}, []bool{isAttached(w.api), isAttached(w.api), isAttached(w.api)})

	w.Inject(simulator.Fault{StaleReads: 9})
	w.act("detach_from_network", `{"network":%d}`, w.network.ID)
	assert.True(t, isAttached(w.api))
	w.ClearFaults()
	assert.False(t, isAttached(w.api))
}

func TestHooksCanRaceTheRequest(t *testing.T) {
	w := newWorld(t, simulator.Options{})
	var addressInAfter string
	w.Inject(simulator.Fault{
		Before: func() { w.AddServer(simulator.Server{Name: "rival", Network: w.network.ID, IP: "10.0.1.1"}) },
		After:  func() { addressInAfter = w.balancer().PrivateNet[0].IP },
	})
	w.attach()
	assert.Equal(t, "10.0.1.2", addressInAfter)
}
