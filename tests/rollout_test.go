package tests_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

// newNamedCluster has the zone example.com, and nodes that answer on the ports of both roles.
func newNamedCluster(t *testing.T, options ...sceneOption) (c *cluster, zone int64) {
	t.Helper()
	c = newCluster(t, append(options, withSimulator(simulator.Options{ProbeInterval: 100 * time.Millisecond, RateLimit: -1}))...)
	for _, port := range []int{80, 443, 6443} {
		c.AddBackend(simulator.Backend{Selector: "cluster=" + clusterName, Port: port})
	}
	return c, c.AddZone("example.com")
}

// visitByName sends requests from when url first answers.
func (c *cluster) visitByName(url string) *visitor.Visitor {
	c.t.Helper()
	require.NoError(c.t, visitor.Await(c.t.Context(), c.DialContext, url))
	v := visitor.Start(c.DialContext, url)
	c.t.Cleanup(func() { v.Stop() })
	return v
}

func assertNoneFailed(t *testing.T, v *visitor.Visitor) {
	t.Helper()
	t.Log(v.Stop())
	assert.Empty(t, v.Stop().Failures)
}

// gatedControlPlanes are three servers, each of which waits until the one before it is healthy.
// With ownTargets, each has a target resource, which the engine deletes before the server.
func (c *cluster) gatedControlPlanes(version, timeout string, ownTargets bool) resources {
	all := resources{"api": c.component(inputs{"hostname": "api.example.com", "dnsZone": "example.com"})}
	for i := 1; i <= 3; i++ {
		name := fmt.Sprint("cp-", i)
		server := c.bootingServer(name, "control-plane", version+" ${api.privateEndpoint}")
		labels := server.Properties["labels"].(inputs)
		labels["version"] = version
		if i > 1 {
			server = dependingOn(server, fmt.Sprint("cp-", i-1, "-up"))
		}
		all[name], all[name+"-up"] = server, gate(inputs{"serverIds": []string{"${" + name + ".id}"}, "timeout": timeout})
		if ownTargets {
			delete(labels, "role")
			// YAML does not convert an ID to a number, so look-ups do.
			all[name+"-target"] = sandbox.Resource{Type: targetType, Properties: inputs{
				"type": "server", "usePrivateIp": true, "serverId": lookedUpID("hcloud:getServer", name), "loadBalancerId": c.loadBalancer(apiName).ID,
			}}
		}
	}
	return all
}

func (c *cluster) serverVersions() (versions []string) {
	for _, server := range c.Servers() {
		versions = append(versions, server.Name+" "+c.UserData(server.ID)[:2])
	}
	return versions
}

func TestControlPlanesRollOneAtATime(t *testing.T) {
	t.Parallel()
	t.Run("with no failed request if each has its own target", func(t *testing.T) {
		t.Parallel()
		_, v := rollControlPlanes(t, true)
		assertNoneFailed(t, v)
	})
	t.Run("losing only what a server is answering as it goes", func(t *testing.T) {
		t.Parallel()
		c, v := rollControlPlanes(t, false)
		report := v.Stop()
		t.Log(report)
		deletions := slices.DeleteFunc(c.Writes(), func(r simulator.Request) bool { return r.Method != http.MethodDelete })
		// Requests go one at a time, so a deletion cuts at most one.
		assert.LessOrEqual(t, len(report.Failures), len(deletions))
		for _, failure := range report.Failures {
			assert.NotContains(t, failure.Err.Error(), "dial", "every request finds a server")
		}
	})
}

// rollControlPlanes rolls twice under requests. The second time, the first successor is sick for a while, and a run is killed.
func rollControlPlanes(t *testing.T, ownTargets bool) (*cluster, *visitor.Visitor) {
	t.Helper()
	c, _ := newNamedCluster(t, withNodes(0, 0))
	var well atomic.Bool
	successor := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !well.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(successor.Close)
	c.AddBackend(simulator.Backend{Selector: "version=v3", Port: 6443, Address: successor.Listener.Addr().String()})
	s := c.stack()
	s.declare(nil)
	s.up()
	declare := func(version, timeout string) { s.declareAll(c.gatedControlPlanes(version, timeout, ownTargets)) }
	declare("v1", "5m")
	s.up()
	v := c.visitByName("https://api.example.com:6443")
	c.SetActionTime(100 * time.Millisecond)

	declare("v2", "5m")
	s.up("--skip-preview=false")
	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, c.serverVersions())

	declare("v3", "2s")
	s.failed(s.tryUp(), `server "cp-1"`, "port 6443 is unhealthy")
	assert.ElementsMatch(t, []string{"cp-1 v3", "cp-2 v2", "cp-3 v2"}, c.serverVersions(), "a sick successor stops the roll")

	well.Store(true)
	declare("v3", "5m")
	s.upKilledAfter(simulator.Fault{Method: http.MethodDelete, Path: "/servers/*"})
	assert.ElementsMatch(t, []string{"cp-1 v3", "cp-3 v2"}, c.serverVersions())

	s.up("--refresh")
	assert.Equal(t, []string{"cp-1 v3", "cp-2 v3", "cp-3 v3"}, c.serverVersions())
	s.settled()
	return c, v
}

