package simulator_test

import (
	"fmt"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

func TestAddressFirst(t *testing.T) {
	const attached, taken = "load_balancer_already_attached", "ip_not_available"
	for _, c := range []struct{ ip, byDefault, addressFirst string }{
		{"10.0.1.1", attached, taken}, // Its own.
		{"10.0.0.2", attached, taken}, // The node's.
		{"10.0.1.9", attached, attached},
		{"", attached, attached},
	} {
		for addressFirst, want := range map[bool]string{false: c.byDefault, true: c.addressFirst} {
			w := newWorld(t, simulator.Options{AddressFirst: addressFirst})
			w.addNode("node")
			w.attach()
			got := w.tryAction("attach_to_network", `{"network":%d,"ip":%q}`, w.network.ID, c.ip)
			assert.Equal(t, want, got, "ip %q, AddressFirst %t", c.ip, addressFirst)
		}
	}
}

func TestSlowDeletion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newQuietWorld(t, simulator.Options{SlowDeletion: true, ActionTime: time.Minute})
		w.attach()
		old := fmt.Sprint("/load_balancers/", w.lb.ID)
		takeName := func() string {
			return w.try(http.MethodPost, "/load_balancers", `{"name":"api","load_balancer_type":"lb11","location":"fsn1"}`)
		}
		require.Empty(t, w.try(http.MethodDelete, old, ""))
		w.lb = &hcloud.LoadBalancer{ID: w.AddLoadBalancer(simulator.LoadBalancer{Name: "next"})}
		takeAddress := func() string {
			return w.tryAction("attach_to_network", `{"network":%d,"ip":"10.0.1.1"}`, w.network.ID)
		}

		time.Sleep(time.Minute - time.Second)
		assert.Empty(t, w.try(http.MethodGet, old, ""))
		assert.Len(t, w.LoadBalancers(), 2)
		members := w.send(simulator.Token, http.MethodGet, fmt.Sprintf("/networks/%d/members", w.network.ID), "")
		assert.Contains(t, members.Body.String(), `"10.0.1.1"`)
		assert.Equal(t, "uniqueness_error", takeName())
		assert.Equal(t, "ip_not_available", takeAddress())
		assert.Empty(t, w.try(http.MethodDelete, old, ""), "a second request is accepted, and does not put the end off")
		restored := simulator.New(simulator.Options{})
		require.NoError(t, restored.Restore([]byte(w.snapshot())))

		time.Sleep(time.Second)
		assert.Len(t, w.LoadBalancers(), 1)
		assert.Len(t, restored.LoadBalancers(), 1, "a snapshot does not save it")
		assert.Equal(t, "not_found", w.try(http.MethodGet, old, ""))
		assert.Empty(t, takeName())
		assert.Empty(t, takeAddress())
	})
}

func TestAFailedSlowDeletionDeletesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newQuietWorld(t, simulator.Options{SlowDeletion: true, ActionTime: time.Minute})
		w.Inject(simulator.Fault{Method: http.MethodDelete, FailAction: true})
		require.Empty(t, w.try(http.MethodDelete, fmt.Sprint("/load_balancers/", w.lb.ID), ""))
		time.Sleep(time.Hour)
		assert.Len(t, w.LoadBalancers(), 1)
	})
}

func TestTargetLock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newQuietWorld(t, simulator.Options{TargetLock: true, ActionTime: time.Minute})
		node := w.addNode("node")
		w.attach()
		w.act("add_target", publicNodes)
		assert.Equal(t, "locked", w.tryAction("add_target", oneServer, node, false))
		assert.Empty(t, w.tryAction("add_service", `{"protocol":"http"}`), "other actions are not locked")
		other := w.AddLoadBalancer(simulator.LoadBalancer{Name: "other"})
		assert.Empty(t, w.try(http.MethodPost, fmt.Sprintf("/load_balancers/%d/actions/add_target", other), publicNodes),
			"nor are other load balancers")

		time.Sleep(time.Minute)
		assert.Empty(t, w.tryAction("add_target", oneServer, node, false))
	})
}

func TestTargetsAreAddedTogetherByDefault(t *testing.T) {
	w := newWorld(t, simulator.Options{ActionTime: time.Hour})
	w.act("add_target", publicNodes)
	assert.Empty(t, w.tryAction("add_target", oneServer, w.addNode("node"), false))
}

func TestReadingsDoNotShowWhileActionsTakeNoTime(t *testing.T) {
	w := newWorld(t, simulator.Options{SlowDeletion: true, TargetLock: true})
	w.act("add_target", publicNodes)
	assert.Empty(t, w.tryAction("add_target", oneServer, w.addNode("node"), false))
	require.Empty(t, w.try(http.MethodDelete, fmt.Sprint("/load_balancers/", w.lb.ID), ""))
	assert.Empty(t, w.LoadBalancers())
}

func TestNoProgress(t *testing.T) {
	for noProgress, want := range map[bool]string{false: `"progress":50`, true: `"progress":0`} {
		synctest.Test(t, func(t *testing.T) {
			w := newQuietWorld(t, simulator.Options{NoProgress: noProgress, ActionTime: time.Minute})
			require.Empty(t, w.tryAction("change_algorithm", `{"type":"least_connections"}`))
			time.Sleep(time.Minute / 2)
			running := w.send(simulator.Token, http.MethodGet, fmt.Sprintf("/load_balancers/%d/actions?status=running", w.lb.ID), "")
			assert.Contains(t, running.Body.String(), want)
		})
	}
}
