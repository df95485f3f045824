package health_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	"github.com/pulumihcloudx/pulumi-hcloudx/internal/visitor"
	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// gatedControlPlanes are three servers, each of which waits until the one before it is healthy.
// With ownTargets, each has a target resource, which the engine deletes before the server.
func gatedControlPlanes(c *Cluster, version, timeout string, ownTargets bool) Resources {
	all := Resources{"api": c.Component(Inputs{"hostname": "api.example.com", "dnsZone": "example.com"})}
	for i := 1; i <= 3; i++ {
		name := fmt.Sprint("cp-", i)
		server := c.BootingServer(name, "control-plane", version+" ${api.privateEndpoint}")
		labels := server.Properties["labels"].(Inputs)
		labels["version"] = version
		if i > 1 {
			server = DependingOn(server, fmt.Sprint("cp-", i-1, "-up"))
		}
		all[name], all[name+"-up"] = server, Gate(Inputs{"serverIds": []string{"${" + name + ".id}"}, "timeout": timeout})
		if ownTargets {
			delete(labels, "role")
			// YAML does not convert an ID to a number, so look-ups do.
			all[name+"-target"] = sandbox.Resource{Type: TargetType, Properties: Inputs{
				"type": "server", "usePrivateIp": true, "serverId": LookedUpID("hcloud:getServer", name), "loadBalancerId": c.LoadBalancer(APIName).ID,
			}}
		}
	}
	return all
}

func serverVersions(c *Cluster) (versions []string) {
	for _, server := range c.Servers() {
		versions = append(versions, server.Name+" "+c.UserData(server.ID)[:2])
	}
	return versions
}

// sickAnswer is what only the sick successor gives.
const sickAnswer = "503 Service Unavailable"

func TestControlPlanesRollOneAtATime(t *testing.T) {
	t.Parallel()
	t.Run("with no failed request if each has its own target", func(t *testing.T) {
		t.Parallel()
		c, v := rollControlPlanes(t, true)
		assert.Empty(t, c.FailuresButOn(sickAnswer, v.Stop()))
	})
	t.Run("losing only what a server is answering as it goes", func(t *testing.T) {
		t.Parallel()
		c, v := rollControlPlanes(t, false)
		report := v.Stop()
		t.Log(report)
		deletions := slices.DeleteFunc(c.Writes(), func(r simulator.Request) bool { return r.Method != http.MethodDelete })
		// Requests go one at a time, so a deletion cuts at most one.
		failures := c.FailuresButOn(sickAnswer, report)
		assert.LessOrEqual(t, len(failures), len(deletions))
		for _, failure := range failures {
			assert.NotContains(t, failure.Err.Error(), "dial", "every request finds a server")
		}
	})
}

// rollControlPlanes rolls twice under requests. The second time, the first successor is sick for a while, and a run is killed.
func rollControlPlanes(t *testing.T, ownTargets bool) (*Cluster, *visitor.Visitor) {
	t.Helper()
	c, _ := NewNamedCluster(t, WithNodes(0, 0))
	var well atomic.Bool
	successor := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !well.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	t.Cleanup(successor.Close)
	c.AddBackend(simulator.Backend{Selector: "version=v3", Port: 6443, Address: successor.Listener.Addr().String()})
	s := c.NewStack()
	s.Declare(nil)
	s.Up()
	declare := func(version, timeout string) { s.DeclareAll(gatedControlPlanes(c, version, timeout, ownTargets)) }
	declare("v1", "5m")
	s.Up()
	v := c.VisitByName("https://api.example.com:6443")
	c.SetActionTime(100 * time.Millisecond)

	declare("v2", "5m")
	s.Up("--skip-preview=false")
	assert.Equal(t, []string{"cp-1 v2", "cp-2 v2", "cp-3 v2"}, serverVersions(c))

	declare("v3", "6s")
	s.AssertFailed(s.TryUp(), `server "cp-1"`, "port 6443 is unhealthy")
	assert.ElementsMatch(t, []string{"cp-1 v3", "cp-2 v2", "cp-3 v2"}, serverVersions(c), "a sick successor stops the roll")

	well.Store(true)
	declare("v3", "5m")
	s.UpKilledAfter(simulator.Fault{Method: http.MethodDelete, Path: "/servers/*"})
	assert.ElementsMatch(t, []string{"cp-1 v3", "cp-3 v2"}, serverVersions(c))

	s.Up("--refresh")
	assert.Equal(t, []string{"cp-1 v3", "cp-2 v3", "cp-3 v3"}, serverVersions(c))
	s.AssertSettled()
	return c, v
}
