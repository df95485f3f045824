package plan_test

import (
	"slices"
	"testing"

	"github.com/hetznercloud/hcloud-go/v2/hcloud"
	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/plantest"
	"github.com/pulumihcloudx/pulumi-hcloudx/provider/internal/spec"
)

func TestWhatBecomesOfPartsThatAreNoLongerDeclared(t *testing.T) {
	service, target := services(8080), selector(plantest.WorkerSelector)
	both, handedOver := slices.Concat(service, target), inputs{"cloudControllerManaged": true}
	deployed := inputs{"role": "ingress", "defaultServices": false, "services": plantest.ListeningOn(8080)}
	others := plantest.Merged(ports(9090), selecting(plantest.DefaultSelector))
	killed := func(c *plantest.Cluster, _ *hcloud.LoadBalancer) { c.Forget("LoadBalancerService") }
	for name, tc := range map[string]struct {
		since              func(*plantest.Cluster, *hcloud.LoadBalancer)
		change             inputs
		retired, leftovers spec.Parts
	}{
		"all are still declared":      {},
		"a service and a target":      {change: others, retired: both},
		"the state lacks the service": {since: killed, change: others, retired: target, leftovers: service},
		"the declaration is unknown":  {change: inputs{"services": plantest.Unknown}},
		"the cloud controller gets what the state lacks": {
			since: killed, change: plantest.Merged(handedOver, inputs{"services": nil}), retired: target,
		},
		"the service was deleted by hand": {
			since: func(c *plantest.Cluster, lb *hcloud.LoadBalancer) {
				c.Must(c.Client().LoadBalancer.DeleteService(c.T.Context(), lb, 8080))
			},
			change: others, retired: target,
		},
		"someone else's service was never declared": {
			since: func(c *plantest.Cluster, lb *hcloud.LoadBalancer) { c.AddServices(lb.ID, 22) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := plantest.NewCluster(t, 1, 1)
			if lb := c.Deploy(deployed); tc.since != nil {
				tc.since(c, lb)
			}

			made := planned(c, plantest.Merged(deployed, tc.change))

			assert.ElementsMatch(t, tc.retired, made.Retired)
			assert.ElementsMatch(t, tc.retired, made.Leaving)
			assert.ElementsMatch(t, tc.leftovers, made.Leftovers)
			assert.Subset(t, made.Record.Parts, slices.Concat(tc.retired, tc.leftovers), "recorded while they exist")
		})
	}
}

func TestAProtocolIsNewOnlyIfTheProgramHasChangedIt(t *testing.T) {
	c := plantest.NewCluster(t, 1, 0)
	lb, asHTTP := c.Deploy(ports(8080)), on8080(inputs{"protocol": "http"})
	assert.Empty(t, planned(c, ports(8080)).Replacing)

	edited := planned(c, asHTTP)
	assert.Equal(t, services(8080), edited.Replacing)
	assert.Equal(t, services(8080), edited.NewProtocols)

	byHand := hcloud.LoadBalancerUpdateServiceOpts{Protocol: hcloud.LoadBalancerServiceProtocolHTTP}
	c.Must(c.Client().LoadBalancer.UpdateService(t.Context(), lb, 8080, byHand))
	drifted := planned(c, ports(8080))
	assert.Equal(t, services(8080), drifted.Replacing)
	assert.Empty(t, drifted.NewProtocols)
	assert.Empty(t, planned(c, asHTTP).NewProtocols, "Hetzner has it already")
}
