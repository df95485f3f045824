package tests_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/simulator"
)

const (
	combinedName   = "prod-combined"
	workerSelector = "cluster=prod,role=worker"
)

func TestAControlPlaneLoadBalancerBecomesCombinedAndLosesNothing(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 2), withProbesEvery(50*time.Millisecond))
	c.AddBackend(simulator.Backend{Selector: defaultSelector, Port: 6443})
	c.AddBackend(simulator.Backend{Selector: workerSelector, Port: 80})
	s := c.stack()
	s.declare(inputs{"distribution": "rke2"})
	s.up()
	before, forNodes := c.loadBalancer(apiName), map[string]any{}
	// These go into user data, where a change replaces the servers.
	for _, name := range []string{"endpoint", "privateEndpoint", "certSans", "controlPlaneNodeLabels"} {
		forNodes[name] = s.output(name)
	}

	s.declare(inputs{"distribution": "rke2", "role": "combined"})
	assertNothingTakenOff(t, s.change())

	lb := c.loadBalancer(combinedName)
	assert.Equal(t, before.ID, lb.ID)
	assert.Equal(t, before.PublicNet, lb.PublicNet)
	assert.Equal(t, before.PrivateNet, lb.PrivateNet)
	assert.Equal(t, before.serviceOn(6443), lb.serviceOn(6443))
	assert.Equal(t, []int{80, 443, 6443, 9345}, lb.ports())
	assert.ElementsMatch(t, []string{"private " + defaultSelector, "private " + workerSelector}, lb.targetRoutes())
	s.assertOutputs(forNodes)
	c.awaitAnswers(c.publicURL(combinedName, 80), "worker-1", "worker-2")
	c.awaitAnswers(c.publicURL(combinedName, 6443), "cp-1")
}

func TestACombinedLoadBalancerNeedsNoWorkersAndIsNeverHandedOver(t *testing.T) {
	t.Parallel()
	c := newCluster(t)
	s := c.stack()
	s.declare(handedOver(inputs{"role": "combined"}))
	s.refused("cloudControllerManaged: true is for ingress only", `set role to "ingress"`)

	s.declare(inputs{"role": "combined"})
	up := s.up()

	assertWarnings(t, up)
	assert.Contains(t, up.Output, "the Kubernetes API will be public")
	lb := c.loadBalancer(combinedName)
	assert.Equal(t, []int{80, 443, 6443}, lb.ports())
	assert.Equal(t, c.controlPlanes, lb.servers())
	assert.Equal(t, "/readyz", lb.serviceOn(6443).HealthCheck.HTTP.Path)
	s.assertOutputs(map[string]any{"privateIp": "10.0.1.254", "privateEndpoint": "https://10.0.1.254:6443"})
	s.settled()
}
