package create_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

func TestAControlPlaneLoadBalancerBecomesCombinedAndLosesNothing(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 2), WithProbesEvery(50*time.Millisecond))
	c.AddBackend(simulator.Backend{Selector: DefaultSelector, Port: 6443})
	c.AddBackend(simulator.Backend{Selector: WorkerSelector, Port: 80})
	s := c.NewStack()
	s.Declare(Inputs{"distribution": "rke2"})
	s.Up()
	before, forNodes := c.LoadBalancer(APIName), map[string]any{}
	// These go into user data, where a change replaces the servers.
	for _, name := range []string{"endpoint", "privateEndpoint", "certSans", "controlPlaneNodeLabels"} {
		forNodes[name] = s.Output(name)
	}

	s.Declare(Inputs{"distribution": "rke2", "role": "combined"})
	AssertNothingTakenOff(t, s.Change())

	lb := c.LoadBalancer(CombinedName)
	assert.Equal(t, before.ID, lb.ID)
	assert.Equal(t, before.PublicNet, lb.PublicNet)
	assert.Equal(t, before.PrivateNet, lb.PrivateNet)
	assert.Equal(t, before.ServiceOn(6443), lb.ServiceOn(6443))
	assert.Equal(t, []int{80, 443, 6443, 9345}, lb.Ports())
	assert.ElementsMatch(t, []string{"private " + DefaultSelector, "private " + WorkerSelector}, lb.Routes())
	s.AssertOutputs(forNodes)
	c.AwaitAnswers(c.PublicURL(CombinedName, 80), "worker-1", "worker-2")
	c.AwaitAnswers(c.PublicURL(CombinedName, 6443), "cp-1")
}

func TestACombinedLoadBalancerNeedsNoWorkers(t *testing.T) {
	t.Parallel()
	c := NewCluster(t)
	s := c.NewStack()
	s.Declare(Inputs{"role": "combined"})
	up := s.Up()

	AssertWarnings(t, up)
	assert.Contains(t, up.Output, "the Kubernetes API will be public")
	lb := c.LoadBalancer(CombinedName)
	assert.Equal(t, []int{80, 443, 6443}, lb.Ports())
	assert.Equal(t, c.ControlPlanes, lb.Servers())
	assert.Equal(t, "/readyz", lb.ServiceOn(6443).HealthCheck.HTTP.Path)
	s.AssertOutputs(map[string]any{"privateIp": "10.0.1.254", "privateEndpoint": "https://10.0.1.254:6443"})
	s.AssertSettled()
}
