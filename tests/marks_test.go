package tests_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
)

// The inputs here exclude those of [furnishedCluster.everything], so the tests of that do not reach them.
func combinedOverPublicAddresses() inputs {
	return inputs{"role": "combined", "network": "hybrid", "privateTargets": false, "type": "lb21", "labels": inputs{"team": "dingo"}}
}

func TestTheRoleNetworkAndRouteMayBeUnknown(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(1, 1))
	c.addHybridNetwork()
	s := c.stack()
	components := func(prefix string, mark func(any) inputs) resources {
		all := resources{}
		for _, input := range []string{"role", "network", "privateTargets"} {
			in := marked(combinedOverPublicAddresses(), func(at string, _ any) bool { return mark != nil && (at == input || at == "type") }, mark)
			all[prefix+input] = ignoring(c.component(merged(in, inputs{"subnetId": nil, "name": prefix + input})), "type")
		}
		return all
	}
	all := components("old", nil)
	s.declareAll(all)
	s.up()
	before := c.LoadBalancers()

	all = components("old", late)
	all["upstream"] = upstream
	all["new"] = c.component(merged(marked(combinedOverPublicAddresses(), depths["whole inputs"], late), inputs{"subnetId": nil}))
	s.declareAll(all)
	preview := s.preview()
	assert.Contains(t, warningsOf(preview), "privateTargets: is not known yet")
	assert.NotContains(t, warningsOf(preview), "the targets are removed and added again to reach")
	assert.Equal(t, 1, childrenByComponent(preview)["new"][attachmentType])
	assertNothingTakenOff(t, c.effectsOf(func() { s.up() }))

	assert.Equal(t, before, c.LoadBalancers()[:len(before)])
	lb := c.loadBalancer(combinedName)
	assert.Equal(t, "10.1.1.251", lb.privateIP())
	assert.Equal(t, []int{80, 443, 6443}, lb.ports())
	assert.ElementsMatch(t, []string{"public " + defaultSelector, "public " + workerSelector}, lb.targetRoutes())
	s.settled()
}

func TestTheRoleNetworkAndRouteMayBeSecret(t *testing.T) {
	t.Parallel()
	c := newCluster(t, withNodes(0, 0))
	c.network = c.addHybridNetwork()
	c.addNode("edge-1", "quokka")
	s := c.stack()
	in := merged(combinedOverPublicAddresses(), inputs{
		"labelSelectors": []string{"role=quokka"},
		"services":       []inputs{{"listenPort": 8443, "protocol": "http", "destinationPort": 6443}},
	})
	run := func(more inputs, flags ...string) sandbox.Result {
		secret := marked(merged(in, more), depths["whole inputs"], sandbox.Secret)
		s.declareAll(resources{"api": ignoring(c.component(merged(secret, inputs{"subnetId": nil})), everySetting...)})
		up := s.up(append(flags, "--skip-preview=false", "--diff")...)
		secrets := []string{"combined", "hybrid", "10.1.1.0", "10.1.1.254", "lb21", "dingo", "quokka"}
		assertNoneShown(t, "the output of up", up.Output, secrets)
		assertNoneShown(t, "the state", s.rawState(), secrets)
		s.settled()
		return up
	}

	assert.Contains(t, warningsOf(run(nil)), "sends plain HTTP to port [secret]")
	assert.Equal(t, "10.1.1.254", c.loadBalancer(combinedName).privateIP())
	assert.Equal(t, []string{"public role=quokka"}, c.loadBalancer(combinedName).targetRoutes())

	assert.Contains(t, run(inputs{"privateTargets": true}, "--refresh").Output, "interrupts traffic")
	assert.Equal(t, []string{"private role=quokka"}, c.loadBalancer(combinedName).targetRoutes())

	s.declare(inNetwork(sandbox.Secret("wombat")))
	refusal := s.tryPreview()
	s.failed(refusal, "network: the project has no network")
	assertNoneShown(t, "the refusal", refusal.Output, []string{"wombat"})
}
