package inputs_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pulumihcloudx/pulumi-hcloudx/internal/sandbox"
	. "github.com/pulumihcloudx/pulumi-hcloudx/tests/harness"
)

// The inputs here exclude those of [FurnishedCluster.Everything], so the tests of that do not reach them.
func combinedOverPublicAddresses() Inputs {
	return Inputs{"role": "combined", "network": "hybrid", "privateTargets": false, "type": "lb21", "labels": Inputs{"team": "dingo"}}
}

func TestTheRoleNetworkAndRouteMayBeUnknown(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(1, 1))
	c.AddHybridNetwork()
	s := c.NewStack()
	components := func(prefix string, mark func(any) Inputs) Resources {
		all := Resources{}
		for _, input := range []string{"role", "network", "privateTargets"} {
			in := marked(combinedOverPublicAddresses(), func(at string, _ any) bool { return mark != nil && (at == input || at == "type") }, mark)
			all[prefix+input] = Ignoring(c.Component(Merged(in, Inputs{"subnetId": nil, "name": prefix + input})), "type")
		}
		return all
	}
	all := components("old", nil)
	s.DeclareAll(all)
	s.Up()
	before := c.LoadBalancers()

	all = components("old", Late)
	all["upstream"] = Upstream
	all["new"] = c.Component(Merged(marked(combinedOverPublicAddresses(), depths["whole inputs"], Late), Inputs{"subnetId": nil}))
	s.DeclareAll(all)
	preview := s.Preview()
	assert.Contains(t, WarningsOf(preview), "privateTargets: is not known yet")
	assert.NotContains(t, WarningsOf(preview), "the targets are removed and added again to reach")
	assert.Equal(t, 1, childrenByComponent(preview)["new"][AttachmentType])
	AssertNothingTakenOff(t, c.EffectsOf(func() { s.Up() }))

	assert.Equal(t, before, c.LoadBalancers()[:len(before)])
	lb := c.LoadBalancer(CombinedName)
	assert.Equal(t, "10.1.1.251", lb.PrivateIP())
	assert.Equal(t, []int{80, 443, 6443}, lb.Ports())
	assert.ElementsMatch(t, []string{DefaultSelector, WorkerSelector}, lb.Routes())
	s.AssertSettled()
}

func TestTheRoleNetworkAndRouteMayBeSecret(t *testing.T) {
	t.Parallel()
	c := NewCluster(t, WithNodes(0, 0))
	c.Network = c.AddHybridNetwork()
	c.AddNode("edge-1", "quokka")
	s := c.NewStack()
	in := Merged(combinedOverPublicAddresses(), Inputs{
		"labelSelectors": []string{"role=quokka"},
		"services":       []Inputs{{"listenPort": 8443, "protocol": "http", "destinationPort": 6443}},
	})
	run := func(more Inputs, flags ...string) sandbox.Result {
		secret := marked(Merged(in, more), depths["whole inputs"], sandbox.Secret)
		s.DeclareAll(Resources{"api": Ignoring(c.Component(Merged(secret, Inputs{"subnetId": nil})), EverySetting...)})
		up := s.Up(append(flags, "--skip-preview=false", "--diff")...)
		secrets := []string{"combined", "hybrid", "10.1.1.0", "10.1.1.254", "lb21", "dingo", "quokka"}
		AssertNoneShown(t, "the output of up", up.Output, secrets)
		AssertNoneShown(t, "the state", s.RawState(), secrets)
		s.AssertSettled()
		return up
	}

	assert.Contains(t, WarningsOf(run(nil)), "sends plain HTTP to port [secret]")
	assert.Equal(t, "10.1.1.254", c.LoadBalancer(CombinedName).PrivateIP())
	assert.Equal(t, []string{"role=quokka"}, c.LoadBalancer(CombinedName).Routes())

	assert.Contains(t, run(Inputs{"privateTargets": true}, "--refresh").Output, "interrupts traffic")
	assert.Equal(t, []string{"private role=quokka"}, c.LoadBalancer(CombinedName).Routes())

	s.Declare(InNetwork(sandbox.Secret("wombat")))
	refusal := s.TryPreview()
	s.AssertFailed(refusal, "network: the project has no network")
	AssertNoneShown(t, "the refusal", refusal.Output, []string{"wombat"})
}