func TestIngressMovesToAnotherLocationInOneRunWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	c, zone := newNamedCluster(t, withNodes(0, 2))
	s := c.stack()
	s.declarePool(inputs{"locations": []string{"fsn1"}})
	s.up()
	v := c.visitByName("http://shop.apps.example.com")
	s.declarePool(inputs{"locations": []string{"nbg1"}})

	assert.Empty(t, c.writesDuring(func() { s.preview() }))
	up := s.up()

	assert.Contains(t, strings.Join(up.Messages("info"), "\n"), "resolvers may still send clients to load balancer")
	require.Len(t, c.LoadBalancers(), 1)
	assert.Equal(t, pointingTo(poolNames, c.loadBalancer("prod-ingress-nbg1")), c.records(zone))
	s.settled()
	assertNoneFailed(t, v)
}

func TestAMoveThatIsStoppedLeavesTheOldLocationServing(t *testing.T) {
	t.Parallel()
	c, zone := newNamedCluster(t, withNodes(0, 2))
	s := c.stack()
	s.declarePool(inputs{"locations": []string{"fsn1"}})
	s.up()
	old := c.loadBalancer("prod-ingress-fsn1")
	v := c.visitByName("http://example.com")

	// Only the new load balancer is sick: Hetzner accepts its targets, and something takes them off again.
	c.Inject(simulator.Fault{Method: http.MethodGet, Path: "/zones/*/rrsets", Times: -1, Before: func() {
		if all := c.LoadBalancers(); len(all) == 2 && len(all[1].Targets) > 0 {
			_, _, err := c.Client().LoadBalancer.RemoveLabelSelectorTarget(t.Context(), &hcloud.LoadBalancer{ID: all[1].ID}, "cluster=prod,role=worker")
			assert.True(t, err == nil || hcloud.IsError(err, hcloud.ErrorCodeNotFound), err)
		}
	}})
	s.declarePool(inputs{"locations": []string{"nbg1"}, "waitForHealthy": inputs{"timeout": "2s"}})
	s.failed(s.tryUp(), "0 of the 1 targets")
	s.failed(s.tryUp("--continue-on-error"))
	assert.Equal(t, pointingTo(poolNames, old), c.records(zone))
	c.ClearFaults()

	s.declarePool(inputs{"locations": []string{"nbg1"}})
	s.upKilledAfter(simulator.Fault{Path: "/zones/*/rrsets/*/*/actions/set_records"})
	// The old member is read when its wait begins.
	waitBegins := simulator.Fault{Method: http.MethodGet, Path: fmt.Sprint("/load_balancers/", old.ID)}
	s.runStoppedAfter("up", waitBegins, (*sandbox.Command).Interrupt)
	assert.Equal(t, pointingTo(poolNames, c.loadBalancer("prod-ingress-nbg1")), c.records(zone))
	assert.Equal(t, []int{80, 443}, c.loadBalancer(old.Name).ports())

	s.up()
	assert.Len(t, c.LoadBalancers(), 1)
	s.settled()
	assertNoneFailed(t, v)
}

func TestOneLoadBalancerBecomesAPoolWithNoFailedRequest(t *testing.T) {
	t.Parallel()
	c, zone := newNamedCluster(t, withNodes(0, 2))
	s := c.stack()
	single := inputs{"role": "ingress", "hostname": "example.com", "additionalHostnames": []string{"*.apps.example.com"}, "dnsZone": "example.com"}
	s.declare(single)
	s.up()
	v := c.visitByName("http://example.com")

	delete(single, "dnsZone")
	web := c.pool(inputs{"overwriteDns": true})
	s.declareAll(resources{"api": c.component(single), "web": web})
	effects := c.effectsOf(func() { s.up("--skip-preview=false") })
	assert.NotContains(t, effects, "DELETE zones")
	s.settled()

	c.ForgetNames() // The user waits for the TTL.
	s.declareAll(resources{"web": c.pool(nil)})
	s.up()

	assert.Len(t, c.LoadBalancers(), 2)
	assert.Equal(t, pointingTo(poolNames, c.loadBalancer("prod-ingress-fsn1"), c.loadBalancer("prod-ingress-nbg1")), c.records(zone))
	s.settled("--refresh")
	assertNoneFailed(t, v)
}
